# The programs that tests run as games. Each lists its objects, and its libraries in GAME_LIBS.
GAMES := $(BUILD)/tests/games
game_objects = $(call objects_of,$(addprefix tests/games/,$(1)))

# Programs with a source file of the same name. Those in VULKAN_GAMES build on tests/games/vk/.
VULKAN_GAMES := $(addprefix $(GAMES)/,vk-game vk-scene itt-game)
VULKAN_GAMES += $(GAMES)/vk-tiles
PLAIN_GAMES := $(addprefix $(GAMES)/,ending-game gl-prober itt-client no-pidfd renamed-game \
	scripted-game threaded-game)
PRELOADED_RIVALS := $(GAMES)/gl-rival.so $(GAMES)/gl-tiler.so $(GAMES)/socket-thief.so
# Games whose limit is known: one scenario driver, linked with one renderer for each API.
TRUTH_GAMES := $(GAMES)/truth-vulkan $(GAMES)/truth-opengl
# Games whose stutters have a known cause, on the same renderers.
STALL_GAMES := $(GAMES)/stall-vulkan $(GAMES)/stall-opengl
STALL_SOURCES := truth/helpers.c $(addprefix truth/stalls/,main.c decoys.c plants.c worker.c)
NATIVE_GAMES := $(VULKAN_GAMES) $(PLAIN_GAMES) $(PRELOADED_RIVALS) $(TRUTH_GAMES) $(STALL_GAMES) \
	$(GAMES)/gl-cells $(GAMES)/gl-game $(GAMES)/gl-game-linked $(GAMES)/gl-scene

test-parts: $(NATIVE_GAMES) $(BUILD)/tests/marker-spy

$(NATIVE_GAMES):
	$(call announce,LINK)
	$(LINK) $(if $(filter %.so,$@),-shared) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		$(GAME_LIBS) -lm -ldl

$(VULKAN_GAMES) $(PLAIN_GAMES): $(BUILD)/%: $(BUILD)/obj/%.o
$(PRELOADED_RIVALS): $(BUILD)/%.so: $(BUILD)/obj/%.o
$(TRUTH_GAMES): $(GAMES)/truth-%: $(call game_objects,truth/main.c truth/helpers.c truth/%.c)
$(STALL_GAMES): $(GAMES)/stall-%: \
	$(call game_objects,$(STALL_SOURCES) truth/stalls/linux.c truth/stalls/%.c truth/%.c)
$(GAMES)/itt-game $(GAMES)/itt-client: $(call game_objects,itt/stub.c)
$(GAMES)/ending-game $(GAMES)/renamed-game $(GAMES)/threaded-game: $(BUILD)/obj/hud.a
$(GAMES)/scripted-game: $(call objects_of,tests/support/client.c)

