# Each test-*.c in tests/unit, e2e and stress is a program. `make check` runs them all, and
# `make check ONLY=formula` those whose name holds that word.
TEST_SOURCES := $(foreach kind,unit e2e stress,$(sort $(wildcard tests/$(kind)/test-*.c)))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
chosen_of = $(if $(ONLY),$(foreach test,$(1),$(if $(findstring $(ONLY),$(notdir $(test))),$(test))),$(1))
CHOSEN_TESTS := $(call chosen_of,$(TEST_PROGRAMS))

# For building and linting the Windows test programs.
MINGW_TARGET := x86_64-w64-mingw32
MINGW ?= $(MINGW_TARGET)-gcc
HAVE_MINGW := $(shell command -v $(MINGW))
WINDOWS_FOLDER := tests/games/truth/windows
WINDOWS_SOURCE_FLAGS := -std=c11 -I.
WINDOWS_HEADERS := $(WINDOWS_FOLDER)/system.h tests/games/truth/renderer.h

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
