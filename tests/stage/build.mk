# What the games of tests/games/truth/stalls/ need around them.
STAGE := $(addprefix $(BUILD)/tests/stage/,stage slow-driver.so slow-driver.json)

.PHONY: stall-games
stall-games: $(STAGE) $(STALL_GAMES) $(if $(shell command -v $(MINGW)),$(WINDOWS_STALL_GAME))
test-parts: $(STAGE)

$(BUILD)/tests/stage/stage: $(BUILD)/obj/tests/stage/stage.o
	$(call announce,LINK)
	$(LINK) -o $@ $^

$(BUILD)/tests/stage/slow-driver.so: $(BUILD)/obj/tests/stage/slow-driver.o
	$(call announce,LINK)
	$(LINK) -shared -o $@ $^ -ldl

$(BUILD)/tests/stage/slow-driver.json: tests/stage/slow-driver.json
	$(call announce,COPY)
	cp $< $@
