.PHONY: bench-markers
test-parts: $(BUILD)/bench/markers

$(BUILD)/bench/markers: $(call objects_of,bench/markers.c tests/games/itt/stub.c)
	$(call announce,LINK)
	$(LINK) -o $@ $^ -ldl

bench-markers: $(BUILD)/bench/markers all
	$<
	$(BUILD)/bin/gpugauge run --no-summary -- $<
