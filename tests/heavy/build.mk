# `make test-games` installs real games and Wine, some 3 GB, and runs them under the HUD.
# `make check-games` only runs. Neither is part of `make test`.
HEAVY_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/heavy/test-*.c)))
# test-reach is in the suite too, but its 32-bit tests skip without the games' packages.
GAME_TESTS := $(BUILD)/tests/e2e/test-reach $(HEAVY_TESTS)

$(HEAVY_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/test-support.a $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,$(TEST_PACKAGES)) $(TOOL_LIBS) $(TEST_LIBS)

.PHONY: game-parts test-games check-games test-all check-all test-current
game-parts: test-parts $(GAME_TESTS) $(if $(HAVE_MINGW),$(WINDOWS_GAMES))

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
	scripts/in-debian-13 make --no-print-directory test-all BUILD=$(BUILD)/current ONLY=$(ONLY)
