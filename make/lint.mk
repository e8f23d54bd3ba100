# `make lint` checks layout, types, clang-tidy, the scripts and the Python generator.
# FILES="a.c b.h" narrows it and `make format`.
SOURCE_FOLDERS := $(wildcard backends bench cli common counters examples hud include monitor report \
	scripts tests)
FILES ?= $(shell find $(SOURCE_FOLDERS) -name '*.[ch]' -o -name '*.py' | sort)
C_FILES := $(filter %.c %.h,$(FILES))
PYTHON_FILES := $(filter %.py,$(FILES))
LINTED := $(filter-out $(WINDOWS_FOLDER)/%,$(filter %.c,$(FILES)))
# Windows programs are linted for MinGW's target, and those that are built for both systems twice.
WINDOWS_LINTED := $(filter $(wildcard $(WINDOWS_FOLDER)/*.c) \
	$(shell grep -rlw _WIN32 tests --include='*.c'),$(FILES))
MINGW_HEADERS ?= /usr/$(MINGW_TARGET)/include

SCRIPTS := $(shell grep -rlE '^.(!/bin/(ba)?sh| shellcheck shell)' .ci bench cli scripts packaging tests/run)

# Debian has no ruff. Its rules and layout change between versions, so conda-forge's is pinned.
RUFF_VERSION := 0.16.9
CONDA_RUFF := $(BUILD)/ruff-$(RUFF_VERSION)/bin/ruff
RUFF ?= $(if $(shell command -v micromamba),$(CONDA_RUFF),$(shell command -v ruff))
run_ruff = $(if $(PYTHON_FILES),$(if $(RUFF),$(RUFF) $(1) --quiet --no-cache $(PYTHON_FILES), \
	echo "ruff $(1) is skipped: there is neither ruff nor micromamba"))

$(CONDA_RUFF):
	micromamba create --quiet --yes --prefix $(abspath $(@D)/..) --override-channels \
		--channel conda-forge --no-deps ruff=$(RUFF_VERSION)

.PHONY: format lint lint-folders lint-format lint-python lint-scripts lint-windows
format lint-python: $(if $(PYTHON_FILES),$(filter $(CONDA_RUFF),$(RUFF)))

format:
	$(if $(C_FILES),clang-format -i $(C_FILES))
	$(call run_ruff,format)

lint: lint-folders lint-format lint-python lint-scripts lint-windows \
	$(patsubst %.c,$(BUILD)/lint/%.passed,$(LINTED))

lint-folders:
	scripts/check-folders

lint-format:
	$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-python:
	$(call run_ruff,format --diff)
	$(call run_ruff,check)
	$(if $(PYTHON_FILES),mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy $(PYTHON_FILES))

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
