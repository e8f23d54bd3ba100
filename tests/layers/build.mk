# A Vulkan layer that goes below ours and makes lavapipe look like other hardware.
DISGUISE := $(BUILD)/tests/layers/libdisguise.so

test-parts: $(DISGUISE) $(BUILD)/tests/layers/disguise.json

$(DISGUISE): $(call objects_of,$(wildcard tests/layers/*.c))
	$(call announce,LINK)
	$(LINK) -shared -Wl,-z,nodelete -o $@ $^ -ldl

$(BUILD)/tests/layers/disguise.json: tests/layers/disguise.json
	$(call announce,COPY)
	cp $< $@
