# The command, built with two more rows in the table of frame fields and their metric sections, and
# nothing else. test-new-fields shows that the log, traces and the rest follow from those.
NEW_FIELDS := $(BUILD)/obj/new-fields
NEW_FIELDS_OBJECTS := $(patsubst $(BUILD)/obj/%,$(NEW_FIELDS)/%, \
	$(BUILD)/obj/cli/main.o $(TOOL_OBJECTS) $(LIBRARY_OBJECTS))

$(NEW_FIELDS)/common/protocol/fields.h: common/protocol/fields.h tests/new-fields/rows.txt
	$(call announce,GEN)
	sed -e '/^    X(.*)$$/ { s/$$/ \\/; r tests/new-fields/rows.txt' -e '}' $< >$@

# The ordinary object is a prerequisite for the sake of the generated files that it needs.
$(NEW_FIELDS)/%.o: %.c $(BUILD)/obj/%.o $(NEW_FIELDS)/common/protocol/fields.h
	$(call announce,CC)
	$(COMPILE) -O0 -g0 -iquote $(NEW_FIELDS) -c -o $@ $<

$(NEW_FIELDS)/counters/catalog/shipped.o: tests/new-fields/metrics.ini
$(NEW_FIELDS)/counters/catalog/shipped.o: private OBJECT_FLAGS += -UGG_METRIC_FILES \
	-DGG_METRIC_FILES='$(call as_x_macro,$(wildcard metrics/*.ini)) X(../tests/new-fields/metrics.ini)'

$(BUILD)/tests/new-fields/gpugauge: $(NEW_FIELDS_OBJECTS)
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/tests/e2e/test-new-fields: | $(BUILD)/tests/new-fields/gpugauge
