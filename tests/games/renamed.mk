test-parts: $(BUILD)/tests/games/renamed-game

$(BUILD)/tests/games/renamed-game: $(BUILD)/obj/tests/games/renamed-game.o $(BUILD)/obj/hud.a
	$(call announce,LINK)
	$(LINK) -o $@ $^
