# `make docs` regenerates the metric reference. `make lint` fails if that page is stale, or if a
# link in the manual is broken.
METRIC_REFERENCE := docs/user/metric-reference.md

$(BUILD)/metric-reference: $(call objects_of,scripts/metric-reference.c) $(LIBRARY_OBJECTS)
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/metric-reference.md: $(BUILD)/metric-reference
	$(call announce,GEN)
	$< >$@

test-parts: $(BUILD)/metric-reference

.PHONY: docs lint-docs
docs: $(BUILD)/metric-reference.md
	cp $< $(METRIC_REFERENCE)

lint: lint-docs
lint-docs: $(BUILD)/metric-reference.md
	diff -u $(METRIC_REFERENCE) $< || \
		{ echo "$(METRIC_REFERENCE) is stale: run make docs" >&2; exit 1; }
	scripts/check-links $(wildcard *.md) $$(find docs $(SOURCE_FOLDERS) -name '*.md')
