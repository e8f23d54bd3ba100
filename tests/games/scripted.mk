test-parts: $(BUILD)/tests/games/scripted-game

$(BUILD)/tests/games/scripted-game: $(call objects_of,tests/games/scripted-game.c tests/support/client.c)
	$(call announce,LINK)
	$(LINK) -o $@ $^
