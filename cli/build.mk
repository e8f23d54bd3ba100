TOOL_OBJECTS := $(call objects_of,$(filter-out cli/main.c,$(wildcard \
	cli/*.c cli/*/*.c monitor/*.c monitor/*/*.c report/*.c report/*/*.c)))
TOOL_LIBS = $(call libs_of,$(TOOL_PACKAGES)) $(LIBRARY_LIBS)

all: $(BUILD)/bin/gpugauge

LIST_FLAGS += -DGG_COMMANDS='$(call as_x_macro,$(basename $(wildcard cli/commands/*.c)))'
$(BUILD)/obj/cli/main.o: $(wildcard cli/commands)

# All the code outside the game, for the tool and the tests to take what they use.
$(BUILD)/obj/internal.a: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS)
	$(call announce,AR)
	rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/bin/gpugauge: $(BUILD)/obj/cli/main.o $(BUILD)/obj/internal.a
	$(call announce,LINK)
	$(LINK) -o $@ $^ $(TOOL_LIBS)
