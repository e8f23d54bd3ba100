.PHONY: bench-oa
test-parts: $(BUILD)/bench/oa

$(BUILD)/bench/oa: $(call objects_of,bench/oa.c tests/support/oa-oracle.c) $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)

bench-oa: $(BUILD)/bench/oa
	$<
