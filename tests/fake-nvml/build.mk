# A fake libnvidia-ml.so.1, as a recent driver's and as one that lacks the newer calls.
FAKE_NVML := $(foreach age,new old,$(BUILD)/tests/fake-nvml/$(age)/libnvidia-ml.so.1)

.PHONY: fake-nvml
fake-nvml test-parts: $(FAKE_NVML)

$(FAKE_NVML): SANITIZE_FLAGS :=
$(FAKE_NVML): $(call objects_of,tests/fake-nvml/driver.c tests/fake-nvml/old-calls.c)
$(firstword $(FAKE_NVML)): $(call objects_of,tests/fake-nvml/new-calls.c)
$(FAKE_NVML):
	$(call announce,LINK)
	$(LINK) -shared -z defs -o $@ $^
