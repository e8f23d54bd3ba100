TOOL_OBJECTS := $(call objects_of,$(filter-out cli/main.c, \
	$(call sources_in,common/frame common/stats common/tool monitor report cli)))
# libcsv has no pkg-config file.
TOOL_LIBS = $(call libs_of,$(TOOL_PACKAGES)) -lcsv $(LIBRARY_LIBS)

all: $(BUILD)/bin/gpugauge

# All the code outside the game, for the tool and the tests to take what they use.
$(BUILD)/obj/internal.a: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS)
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/bin/gpugauge: $(BUILD)/obj/cli/main.o $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/obj/cli/metrics/import/mesa.o: cli/metrics/import/mesa.sh

SELFTEST_SHADERS := $(patsubst %,$(BUILD)/generated/selftest-load.%.h,comp frag vert)

generated $(call objects_of,cli/selftest/load.c cli/selftest/draw.c): $(SELFTEST_SHADERS)

$(SELFTEST_SHADERS): $(BUILD)/generated/selftest-load.%.h: cli/selftest/load.glsl cli/selftest/load.vert
	$(call announce,GLSL)
	glslangValidator --quiet -V -g0 -S $* -DSTAGE_$* --vn load_$* -o $@ $(or $(filter %.$*,$^),$<)