# gl-game opens OpenGL at run time, and gl-game-linked links to it.
GL_GAME_OBJECTS := $(call objects_of,$(wildcard tests/games/gl/*.c))
$(GAMES)/gl-game: $(GL_GAME_OBJECTS)
$(GAMES)/gl-scene: $(call game_objects,gl/state.c gl/window.c) \
	$(call objects_of,$(wildcard tests/games/gl-scene/*.c))
$(GAMES)/gl-cells: $(call objects_of,$(wildcard tests/games/gl-cells/*.c) tests/games/gl/window.c)
$(GAMES)/gl-game-linked: $(GL_GAME_OBJECTS:%/window.o=%/window-linked.o)
$(GAMES)/gl-game-linked $(GAMES)/gl-tiler.so: private GAME_LIBS = $(call libs_of,gl egl)
$(GAMES)/truth-opengl $(GAMES)/stall-opengl: private GAME_LIBS = $(call libs_of,gl x11)

$(BUILD)/obj/tests/games/gl/window-linked.o: tests/games/gl/window.c
	$(call announce,CC)
	$(COMPILE) -DLINKED -c -o $@ $<

$(VULKAN_GAMES) $(GAMES)/truth-vulkan $(GAMES)/stall-vulkan: $(BUILD)/obj/vk-game-parts.a
$(VULKAN_GAMES) $(GAMES)/truth-vulkan $(GAMES)/stall-vulkan: \
	private GAME_LIBS = $(call libs_of,vulkan xcb)

$(BUILD)/obj/vk-game-parts.a: $(call objects_of,$(wildcard tests/games/vk/*.c))
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

generated $(call game_objects,vk/heavy.c): $(BUILD)/generated/heavy-shader.h
generated $(call game_objects,truth/stalls/vulkan.c): $(BUILD)/generated/folding-shader.h
generated $(call game_objects,vk/canvas.c): \
	$(BUILD)/generated/canvas-vert.h $(BUILD)/generated/canvas-frag.h $(BUILD)/generated/canvas-mesh.h
generated $(call game_objects,vk/rays.c): $(BUILD)/generated/rays-shader.h

$(BUILD)/generated/heavy-shader.h: tests/games/vk/heavy.comp
$(BUILD)/generated/folding-shader.h: tests/games/truth/stalls/folding.comp
$(BUILD)/generated/rays-shader.h: tests/games/vk/rays.rgen
$(BUILD)/generated/rays-shader.h $(BUILD)/generated/canvas-mesh.h: GLSL_TARGET := --target-env vulkan1.2
$(addprefix $(BUILD)/generated/,heavy-shader.h folding-shader.h rays-shader.h):
	$(call announce,GLSL)
	glslangValidator --quiet -V $(GLSL_TARGET) --vn $(@F:%-shader.h=%)_shader -o $@ $<

$(BUILD)/generated/canvas-%.h: tests/games/vk/canvas.%
	$(call announce,GLSL)
	glslangValidator --quiet -V $(GLSL_TARGET) --vn canvas_$* -o $@ $<

$(GAMES)/vk-tiles: $(call game_objects,tiles/programs.c tiles/resources.c)
generated $(call game_objects,tiles/programs.c): $(BUILD)/generated/tile-shaders.h

# Each array is named STAGE_MACRO, after the macro that its shader is compiled with.
TILE_SHADERS := vert_PLAIN vert_WRITES vert_FEEDS frag_PLAIN frag_WRITES frag_SAMPLES mesh_PLAIN
$(BUILD)/generated/tile-shaders.h: $(wildcard tests/games/tiles/tile.*)
	$(call announce,GLSL)
	for name in $(TILE_SHADERS); do \
		glslangValidator --quiet -V --target-env vulkan1.2 -D$${name#*_} --vn $$name -o $@.part \
			tests/games/tiles/tile.$${name%_*} && grep -v 'pragma once' $@.part || exit; \
	done >$@

# As deep in the build tree as bin/gpugauge, so that it finds the hooks.
$(BUILD)/tests/marker-spy: $(call objects_of,tests/games/itt/spy.c) $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)

# The Windows games need MinGW, so only `make windows-games` and the game tests build them.
MINGW_TARGET := x86_64-w64-mingw32
MINGW ?= $(MINGW_TARGET)-gcc
WINDOWS_FOLDER := tests/games/truth/windows
WINDOWS_SOURCE_FLAGS := -std=c11 -I.
WINDOWS_HEADERS := $(wildcard $(addsuffix /*.h,$(WINDOWS_FOLDER) tests/games/truth \
	tests/games/truth/stalls tests/stage))
WINDOWS_GAMES := $(patsubst %,$(GAMES)/truth-%.exe,d3d9 d3d11 d3d12)
WINDOWS_STALL_GAME := $(GAMES)/stall-d3d11.exe
WINDOWS_LABELS_GAME := $(GAMES)/labels-d3d11.exe
ALL_WINDOWS_GAMES := $(WINDOWS_GAMES) $(WINDOWS_STALL_GAME) $(WINDOWS_LABELS_GAME)

.PHONY: windows-games
windows-games: $(ALL_WINDOWS_GAMES)
game-parts: $(if $(shell command -v $(MINGW)),windows-games)

$(WINDOWS_GAMES): $(GAMES)/truth-%.exe: $(WINDOWS_FOLDER)/%.c \
	$(addprefix tests/games/truth/,main.c helpers.c)
$(WINDOWS_STALL_GAME): $(addprefix tests/games/,$(STALL_SOURCES)) \
	$(addprefix $(WINDOWS_FOLDER)/,d3d11.c stall-d3d11.c stall-system.c)
$(WINDOWS_LABELS_GAME): $(addprefix $(WINDOWS_FOLDER)/,d3d11.c labels-d3d11.c) \
	tests/games/truth/helpers.c
$(ALL_WINDOWS_GAMES): $(WINDOWS_FOLDER)/system.c $(WINDOWS_HEADERS)
	$(call announce,CC)
	$(MINGW) $(WINDOWS_SOURCE_FLAGS) $(WARNINGS) -O2 -static -o $@ $(filter %.c,$^) \
		-l$(lastword $(subst -, ,$(basename $(@F)))) -ldxgi -ld3dcompiler -ldxguid -lpthread
