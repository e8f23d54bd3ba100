# `make lint` checks layout, types, clang-tidy and the scripts.
# FILES="a.c b.h" narrows it and `make format`.
SOURCE_FOLDERS := $(wildcard backends bench cli counters examples hud include monitor report tests)
FILES ?= $(shell find $(SOURCE_FOLDERS) -name '*.[ch]' | sort)
LINTED := $(filter %.c,$(FILES))

SCRIPTS := $(shell grep -rlE '^.(!/bin/(ba)?sh| shellcheck shell)' .ci scripts packaging tests/run)

.PHONY: format lint lint-format lint-scripts
format:
	clang-format -i $(FILES)

lint: lint-format lint-scripts $(patsubst %.c,$(BUILD)/lint/%.passed,$(LINTED))

lint-format:
	clang-format --dry-run --Werror $(FILES)

lint-scripts:
	shellcheck -x $(SCRIPTS)

$(BUILD)/lint/%.passed: %.c .clang-tidy | generated
	$(call announce,LINT)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(if $(filter tests/%,$<),,-Werror) -fsyntax-only \
		-MMD -MP -MT $@ -MF $(@:.passed=.d) $<
	clang-tidy --quiet $< -- $(SOURCE_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	touch $@

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
