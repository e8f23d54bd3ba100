# The rig that goes before Mesa's drm-shim. It is preloaded into programs that are not ours, so it
# is linked without sanitizers.
DRIVER_RIG := $(BUILD)/tests/drivers/libdriver-rig.so

test-parts: $(DRIVER_RIG) $(BUILD)/tests/games/pbuffer-game

$(DRIVER_RIG): SANITIZE_FLAGS :=
$(DRIVER_RIG): $(call objects_of,$(filter-out tests/drivers/i915%,$(wildcard tests/drivers/*.c)))
	$(call announce,LINK)
	$(LINK) -shared -z defs -o $@ $^ -ldl

$(BUILD)/tests/games/pbuffer-game: $(call objects_of,tests/drivers/game/pbuffer-game.c)
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,gl egl)
