/* The system's own ANV, however old. tests/heavy has the tests that need a recent one. */
#include "tests/support/anv.h"
#include "tests/support/display.h"
#include "tests/support/table.h"

TEST(a_simultaneous_use_command_buffer_is_timed_and_counted)
{
    display_start();
    anv_use("tgl");
    CHECK_EXIT(
        process_run("gpugauge run --no-hud --metrics vertices --log run.csv -- vkcube --c 30"), 0);
    const struct table *log = table_read("run.csv");
    CHECK(table_number(log, 10, "gpu_busy_ms") >= 36 * PLANTED_NS_PER_UNIT / 1e6 * 0.99);
    CHECK_EQUAL(table_number(log, 10, "vertices"), 36);
}
