test-parts: $(BUILD)/tests/games/threaded-game

$(BUILD)/tests/games/threaded-game: $(BUILD)/obj/tests/games/threaded-game.o $(BUILD)/obj/hud.a
	$(call announce,LINK)
	$(LINK) -o $@ $^
