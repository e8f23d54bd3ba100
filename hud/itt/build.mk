ITT_COLLECTOR := $(BUILD)/lib/gpugauge/libgpugauge-itt.so

all: $(ITT_COLLECTOR)

$(ITT_COLLECTOR): $(call objects_of,$(wildcard hud/itt/*.c)) $(BUILD)/obj/hud.a
	$(call announce,LINK)
	$(HUD_LINK) -o $@ $^
	objcopy --only-keep-debug $@ $@.debug
	objcopy --strip-debug --add-gnu-debuglink=$@.debug $@
