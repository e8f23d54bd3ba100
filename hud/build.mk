# What every library inside the game is made of, and how it is linked: with libc alone, and never
# unloaded, because it keeps the link and a fork handler.
HUD_OBJECTS := $(call objects_of,$(wildcard hud/common/*.c))
HUD_LINK = $(LINK) -shared -Wl,-z,nodelete,-Bsymbolic,--gc-sections $(if $(SANITIZE),,-Wl,-z,defs)

$(BUILD)/obj/hud.a: $(HUD_OBJECTS)
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/tests/unit/test-link: $(BUILD)/obj/hud.a
$(BUILD)/tests/unit/test-gpu-clock: $(call objects_of,hud/common/gpu-clock.c)
