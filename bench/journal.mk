.PHONY: bench-journal
test-parts: $(BUILD)/bench/journal

$(BUILD)/bench/journal: $(BUILD)/obj/bench/journal.o $(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm

bench-journal: $(BUILD)/bench/journal all
	$<
	$(BUILD)/bin/gpugauge run --no-summary --capture -- $<
	$(BUILD)/bin/gpugauge run --no-summary --capture-history -- $<
