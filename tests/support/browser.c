#include "tests/support/browser.h"

#include "tests/support/process.h"

#include <unistd.h>

#define ANSWER_BEGIN "<pre id=\"answer\">"

static struct process *browse(const char *action, const char *page)
{
    require_program("chromium");
    struct process *process = process_run(
        "HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync %s "
        "--user-data-dir=profile --window-size=1280,900 --hide-scrollbars --enable-logging=stderr "
        "%s \"file://$PWD/%s\"",
        geteuid() == 0 ? "--no-sandbox" : "", action, page);
    REQUIRE(CHECK_EXIT(process, 0));
    /* The console shows script errors, and loads that the page's security policy blocked. */
    const char *complaint = strstr(process->err, ":CONSOLE");
    CHECK_THAT(!complaint, "%.300s", complaint);
    return process;
}

json_t *browser_ask(const char *page, const char *script)
{
    /* The answer is ASCII without markup, so that it survives being written out as HTML. */
    test_write(
        "asked.html",
        test_format("%s<script>"
                    "const all = (selector) => [...document.querySelectorAll(selector)];"
                    "const one = (selector) => document.querySelector(selector);"
                    "const texts = (selector) => all(selector).map((node) => node.textContent);"
                    "const answer = document.createElement('pre');"
                    "answer.textContent = JSON.stringify((() => {%s})()).replace(/[<>&]|[^ -~]/g,"
                    "  (c) => '\\\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));"
                    "answer.id = 'answer';"
                    "document.body.append(answer);"
                    "</script>",
                    test_read(page), script));
    const char *answer = strstr(browse("--dump-dom", "asked.html")->out, ANSWER_BEGIN);
    REQUIRE(answer);
    answer += strlen(ANSWER_BEGIN);
    return test_json(test_format("%.*s", (int)strcspn(answer, "<"), answer));
}

struct image *browser_screenshot(const char *page)
{
    browse("--screenshot=screenshot.png", page);
    return image_read_png("screenshot.png");
}
