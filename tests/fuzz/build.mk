# `make fuzz` runs each target for FUZZ_SECONDS, or those in ONLY="log formula".
FUZZ_SECONDS ?= 60
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_OBJECTS := $(call objects_of,tests/fuzz/fuzz.c $(wildcard tests/fuzz/targets/*.c) \
	tests/support/client.c hud/common/panel.c $(SPIRV_SOURCES))

$(BUILD)/tests/unit/test-fuzz-cases: $(FUZZ_OBJECTS)
$(BUILD)/tests/unit/test-fuzz-cases: TEST_LIBS += -Wl,--wrap=posix_spawn

$(BUILD)/tests/fuzz/fuzzer: $(BUILD)/obj/tests/fuzz/libfuzzer.o $(FUZZ_OBJECTS) $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=posix_spawn,--wrap=gg_catalog_read_shipped \
		-o $@ $^ $(TOOL_LIBS)

.PHONY: fuzz
fuzz:
	scripts/need-packages install build test fuzz
	$(MAKE) $(SUBMAKE_FLAGS) test-parts $(BUILD)/tests/fuzz/seeds
	$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=address,undefined \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ_BUILD)/tests/fuzz/fuzzer
	FUZZ_CORPUS=$(abspath $(FUZZ_BUILD))/corpus $(BUILD)/tests/fuzz/seeds
	tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(ONLY)
