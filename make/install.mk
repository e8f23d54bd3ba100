# Whatever a part puts in the build tree's bin/, include/, lib/ or share/ is installed and packaged.
# Root installs for everyone; others install for themselves.
PREFIX ?= $(if $(DESTDIR)$(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
OUT ?= $(BUILD)
# Adds Intel's sets for all GPUs: `fetch`, or a folder or archive of Mesa's source.
export INTEL_SETS ?=

all: $(patsubst %,$(BUILD)/%,$(wildcard include/*.h)) $(BUILD)/lib/pkgconfig/gpugauge.pc \
	$(BUILD)/share/man/man1/gpugauge.1 $(BUILD)/share/bash-completion/completions/gpugauge \
	$(patsubst packaging/%,$(BUILD)/share/systemd/user/%,$(wildcard packaging/*.service))

$(BUILD)/include/%.h: include/%.h
	mkdir -p $(@D) && cp $< $@

$(BUILD)/share/systemd/user/%: packaging/%
	mkdir -p $(@D) && cp $< $@

$(BUILD)/share/bash-completion/completions/gpugauge: packaging/completion.bash
	mkdir -p $(@D) && cp $< $@

$(BUILD)/share/man/man1/gpugauge.1: packaging/man-page $(BUILD)/bin/gpugauge
	$(call announce,GEN)
	$^ $(VERSION) >$@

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
