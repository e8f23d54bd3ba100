# `make test-games` installs real games and Wine, some 2 GB, and runs them under the HUD.
# `make check-games` only runs. Neither is part of `make test`.
HEAVY_TESTS := $(BUILD)/tests/heavy/test-games

$(HEAVY_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/test-support.a $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,$(TEST_PACKAGES)) $(TOOL_LIBS) $(TEST_LIBS)

.PHONY: test-games check-games
test-games:
	scripts/need-packages install build demo test games
	$(MAKE) $(SUBMAKE_FLAGS) check-games

check-games: test-parts $(HEAVY_TESTS) $(BUILD)/tests/e2e/test-reach $(if $(HAVE_MINGW),$(WINDOWS_GAMES))
	tests/run $(BUILD)/tests/e2e/test-reach $(HEAVY_TESTS)
