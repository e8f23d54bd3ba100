# Games whose bottleneck is known, for `ctl experiment`.
BOUND_GAMES := $(GAMES)/bound-vulkan $(GAMES)/bound-opengl

game-parts: $(BOUND_GAMES)

$(BOUND_GAMES): $(GAMES)/bound-%: $(call game_objects,bound/main.c bound/%.c truth/helpers.c truth/%.c)
	$(call announce,LINK)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(GAME_LIBS) -lm -ldl

$(GAMES)/bound-vulkan: $(BUILD)/obj/vk-game-parts.a
$(GAMES)/bound-vulkan: private GAME_LIBS = $(call libs_of,vulkan xcb)
$(GAMES)/bound-opengl: private GAME_LIBS = $(call libs_of,gl x11)

$(call game_objects,bound/opengl.c): tests/games/bound/load.vert tests/games/bound/load.frag
generated $(call game_objects,bound/vulkan.c): \
	$(BUILD)/generated/bound-vert.h $(BUILD)/generated/bound-frag.h

$(BUILD)/generated/bound-vert.h $(BUILD)/generated/bound-frag.h: \
	$(BUILD)/generated/bound-%.h: tests/games/bound/load.%
	$(call announce,GLSL)
	glslangValidator --quiet -V --vn load_$* -o $@ $<
