# gl-game opens OpenGL at run time, and gl-game-linked links to it.
GL_GAME_SOURCES := $(wildcard tests/games/gl/*.c)
GL_GAMES := $(addprefix $(BUILD)/tests/games/,gl-game gl-game-linked gl-prober gl-rival.so gl-tiler.so)

test-parts: $(GL_GAMES)

$(BUILD)/tests/games/gl-game: $(call objects_of,$(GL_GAME_SOURCES))
$(BUILD)/tests/games/gl-game-linked: $(BUILD)/obj/tests/games/gl/window-linked.o \
	$(call objects_of,$(filter-out %/window.c,$(GL_GAME_SOURCES)))
$(BUILD)/tests/games/gl-game-linked: private GL_GAME_FLAGS = $(call libs_of,gl egl)
$(BUILD)/tests/games/gl-prober: $(BUILD)/obj/tests/games/gl-prober.o
$(BUILD)/tests/games/gl-rival.so: $(BUILD)/obj/tests/games/gl-rival.o
$(BUILD)/tests/games/gl-rival.so: private GL_GAME_FLAGS = -shared
$(BUILD)/tests/games/gl-tiler.so: $(BUILD)/obj/tests/games/gl-tiler.o
$(BUILD)/tests/games/gl-tiler.so: private GL_GAME_FLAGS = -shared $(call libs_of,gl egl)

$(GL_GAMES):
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(GL_GAME_FLAGS) -ldl

$(BUILD)/obj/tests/games/gl/window-linked.o: tests/games/gl/window.c
	$(call announce,CC)
	$(COMPILE) -DLINKED -c -o $@ $<
