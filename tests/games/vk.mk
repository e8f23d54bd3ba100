# Each tests/games/vk-*.c is a small Vulkan program, built on the parts in tests/games/vk/.
VK_GAMES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/games/vk-*.c))
VK_GAME_OBJECTS := $(call objects_of,$(wildcard tests/games/vk/*.c))

test-parts: $(VK_GAMES)
generated $(BUILD)/obj/tests/games/vk/heavy.o: $(BUILD)/generated/heavy-shader.h

$(BUILD)/generated/heavy-shader.h: tests/games/vk/heavy.comp
	$(call announce,GLSL)
	glslangValidator --quiet -V --vn heavy_shader -o $@ $<

$(BUILD)/obj/vk-game-parts.a: $(VK_GAME_OBJECTS)
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(VK_GAMES): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm

generated $(BUILD)/obj/tests/games/vk/canvas.o: \
	$(BUILD)/generated/canvas-vert.h $(BUILD)/generated/canvas-frag.h

$(BUILD)/generated/canvas-%.h: tests/games/vk/canvas.%
	$(call announce,GLSL)
	glslangValidator --quiet -V --vn canvas_$* -o $@ $<
