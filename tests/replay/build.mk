# The replay stage between stand-ins, and a game that checks its own pictures.
REPLAY_RIG := $(wildcard hud/vulkan/replay/*.c) hud/vulkan/map.c hud/vulkan/record-mode.c \
	tests/replay/stand-in.c
FUTURE_COMMAND := $(BUILD)/tests/replay/future-command

$(BUILD)/tests/unit/test-replay: $(call objects_of,$(REPLAY_RIG))
test-parts: $(FUTURE_COMMAND) $(GAMES)/vk-replay

$(FUTURE_COMMAND): $(call objects_of,tests/replay/future-command.c $(REPLAY_RIG))
	$(call announce,LINK)
	$(LINK) -o $@ $^

$(GAMES)/vk-replay: $(call objects_of,tests/replay/vk-replay.c tests/replay/tiles.c) \
	$(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm

generated $(call objects_of,tests/replay/tiles.c): \
	$(BUILD)/generated/tile-vert.h $(BUILD)/generated/tile-frag.h

$(BUILD)/generated/tile-%.h: tests/replay/tile.%
	$(call announce,GLSL)
	glslangValidator --quiet -V --vn tile_$* -o $@ $<
