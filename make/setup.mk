# From a fresh machine to a HUD, or to test results. These goals install what is missing and then
# start make anew, so that pkg-config is asked after the packages came.
# A -j on the command line wins.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: demo test test-sanitized
demo:
	scripts/need-packages install build demo
	$(MAKE) $(SUBMAKE_FLAGS) all
	scripts/demo $(BUILD)

test:
	scripts/need-packages install build demo package test
	$(MAKE) $(SUBMAKE_FLAGS) check

test-sanitized:
	$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized SANITIZE=address,undefined

# Plain make installs nothing: it says what is missing before the compiler does.
$(BUILD)/packages-found: $(wildcard scripts/packages/build-*.txt)
	missing=$$(for name in $(LIBRARY_PACKAGES) $(TOOL_PACKAGES) $(HEADER_PACKAGES); do \
		pkg-config --exists $$name 2>/dev/null || printf ' %s' $$name; done); \
	if [ -n "$$missing" ]; then echo "pkg-config cannot find:$$missing" >&2; fi; \
	if [ -n "$$missing" ] || command -v apt-get >/dev/null; then \
		scripts/need-packages name build; fi; \
	[ -z "$$missing" ]
	mkdir -p $(@D) && touch $@
