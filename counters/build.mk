LIBRARY_OBJECTS := $(call objects_of,$(call sources_in,common/base common/formula backends counters))
LIBRARY_LIBS = $(call libs_of,$(LIBRARY_PACKAGES)) -lm -ldl
SONAME := libgpugauge.so.0

LIST_FLAGS += -DGG_METRIC_FILES='$(call as_x_macro,$(wildcard metrics/*.ini))'
$(BUILD)/obj/counters/catalog/shipped.o: metrics $(wildcard metrics/*.ini)

# For amdgpu.ids. Distributions agree on /usr, so a bundle built on one finds the file on the others.
LIBDRM_PREFIX := $(shell pkg-config --variable=prefix libdrm 2>/dev/null)
LIST_FLAGS += -DGG_LIBDRM_PREFIX='"$(LIBDRM_PREFIX)"'

all: $(BUILD)/lib/libgpugauge.so $(BUILD)/lib/libgpugauge.a

$(BUILD)/lib/$(SONAME): $(LIBRARY_OBJECTS) counters/libgpugauge.map
	$(call announce,LINK)
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,counters/libgpugauge.map \
		-o $@ $(LIBRARY_OBJECTS) $(LIBRARY_LIBS)

$(BUILD)/lib/libgpugauge.so: $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

# One object with its inner names made local, so that they cannot clash with a program's.
$(BUILD)/lib/libgpugauge.a: $(LIBRARY_OBJECTS)
	$(call announce,AR)
	$(LD) -r -o $(BUILD)/obj/libgpugauge.o $^
	objcopy --localize-hidden $(BUILD)/obj/libgpugauge.o
	rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/libgpugauge.o
