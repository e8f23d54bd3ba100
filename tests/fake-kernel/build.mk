# The fake kernel goes into programs that are not ours, so it is built without sanitizers.
FAKE_BUILD := $(BUILD)/tests/fake-kernel
FAKE_DRIVER_SOURCES := $(wildcard tests/fake-kernel/driver-*.c)
FAKE_OBJECTS := $(call objects_of,$(filter-out %/plug.c %/preload.c %/vulkan.c, \
	$(wildcard tests/fake-kernel/*.c)))
FAKE_PARTS := $(addprefix $(FAKE_BUILD)/,libfake-kernel.so libfake-vulkan.so plug)

LIST_FLAGS += -DFAKE_DRIVERS='$(call as_x_macro,$(patsubst tests/fake-kernel/driver-%.c,%, \
	$(FAKE_DRIVER_SOURCES)))'
$(BUILD)/obj/tests/fake-kernel/machine.o: $(FAKE_DRIVER_SOURCES)
$(FAKE_PARTS): SANITIZE_FLAGS :=

.PHONY: fake-kernel
fake-kernel test-parts: $(FAKE_PARTS)

$(FAKE_BUILD)/libfake-kernel.so: $(FAKE_OBJECTS) $(call objects_of,tests/fake-kernel/preload.c)
$(FAKE_BUILD)/libfake-vulkan.so: $(call objects_of,tests/fake-kernel/vulkan.c)
$(FAKE_BUILD)/plug: $(FAKE_OBJECTS) $(call objects_of,tests/fake-kernel/plug.c)
$(FAKE_PARTS):
	$(call announce,LINK)
	$(LINK) $(if $(filter %.so,$@),-shared -z defs) -o $@ $^ -ldl -lm

$(BUILD)/tests/e2e/test-fake-kernel: TEST_LIBS += $(call libs_of,pciaccess)
