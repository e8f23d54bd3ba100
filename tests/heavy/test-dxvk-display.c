/* Screen times under the real DXVK, on the scripted display of tests/layers/. */
#include "tests/support/disguise.h"
#include "tests/support/display.h"
#include "tests/support/table.h"
#include "tests/support/wine.h"

TIMED_TEST(dxvks_own_wait_gives_the_screen_times)
{
    display_start();
    wine_install("truth-d3d11.exe", WINE_DXVK);
    disguise_gpu("display wait-1");
    test_setenv("DXVK_CONFIG", "dxgi.syncInterval = 1");
    const struct process *run =
        process_run("gpugauge run --log run.csv -- wine truth-d3d11.exe sleep --frames 80 --ms 5");
    /* Not the exit status, since Wine itself sometimes dies while it exits. */
    CHECK_CONTAINS(run->out, "80 frames of");
    CHECK(!strstr(run->out, "gpugauge's thread waits"));
    json_t *description = test_json(test_read("run.csv.json"));
    CHECK_TEXT(json_string_value(json_object_get(description, "display_source")), "present wait");
    CHECK_CONTAINS(json_string_value(test_json_at(description, "columns/display_latency_ms/note")),
                   "DXVK");

    const struct table *log = table_read("run.csv");
    size_t one_refresh = 0;
    for (size_t row = 0; row < log->rows; row++) {
        const double displayed_ms = table_number(log, row, "displayed_ms");
        one_refresh += displayed_ms > 12 && displayed_ms < 21;
    }
    CHECK_THAT(one_refresh >= 50, "only %zu frames were shown for one refresh", one_refresh);
}
