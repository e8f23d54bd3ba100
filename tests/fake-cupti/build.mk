# A fake CUDA driver and CUPTI, and a Vulkan loader that tells them when the GPU works.
FAKE_CUPTI := $(addprefix $(BUILD)/tests/fake-cupti/, \
	driver/libcuda.so.1 toolkit/libcupti.so.12 vulkan/libvulkan.so.1)

.PHONY: fake-cupti
fake-cupti test-parts: $(FAKE_CUPTI)

$(FAKE_CUPTI): SANITIZE_FLAGS :=
$(FAKE_CUPTI): $(call objects_of,tests/fake-cupti/settings.c)
$(word 1,$(FAKE_CUPTI)): $(call objects_of,tests/fake-cupti/cuda.c)
$(word 2,$(FAKE_CUPTI)): $(call objects_of,$(addprefix tests/fake-cupti/,device.c host.c work.c))
$(word 3,$(FAKE_CUPTI)): $(call objects_of,tests/fake-cupti/vulkan.c)
$(FAKE_CUPTI):
	$(call announce,LINK)
	$(LINK) -shared -z defs -o $@ $^ -ldl -lm
