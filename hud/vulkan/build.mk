VULKAN_LAYER := $(BUILD)/lib/gpugauge/libgpugauge-vulkan.so
VULKAN_MANIFEST := $(BUILD)/share/gpugauge/vulkan/implicit_layer.d/gpugauge.json
VULKAN_OBJECTS := $(call objects_of,$(call sources_in,hud/vulkan))

all: $(VULKAN_LAYER) $(VULKAN_MANIFEST)

# Its debugging information is several times its size, and goes in a file beside it.
$(VULKAN_LAYER): $(VULKAN_OBJECTS) $(BUILD)/obj/hud.a
	$(call announce,LINK)
	$(HUD_LINK) -o $@ $^
	objcopy --only-keep-debug $@ $@.debug
	objcopy --strip-debug --add-gnu-debuglink=$@.debug $@

$(VULKAN_MANIFEST): hud/vulkan/gpugauge.json
	$(call announce,COPY)
	cp $< $@

generated $(BUILD)/obj/hud/vulkan/overlay/pipeline.o: \
	$(addprefix $(BUILD)/generated/panel-,vert.h frag.h comp.h)

$(BUILD)/generated/panel-%.h: hud/vulkan/overlay/panel.% hud/vulkan/overlay/panel.glsl
	$(call announce,GLSL)
	glslangValidator --quiet -V -g0 --vn panel_$* -o $@ $<

VULKAN_INCLUDE ?= $(shell pkg-config --variable=includedir vulkan)
VULKAN_REGISTRY ?= $(VULKAN_INCLUDE)/../share/vulkan/registry/vk.xml

generated $(BUILD)/obj/hud/vulkan/chain.o: $(BUILD)/generated/structure-sizes.h

$(BUILD)/generated/structure-sizes.h: hud/vulkan/structure-sizes.awk \
	$(wildcard $(VULKAN_REGISTRY)) | $(BUILD)/packages-found
	$(call announce,GEN)
	awk -f $< $(VULKAN_INCLUDE)/vulkan/vulkan_core.h $(VULKAN_REGISTRY) >$@

$(BUILD)/tests/e2e/test-vulkan-radv: $(BUILD)/obj/hud/vulkan/queries/selection.o
$(BUILD)/tests/e2e/test-vulkan-radv: TEST_LIBS += $(call libs_of,vulkan)
