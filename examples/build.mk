EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

test-parts: $(EXAMPLES)

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/lib/libgpugauge.so
	$(call announce,LINK)
	$(LINK) -o $@ $< -L$(BUILD)/lib -lgpugauge -Wl,-rpath,'$$ORIGIN/../lib'
