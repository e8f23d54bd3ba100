GL_HOOK := $(BUILD)/lib/gpugauge/libgpugauge-gl.so
GL_OBJECTS := $(call objects_of,$(call sources_in,hud/gl))

all: $(GL_HOOK)

# Our dlsym must end in a jump, whatever CFLAGS say, and runs before a sanitizer has started.
%/hud/gl/loader.o %/hud/gl/hooks.o: OBJECT_FLAGS += -O2 -foptimize-sibling-calls -fno-sanitize=all

$(GL_HOOK): $(GL_OBJECTS) $(BUILD)/obj/hud.a
	$(call announce,LINK)
	$(HUD_LINK) -o $@ $(filter %.o %.a,$^) $(OLD_HOMES_NATIVE)
	objcopy --only-keep-debug $@ $@.debug
	objcopy --strip-debug --add-gnu-debuglink=$@.debug $@

# A preload that needs a newer glibc than a program has stops that program, and containers inherit
# ours. glibc 2.34 moved these functions and renamed their versions, so the hook is linked against
# stand-ins for their old homes, which name no version.
OLD_HOMES := libdl.so.2 libpthread.so.0
MOVED_FROM_libdl.so.2 := dladdr dlclose dlerror dlopen dlvsym
MOVED_FROM_libpthread.so.0 := $(addprefix pthread_,getspecific key_create mutex_trylock once setspecific)
OLD_HOMES_NATIVE := $(OLD_HOMES:%=$(BUILD)/obj/old-homes/%)
OLD_HOMES_32 := $(OLD_HOMES:%=$(BUILD)/obj/32/old-homes/%)

$(OLD_HOMES_NATIVE) $(OLD_HOMES_32): hud/gl/build.mk
	$(call announce,GEN)
	printf 'void %s(void) {}\n' $(MOVED_FROM_$(@F)) | $(CC) $(if $(filter $@,$(OLD_HOMES_32)),-m32) \
		-shared -fPIC -nostdlib -Wl,-soname,$(@F) -x c -o $@ -

$(GL_HOOK): $(OLD_HOMES_NATIVE)
$(BUILD)/lib/gpugauge/32/libgpugauge-gl.so: $(OLD_HOMES_32)

$(BUILD)/tests/unit/test-gl-timestamps: $(call objects_of,hud/common/counts.c hud/common/gpu-clock.c hud/gl/calls.c \
	hud/gl/timing/timestamps.c hud/gl/timing/statistics.c)
