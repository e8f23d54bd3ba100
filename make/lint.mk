# `make lint` checks layout, types, clang-tidy and the scripts.
# FILES="a.c b.h" narrows it and `make format`.
SOURCE_FOLDERS := $(wildcard backends bench cli common counters examples hud include monitor report \
	scripts tests)
FILES ?= $(shell find $(SOURCE_FOLDERS) -name '*.[ch]' | sort)
LINTED := $(filter-out $(WINDOWS_FOLDER)/%,$(filter %.c,$(FILES)))
# Windows programs are linted for MinGW's target, and those that are built for both systems twice.
WINDOWS_LINTED := $(filter $(wildcard $(WINDOWS_FOLDER)/*.c) \
	$(shell grep -rlw _WIN32 tests --include='*.c'),$(FILES))
MINGW_HEADERS ?= /usr/$(MINGW_TARGET)/include

SCRIPTS := $(shell grep -rlE '^.(!/bin/(ba)?sh| shellcheck shell)' .ci bench cli scripts packaging tests/run)

.PHONY: format lint lint-folders lint-format lint-scripts lint-windows
format:
	clang-format -i $(FILES)

lint: lint-folders lint-format lint-scripts lint-windows \
	$(patsubst %.c,$(BUILD)/lint/%.passed,$(LINTED))

lint-folders:
	scripts/check-folders

lint-format:
	clang-format --dry-run --Werror $(FILES)

lint-scripts:
	shellcheck -x $(SCRIPTS)

ifneq ($(wildcard $(MINGW_HEADERS)/windows.h),)
lint-windows: $(patsubst %.c,$(BUILD)/lint/%.windows-passed,$(WINDOWS_LINTED))
else
lint-windows:
	$(if $(WINDOWS_LINTED),echo "clang-tidy skips the Windows programs: no $(MINGW_HEADERS)")
endif

$(BUILD)/lint/%.windows-passed: %.c .clang-tidy $(WINDOWS_HEADERS)
	$(call announce,LINT)
	clang-tidy --quiet $< -- --target=$(MINGW_TARGET) -isystem $(MINGW_HEADERS) \
		$(WINDOWS_SOURCE_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	touch $@

$(BUILD)/lint/%.passed: %.c .clang-tidy | generated
	$(call announce,LINT)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(if $(filter tests/%,$<),,-Werror) -fsyntax-only \
		-MMD -MP -MT $@ -MF $(@:.passed=.d) $<
	clang-tidy --quiet $< -- $(SOURCE_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	touch $@

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
