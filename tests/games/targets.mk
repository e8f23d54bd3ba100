# vk-targets paints render targets of every kind, for the tests of previews.
test-parts: $(GAMES)/vk-targets

$(GAMES)/vk-targets: $(call objects_of,$(wildcard tests/games/targets/*.c)) \
	$(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm
