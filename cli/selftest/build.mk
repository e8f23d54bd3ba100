SELFTEST_SHADER := $(BUILD)/generated/selftest-load.comp.h

generated $(BUILD)/obj/cli/selftest/load.o: $(SELFTEST_SHADER)

$(SELFTEST_SHADER): cli/selftest/load.comp
	$(call announce,GLSL)
	glslangValidator --quiet -V -g0 --vn load_shader -o $@ $<
