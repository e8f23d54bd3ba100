ITT_STUB := $(call objects_of,tests/games/itt/stub.c)

test-parts: $(BUILD)/tests/games/itt-game

$(BUILD)/tests/games/itt-game: $(BUILD)/obj/tests/games/itt-game.o $(ITT_STUB) \
		$(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm -ldl
