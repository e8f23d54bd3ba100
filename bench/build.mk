# `make bench` installs the overlays that we compare with, and runs every bench-* goal in turn.
OVERHEAD_PROGRAMS := $(addprefix $(BUILD)/bench/overhead/,vulkan opengl)
test-parts: $(OVERHEAD_PROGRAMS)

$(BUILD)/bench/overhead/vulkan: $(BUILD)/obj/vk-game-parts.a
$(BUILD)/bench/overhead/vulkan: private OVERHEAD_PACKAGES := vulkan xcb
$(BUILD)/bench/overhead/opengl: private OVERHEAD_PACKAGES := gl x11
$(OVERHEAD_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o \
		$(call objects_of,bench/overhead/frames.c bench/overhead/threads.c)
	$(call announce,LINK)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(call libs_of,$(OVERHEAD_PACKAGES)) -lm

.PHONY: bench bench-overhead bench-causes bench-report
bench:
	scripts/need-packages install build demo bench
	$(MAKE) $(SUBMAKE_FLAGS) all
	$(MAKE) --no-print-directory -j1 bench-overhead bench-causes bench-markers bench-oa \
		bench-numbers bench-journal bench-report

bench-overhead: $(OVERHEAD_PROGRAMS) all
	BUILD=$(BUILD) bench/overhead/run $(CASES)

bench-causes: stall-games all
	BUILD=$(BUILD) bench/causes/run

bench-report: all
	BUILD=$(BUILD) bench/report

.PHONY: bench-markers
test-parts: $(BUILD)/bench/markers

$(BUILD)/bench/markers: $(call objects_of,bench/markers.c tests/games/itt/stub.c)
	$(call announce,LINK)
	$(LINK) -o $@ $^ -ldl

bench-markers: $(BUILD)/bench/markers all
	$<
	$(BUILD)/bin/gpugauge run --no-summary -- $<

.PHONY: bench-oa bench-numbers
test-parts: $(BUILD)/bench/oa $(BUILD)/bench/numbers

$(BUILD)/bench/oa: $(call objects_of,tests/support/oa-oracle.c)
$(BUILD)/bench/oa $(BUILD)/bench/numbers: $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(TOOL_LIBS)

bench-oa bench-numbers: bench-%: $(BUILD)/bench/%
	$<
