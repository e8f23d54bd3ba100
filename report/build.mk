# The page of `report --html`: each line "@FILE@" of page.html is replaced by that file.
REPORT_PAGE := $(BUILD)/generated/report-page.html

LIST_FLAGS += -DGG_REPORT_PAGE='"$(REPORT_PAGE)"'
$(BUILD)/obj/report/print/html.o: $(REPORT_PAGE)
$(BUILD)/obj/report/read/rules.o: metrics/90-rules.ini

$(REPORT_PAGE): $(wildcard report/page/*)
	$(call announce,GEN)
	awk '/^@[a-z-]+\.[a-z]+@$$/ { file = "report/page/" substr($$0, 2, length($$0) - 2); \
		while ((status = getline line <file) > 0) print line; if (status < 0) exit 1; next } 1' \
		report/page/page.html >$@
