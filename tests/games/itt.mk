ITT_STUB := $(call objects_of,tests/games/itt/stub.c)

test-parts: $(BUILD)/tests/games/itt-game $(BUILD)/tests/games/itt-client $(BUILD)/tests/marker-spy

$(BUILD)/tests/games/itt-game: $(BUILD)/obj/tests/games/itt-game.o $(ITT_STUB) \
		$(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm -ldl

$(BUILD)/tests/games/itt-client: $(BUILD)/obj/tests/games/itt-client.o $(ITT_STUB)
	$(call announce,LINK)
	$(LINK) -o $@ $^ -ldl

# As deep in the build tree as bin/gpugauge, so that it finds the hooks.
$(BUILD)/tests/marker-spy: $(call objects_of,tests/games/itt/spy.c) $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)
