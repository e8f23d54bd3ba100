# The libraries that run inside the game. Each is built from the folder of its name and hud/common.
HUD_LIBRARIES := gl itt vulkan
hud_library = $(BUILD)/lib/gpugauge/libgpugauge-$(1).so
GL_HOOK := $(call hud_library,gl)
VULKAN_MANIFEST := $(BUILD)/share/gpugauge/vulkan/implicit_layer.d/gpugauge.json

# Never unloaded, because each keeps its link to the monitor and a fork handler.
HUD_LINK = $(LINK) -shared -Wl,-z,nodelete,-Bsymbolic,--gc-sections $(if $(SANITIZE),,-Wl,-z,defs)

# The rules for one architecture: $(1) is its subfolder with a slash, and $(2) its compiler flag.
# Debugging information is several times a library's size, so it goes in a file beside the library.
define hud_rules
$(BUILD)/obj/$(1)hud.a: $(call objects_of,$(addprefix $(1),$(call sources_in,hud/common)))
	$$(call announce,AR)
	rm -f $$@ && $$(AR) rcsT $$@ $$^

$(foreach name,$(HUD_LIBRARIES),$(eval $(BUILD)/lib/gpugauge/$(1)libgpugauge-$(name).so: \
	$(call objects_of,$(addprefix $(1),$(call sources_in,hud/$(name))))))
$(BUILD)/lib/gpugauge/$(1)libgpugauge-gl.so: $(GLIBC_STUBS:%=$(BUILD)/obj/$(1)glibc-stubs/%)

$(HUD_LIBRARIES:%=$(BUILD)/lib/gpugauge/$(1)libgpugauge-%.so): $(BUILD)/obj/$(1)hud.a
	$$(call announce,LINK)
	$$(HUD_LINK) $(2) -o $$@ $$(filter %.o,$$^) $$(filter %.a,$$^) $$(filter-out %.o %.a,$$^)
	objcopy --only-keep-debug $$@ $$@.debug
	objcopy --strip-debug --add-gnu-debuglink=$$@.debug $$@

$(GLIBC_STUBS:%=$(BUILD)/obj/$(1)glibc-stubs/%): hud/build.mk
	$$(call announce,GEN)
	printf 'void %s(void) {}\n' $$(MOVED_FROM_$$(@F)) | \
		$$(CC) $(2) -shared -fPIC -nostdlib -Wl,-soname,$$(@F) -x c -o $$@ -
endef

# A preload that needs a newer glibc than a program has stops that program, and containers inherit
# the OpenGL hook. glibc 2.34 moved these functions into libc under new symbol versions, so the hook
# is linked against stubs of the libraries that they came from, which have no versions.
GLIBC_STUBS := libdl.so.2 libpthread.so.0
MOVED_FROM_libdl.so.2 := dladdr dladdr1 dlclose dlerror dlopen dlvsym
MOVED_FROM_libpthread.so.0 := \
	$(addprefix pthread_,getspecific key_create key_delete mutex_trylock once setspecific)

$(eval $(call hud_rules,,))
all: $(foreach name,$(HUD_LIBRARIES),$(call hud_library,$(name))) $(VULKAN_MANIFEST)

# Our dlsym must end in a tail call, whatever CFLAGS say, and runs before a sanitizer has started.
%/hud/gl/loader.o %/hud/gl/hooks.o: OBJECT_FLAGS += -O2 -foptimize-sibling-calls -fno-sanitize=all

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

generated $(BUILD)/obj/hud/vulkan/replay/commands.o: $(BUILD)/generated/journal-commands.h

$(BUILD)/generated/journal-commands.h: $(wildcard hud/vulkan/replay/*.py $(VULKAN_REGISTRY)) \
	| $(BUILD)/packages-found
	$(call announce,GEN)
	python3 -B hud/vulkan/replay/generate.py $(VULKAN_REGISTRY) \
		$(VULKAN_INCLUDE)/vulkan/vulkan_core.h >$@

$(BUILD)/tests/unit/test-link: $(BUILD)/obj/hud.a
$(BUILD)/tests/unit/test-gpu-clock: $(call objects_of,hud/common/gpu-clock.c)
$(BUILD)/tests/unit/test-pending-nodes: \
	$(call objects_of,hud/vulkan/queries/bindings.c hud/vulkan/queries/nodes.c)
$(BUILD)/tests/unit/test-gl-timestamps: $(call objects_of,hud/common/counts.c \
	hud/common/gpu-clock.c hud/gl/calls.c hud/gl/timing/statistics.c hud/gl/timing/timestamps.c)

SPIRV_SOURCES := $(wildcard hud/vulkan/overrides/spirv*.c)
$(BUILD)/tests/unit/test-spirv: $(call objects_of,$(SPIRV_SOURCES))
$(BUILD)/tests/unit/test-glsl: $(call objects_of,hud/gl/overrides/glsl.c)
