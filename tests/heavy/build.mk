# `make test-games` installs real games and Wine, some 2 GB, and runs them under the HUD.
# `make check-games` only runs. Neither is part of `make test`.
HEAVY_TESTS := $(BUILD)/tests/heavy/test-games
MINGW ?= x86_64-w64-mingw32-gcc

$(HEAVY_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/test-support.a $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,$(TEST_PACKAGES)) $(TOOL_LIBS) $(TEST_LIBS)

$(BUILD)/tests/games/d3d-game.exe: tests/games/d3d-game.c
	$(call announce,CC)
	$(MINGW) -std=c11 -O2 -Wall -Wextra -o $@ $< -ld3d9

.PHONY: test-games check-games
test-games:
	scripts/need-packages install build demo test games
	$(MAKE) $(SUBMAKE_FLAGS) check-games

check-games: test-parts $(HEAVY_TESTS) $(BUILD)/tests/e2e/test-reach \
		$(if $(shell command -v $(MINGW)),$(BUILD)/tests/games/d3d-game.exe)
	tests/run $(BUILD)/tests/e2e/test-reach $(HEAVY_TESTS)
