# `make` builds into $(BUILD), laid out like an installation. Each folder adds its rules in a .mk file.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
# For example SANITIZE=address,undefined, with a BUILD folder of its own.
SANITIZE ?=

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
SANITIZE_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# pkg-config names.
LIBRARY_PACKAGES := inih libpci hwloc
TOOL_PACKAGES := glib-2.0 jansson freetype2 expat libpng ncursesw libmicrohttpd xcb xcb-xinput xkbcommon
TEST_PACKAGES := cunit
HEADER_PACKAGES := libdrm

PACKAGE_INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I \
	$(LIBRARY_PACKAGES) $(TOOL_PACKAGES) $(HEADER_PACKAGES) 2>/dev/null))
libs_of = $(shell pkg-config --libs $(1))

SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DGG_VERSION='"$(VERSION)"' \
	-I. -Iinclude -I$(BUILD)/generated $(PACKAGE_INCLUDES) $(LIST_FLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -fPIC -fvisibility=hidden -pthread -MMD -MP \
	$(CFLAGS) $(SANITIZE_FLAGS) $(OBJECT_FLAGS)
LINK = $(CC) -pthread -Wl,--as-needed $(CFLAGS) $(SANITIZE_FLAGS) $(LDFLAGS)

# The C files in these folders, at any depth.
sources_in = $(sort $(shell find $(1) -name '*.c'))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
# "a/one a/two" becomes "X(one) X(two)", so that a table follows from the files that exist.
as_x_macro = $(patsubst %,X(%),$(sort $(notdir $(1))))
# Starts a recipe: names the target and makes its folder. V=1 shows the commands.
announce = @echo '  $(1)	$@' && mkdir -p $(@D)
$(V).SILENT:
.DELETE_ON_ERROR:
.SECONDARY:

.PHONY: all generated clean
all:

$(BUILD)/obj/%.o: %.c | $(BUILD)/packages-found
	$(call announce,CC)
	$(COMPILE) -c -o $@ $<

# These add to `all`, to `generated` (headers that sources include) and to `test-parts`.
include $(addsuffix /build.mk,counters cli hud monitor report)
include tests/build.mk $(sort $(wildcard tests/*/*.mk examples/*.mk bench/*.mk))
# These come last, because they read variables of the files above.
include $(sort $(wildcard make/*.mk))

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
