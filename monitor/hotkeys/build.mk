TOOL_PACKAGES += xcb-xinput xkbcommon
