TOOL_OBJECTS := $(call objects_of,$(filter-out cli/main.c, \
	$(call sources_in,common/frame common/stats common/tool monitor report cli)))
# libcsv has no pkg-config file.
TOOL_LIBS = $(call libs_of,$(TOOL_PACKAGES)) -lcsv $(LIBRARY_LIBS)

all: $(BUILD)/bin/gpugauge

# All the code outside the game, for the tool and the tests to take what they use.
$(BUILD)/obj/internal.a: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS)
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/bin/gpugauge: $(BUILD)/obj/cli/main.o $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/obj/cli/metrics/import/mesa.o: cli/metrics/import/mesa.sh

SELFTEST_SHADER := $(BUILD)/generated/selftest-load.comp.h

generated $(BUILD)/obj/cli/selftest/load.o: $(SELFTEST_SHADER)

$(SELFTEST_SHADER): cli/selftest/load.comp
	$(call announce,GLSL)
	glslangValidator --quiet -V -g0 --vn load_shader -o $@ $<
