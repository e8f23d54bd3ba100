# Games whose limit is known: one scenario driver, linked with one renderer for each API.
TRUTH_GAMES := $(addprefix $(BUILD)/tests/games/truth-,vulkan opengl)

test-parts: $(TRUTH_GAMES)

$(BUILD)/tests/games/truth-vulkan: $(BUILD)/obj/vk-game-parts.a
$(BUILD)/tests/games/truth-vulkan: private TRUTH_LIBS = $(call libs_of,vulkan xcb) -lm
$(BUILD)/tests/games/truth-opengl: private TRUTH_LIBS = $(call libs_of,gl x11)

$(TRUTH_GAMES): $(BUILD)/tests/games/truth-%: $(BUILD)/obj/tests/games/truth/main.o \
		$(BUILD)/obj/tests/games/truth/%.o
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TRUTH_LIBS)

# The Windows ones need MinGW, so only `make windows-games` and the game tests build them.
WINDOWS_GAMES := $(patsubst %,$(BUILD)/tests/games/truth-%.exe,d3d9 d3d11 d3d12)

.PHONY: windows-games
windows-games: $(WINDOWS_GAMES)

$(WINDOWS_GAMES): $(BUILD)/tests/games/truth-%.exe: $(WINDOWS_FOLDER)/%.c \
		$(WINDOWS_FOLDER)/system.c tests/games/truth/main.c $(WINDOWS_HEADERS)
	$(call announce,CC)
	$(MINGW) $(WINDOWS_SOURCE_FLAGS) $(WARNINGS) -O2 -static -o $@ $(filter %.c,$^) \
		-l$* -ldxgi -ld3dcompiler -ldxguid -lpthread
