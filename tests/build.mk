# Each test-*.c in tests/unit, e2e and stress is a program. `make check` runs them all, and
# `make check ONLY=formula` those whose name holds that word.
TEST_SOURCES := $(foreach kind,unit e2e stress,$(sort $(wildcard tests/$(kind)/test-*.c)))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
CHOSEN_TESTS := $(if $(ONLY),$(foreach test,$(TEST_PROGRAMS),$(if \
	$(findstring $(ONLY),$(notdir $(test))),$(test))),$(TEST_PROGRAMS))

$(BUILD)/obj/test-support.a: $(call objects_of,$(wildcard tests/support/*.c))
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(TEST_PROGRAMS) $(BUILD)/tests/fuzz/seeds: $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/test-support.a \
	$(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(call libs_of,$(TEST_PACKAGES)) \
		$(TOOL_LIBS) $(TEST_LIBS)

ifneq ($(SANITIZE),)
$(BUILD)/tests/games/%: private SANITIZE_FLAGS += tests/unchecked-leaks.c
$(BUILD)/tests/e2e/test-vulkan-radv: private SANITIZE_FLAGS += tests/unchecked-leaks.c
endif

.PHONY: test-parts check
test-parts: all

check: test-parts $(CHOSEN_TESTS)
	tests/run $(CHOSEN_TESTS)
