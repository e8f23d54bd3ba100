test-parts: $(BUILD)/tests/games/scripted-game

$(BUILD)/tests/games/scripted-game: $(call objects_of,tests/games/scripted-game.c tests/support/client.c)
	$(call announce,LINK)
	$(LINK) -o $@ $^

test-parts: $(BUILD)/tests/games/no-pidfd

$(BUILD)/tests/games/no-pidfd: $(BUILD)/obj/tests/games/no-pidfd.o
	$(call announce,LINK)
	$(LINK) -o $@ $^
