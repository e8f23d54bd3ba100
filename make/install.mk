# Whatever a part puts in the build tree's bin/, include/, lib/ or share/ is installed and packaged.
# Root installs for everyone; others install for themselves.
PREFIX ?= $(if $(DESTDIR)$(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
OUT ?= $(BUILD)

all: $(patsubst %,$(BUILD)/%,$(wildcard include/*.h)) $(BUILD)/lib/pkgconfig/gpugauge.pc \
	$(patsubst packaging/%,$(BUILD)/share/systemd/user/%,$(wildcard packaging/*.service))

$(BUILD)/include/%.h: include/%.h
	mkdir -p $(@D) && cp $< $@

$(BUILD)/share/systemd/user/%: packaging/%
	mkdir -p $(@D) && cp $< $@

$(BUILD)/lib/pkgconfig/gpugauge.pc: packaging/gpugauge.pc.in Makefile | $(BUILD)/packages-found
	$(call announce,GEN)
	sed 's|@VERSION@|$(VERSION)|; s|@PRIVATE_LIBS@|$(LIBRARY_LIBS)|' $< >$@

.PHONY: install uninstall deb dist
install: all
	packaging/install $(BUILD) "$(PREFIX)" "$(DESTDIR)"

uninstall:
	packaging/uninstall "$(PREFIX)" "$(DESTDIR)"

deb dist: all
	scripts/need-packages install package
	packaging/$@ $(BUILD) $(VERSION) "$(HUD_FONT)" "$(OUT)"
