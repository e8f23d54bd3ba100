# The part of i915 that ANV renders with. It has its own copy of the fake kernel's core, which keeps
# its state in files. Like the fake kernel, it is built without sanitizers.
I915_RENDER := $(BUILD)/tests/drivers-intel/libi915-render.so
ANV_COUNTERS := $(BUILD)/tests/games/anv-counters

.PHONY: drivers-intel
drivers-intel test-parts: fake-kernel $(I915_RENDER) $(ANV_COUNTERS)

$(I915_RENDER): SANITIZE_FLAGS :=
$(I915_RENDER): $(call objects_of,$(wildcard tests/drivers-intel/*.c) \
	$(filter-out %/plug.c %/preload.c %/vulkan.c,$(wildcard tests/fake-kernel/*.c)))
	$(call announce,LINK)
	$(LINK) -shared -z defs -o $@ $^ -ldl -lm

$(ANV_COUNTERS): $(call objects_of,tests/drivers-intel/client/anv-counters.c) \
	$(BUILD)/obj/vk-game-parts.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(call libs_of,vulkan xcb) -lm
