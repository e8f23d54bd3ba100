# Any TrueType or OpenType file whose digits are all of one width.
HUD_FONT ?= /usr/share/fonts/truetype/roboto/unhinted/RobotoTTF/Roboto-Medium.ttf

LIST_FLAGS += -DGG_HUD_FONT='"$(HUD_FONT)"'
$(BUILD)/obj/monitor/panel/font.o: $(HUD_FONT)

$(HUD_FONT):
	@echo "The HUD's font $@ is missing." \
		"Install fonts-roboto-unhinted, or name another with HUD_FONT=FILE." >&2; exit 1
