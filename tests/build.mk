# Each test-*.c in tests/unit, e2e and stress is a program. `make check` runs them all, and
# `make check ONLY=formula` those whose name holds that word.
programs_in = $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard $(1:%=tests/%/test-*.c))))
# tests/run starts programs in this order. The longest come first, so that none is left to run alone.
LONGEST_TESTS := $(addprefix $(BUILD)/tests/e2e/test-,selftest-cupti cupti cupti-chips gl-events intel-oa install vulkan-events \
	trace-games selftest gl-run gl-hud nvidia live-serve intel-sensors intel-run amd-run live-top)
TEST_PROGRAMS := $(LONGEST_TESTS) $(filter-out $(LONGEST_TESTS),$(call programs_in,stress e2e unit))
HEAVY_TESTS := $(call programs_in,heavy)
chosen_of = $(if $(ONLY),$(foreach test,$(1),$(if $(findstring $(ONLY),$(notdir $(test))),$(test))),$(1))
CHOSEN_TESTS := $(call chosen_of,$(TEST_PROGRAMS))

$(BUILD)/obj/test-support.a: $(call objects_of,$(wildcard tests/support/*.c))
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(TEST_PROGRAMS) $(HEAVY_TESTS) $(BUILD)/tests/fuzz/seeds: $(BUILD)/%: $(BUILD)/obj/%.o \
	$(BUILD)/obj/test-support.a $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(call libs_of,$(TEST_PACKAGES)) \
		$(TOOL_LIBS) $(TEST_LIBS)

$(call programs_in,stress): $(BUILD)/obj/tests/stress/stress.o
$(BUILD)/tests/unit/test-ring-threads: $(BUILD)/obj/hud.a

ifneq ($(SANITIZE),)
$(BUILD)/tests/games/%: private SANITIZE_FLAGS += tests/unchecked-leaks.c
endif

.PHONY: test-parts check
test-parts: all

check: test-parts $(CHOSEN_TESTS)
	tests/run $(CHOSEN_TESTS)

# `make test-games` installs real games and Wine, some 3 GB, and runs them under the HUD.
# `make check-games` only runs. Neither is part of `make test`.
# test-reach is in the suite too, but its 32-bit tests skip without the games' packages.
GAME_TESTS := $(BUILD)/tests/e2e/test-reach $(HEAVY_TESTS)

.PHONY: game-parts test-games check-games test-all check-all test-current
game-parts: test-parts $(GAME_TESTS)

test-games:
	scripts/need-packages install build demo test games
	$(MAKE) $(SUBMAKE_FLAGS) check-games

check-games: game-parts
	tests/run $(call chosen_of,$(GAME_TESTS))

# The suite and the game tests, with one sum.
test-all:
	scripts/need-packages install build demo package test games
	$(MAKE) $(SUBMAKE_FLAGS) check-all

check-all: game-parts $(CHOSEN_TESTS)
	tests/run $(call chosen_of,$(TEST_PROGRAMS) $(HEAVY_TESTS))

test-current:
	scripts/in-debian-13 make --no-print-directory test-all BUILD=$(BUILD)/current ONLY=$(ONLY) \
		ALLOWED_SKIPS='$(ALLOWED_SKIPS)'

# `make test` runs tests/stress small. `make stress` runs it at full size; ONLY=load chooses a half.
.PHONY: stress
stress:
	STRESS=full $(MAKE) --no-print-directory test ONLY=stress$(ONLY:%=-%)

THREAD_TESTS := $(addprefix $(BUILD)/tests/,unit/test-sampler unit/test-ring-threads e2e/test-sample)

.PHONY: test-threads check-threads
test-threads:
	scripts/need-packages install build test
	$(MAKE) $(SUBMAKE_FLAGS) check-threads BUILD=$(BUILD)/threads SANITIZE=thread

check-threads: $(BUILD)/bin/gpugauge $(THREAD_TESTS)
	TSAN_OPTIONS=halt_on_error=1 tests/run $(THREAD_TESTS)
