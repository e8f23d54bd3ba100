# OpenGL games that ask the window system for their own screen times, and print them.
SCREEN_GAMES := $(addprefix $(BUILD)/tests/games/,wayland-game present-game)
WAYLAND_PROTOCOLS := xdg-shell presentation-time
wayland_protocol = $(shell pkg-config --variable=pkgdatadir wayland-protocols)/stable/$(1)/$(1).xml

test-parts: $(SCREEN_GAMES)

$(SCREEN_GAMES): $(BUILD)/tests/games/%: $(call objects_of,tests/window-systems/%.c \
	tests/window-systems/script.c)
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,egl gl $(SCREEN_GAME_PACKAGES))

$(BUILD)/tests/games/present-game: private SCREEN_GAME_PACKAGES := x11 x11-xcb xcb-present
$(BUILD)/tests/games/wayland-game: private SCREEN_GAME_PACKAGES := wayland-client wayland-egl
$(BUILD)/tests/games/wayland-game: $(WAYLAND_PROTOCOLS:%=$(BUILD)/generated/%-protocol.c)

# Not part of `generated`, which the product's build needs.
$(BUILD)/obj/tests/window-systems/wayland-game.o \
$(BUILD)/lint/tests/window-systems/wayland-game.passed: \
	$(WAYLAND_PROTOCOLS:%=$(BUILD)/generated/%-protocol.h)

$(BUILD)/generated/%-protocol.h:
	$(call announce,GEN)
	wayland-scanner client-header $(call wayland_protocol,$*) $@

$(BUILD)/generated/%-protocol.c:
	$(call announce,GEN)
	wayland-scanner private-code $(call wayland_protocol,$*) $@

$(BUILD)/tests/unit/test-screen-times: $(call objects_of,hud/common/screen-times.c)
