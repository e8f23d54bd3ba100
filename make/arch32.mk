# On x86-64, every library that goes into a game is built for 32 bits too, if the compiler can.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)

CAN_BUILD_32 := $(shell printf '\043include <errno.h>\n' | \
	$(CC) -m32 -shared -x c -o /dev/null - 2>/dev/null && echo yes)
LIBRARIES_32 := $(BUILD)/lib/gpugauge/32
PRELOADS := $(BUILD)/lib/gpugauge/preload

objects32_of = $(patsubst %.c,$(BUILD)/obj/32/%.o,$(1))

$(BUILD)/obj/32/%.o $(LIBRARIES_32)/%: SANITIZE_FLAGS :=
$(BUILD)/obj/32/%.o: %.c | $(BUILD)/packages-found generated
	$(call announce,CC)
	$(COMPILE) -m32 -Wno-psabi -c -o $@ $<

ifeq ($(CAN_BUILD_32),yes)
$(eval $(call hud_rules,32/,-m32))
all: $(HUD_LIBRARIES:%=$(LIBRARIES_32)/libgpugauge-%.so) $(VULKAN_MANIFEST:.json=-32.json)

# The loader takes one layer of each name, and passes over a library of the other architecture.
$(VULKAN_MANIFEST:.json=-32.json): $(VULKAN_MANIFEST)
	$(call announce,GEN)
	sed -E 's|(VK_LAYER_\w+)|\1_32|; s|/libgpugauge-|/32&|' $< >$@

# Test programs. The Vulkan one needs the 32-bit loader and xcb, of scripts/packages/games-*.txt.
VULKAN_LIBS_32 := -l:libvulkan.so.1 -l:libxcb.so.1 -lm
HAS_VULKAN_32 = $(shell $(CC) -m32 -shared -o /dev/null $(VULKAN_LIBS_32) 2>/dev/null && echo yes)
GAMES_32 := $(BUILD)/tests/games/32
test-parts: $(GAMES_32)/future-command
test-parts: $(GAMES_32)/gl-game $(GAMES_32)/gl-prober $(if $(HAS_VULKAN_32),$(GAMES_32)/vk-game)
$(GAMES_32)/gl-game: $(call objects32_of,$(wildcard tests/games/gl/*.c))
$(GAMES_32)/gl-prober: $(call objects32_of,tests/games/gl-prober.c)
$(GAMES_32)/vk-game: $(call objects32_of,tests/games/vk-game.c $(wildcard tests/games/vk/*.c))
$(GAMES_32)/future-command: $(call objects32_of,tests/replay/future-command.c $(REPLAY_RIG))
$(GAMES_32)/%: SANITIZE_FLAGS :=
$(addprefix $(GAMES_32)/,future-command gl-game gl-prober vk-game):
	$(call announce,LINK)
	$(LINK) -m32 -o $@ $^ -ldl $(if $(filter vk-%,$(@F)),$(VULKAN_LIBS_32))

GL_HOOK_32 := 32/libgpugauge-gl.so
else
# It takes no 32-bit libc to build this, and it keeps a 32-bit child's loader from complaining.
GL_HOOK_32 := 32/libgpugauge-nothing.so
$(LIBRARIES_32)/libgpugauge-nothing.so:
	$(call announce,LINK)
	$(CC) -m32 -shared -nostdlib -x c -o $@ /dev/null
endif

# LD_PRELOAD names preload/$PLATFORM/libgpugauge-gl.so, and each program's loader fills in one of
# these. $LIB would not do: "lib" means 32 bits on some distributions and 64 on others. The link
# directly in preload/ serves where a shell or systemd has taken $PLATFORM for an unset variable.
all: $(PRELOADS)/libgpugauge-gl.so
$(PRELOADS)/libgpugauge-gl.so: $(BUILD)/lib/gpugauge/$(GL_HOOK_32) | $(GL_HOOK)
	$(call announce,LINK)
	cd $(@D) && mkdir -p x86_64 haswell xeon_phi i386 i486 i586 i686 && \
	for name in x86_64 haswell xeon_phi; do ln -sf ../../$(@F) $$name/$(@F); done && \
	for name in i?86; do ln -sf ../../$(GL_HOOK_32) $$name/$(@F); done && \
	ln -sf ../$(@F) $(@F)

endif
