GL_HOOK := $(BUILD)/lib/gpugauge/libgpugauge-gl.so
GL_OBJECTS := $(call objects_of,$(wildcard hud/gl/*.c))

all: $(GL_HOOK)

# Our dlsym must end in a jump, whatever CFLAGS say, and runs before a sanitizer has started.
%/hud/gl/loader.o %/hud/gl/hooks.o: OBJECT_FLAGS += -O2 -foptimize-sibling-calls -fno-sanitize=all

$(GL_HOOK): $(GL_OBJECTS) $(BUILD)/obj/hud.a
	$(call announce,LINK)
	$(HUD_LINK) -o $@ $^ -ldl
	objcopy --only-keep-debug $@ $@.debug
	objcopy --strip-debug --add-gnu-debuglink=$@.debug $@
