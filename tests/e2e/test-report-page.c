/* The page of `report --html`, in a browser. */
#include "tests/support/browser.h"
#include "tests/support/frame-log.h"

#define FIRST_RUN_COLOUR 0x2563eb
#define SECOND_RUN_COLOUR 0xe8590c
#define MARKUP "</script><!--<img src=x onerror=alert(1)>&amp;"

/* The upper half of the frame-time plot of a single run, which only a spike reaches. */
static const struct area spike_area = {.x = 240, .y = 290, .width = 1000, .height = 60};

TEST(one_slow_frame_in_a_long_run_stays_visible)
{
    enum {
        FRAMES = 200000
    };
    double *times = frame_times(FRAMES, 5, 0.5);
    times[FRAMES * 3 / 4 + 1] = 30;
    frame_log_write("run.csv", times, FRAMES);
    CHECK_EXIT(process_run("gpugauge report --html run.html run.csv"), 0);
    struct image *area = image_crop(browser_screenshot("run.html"), spike_area);
    size_t found = 0;
    for (unsigned x = 0; x < area->width; x++) {
        if (colour_near(image_pixel(area, x, area->height - 1), FIRST_RUN_COLOUR, 8)) {
            CHECK_NEAR(x, area->width * 0.75, 10);
            found++;
        }
    }
    CHECK(found > 0);
}

TEST(the_page_gives_the_figures_and_keeps_markup_as_text)
{
    test_write("<b>.csv", "frame_ms,fan_rpm,throttle_reasons\n10,,none\n30,,a<i>\n");
    test_write("<b>.csv.json",
               "{\"format\": \"gpugauge-log\", \"program\": \"" MARKUP
               "\", \"system\": {\"os\": \"" MARKUP
               "\"}, \"columns\": {\"fan_rpm\": {\"reason\": \"no fan " MARKUP "\"}}}");
    CHECK_EXIT(process_run("gpugauge report --html run.html '<b>.csv'"), 0);
    json_t *page =
        browser_ask("run.html", "return {title: one('h1').textContent,"
                                "  tiles: texts('.tile strong'), all: one('main').textContent,"
                                "  injected: all('img, i').length,"
                                "  loaded: performance.getEntriesByType('resource').length};");
    CHECK_TEXT(report_text(page, "title"), MARKUP);
    CHECK_TEXT(report_text(page, "tiles/0"), "50.0FPS");
    CHECK_CONTAINS(report_text(page, "all"), "fan_rpmno fan " MARKUP);
    CHECK_CONTAINS(report_text(page, "all"), "<b>.csv");
    CHECK_EQUAL(report_number(page, "injected"), 0);
    CHECK_EQUAL(report_number(page, "loaded"), 0);
}

TEST(the_plots_zoom_and_give_the_value_under_the_pointer)
{
    double *times = frame_times(1000, 10, 0);
    times[499] = 42;
    times[999] = 8;
    frame_log_write("run.csv", times, 1000);
    CHECK_EXIT(process_run("gpugauge report --html run.html run.csv"), 0);
    json_t *page = browser_ask(
        "run.html", "const surface = one('.surface'), box = surface.getBoundingClientRect();"
                    "const span = () => one('.plots').dataset.span.split(',').map(Number);"
                    "const send = (type, share) => surface.dispatchEvent(new PointerEvent(type,"
                    "  {clientX: box.left + SCALE_WIDTH + share * (box.width - SCALE_WIDTH)}));"
                    "const seen = {};"
                    "send('pointerdown', 0.2); send('pointerup', 0.4); seen.dragged = span();"
                    "send('dblclick', 0); seen.reset = span();"
                    "one('.worst tbody tr').click(); seen.chosen = span();"
                    "send('pointermove', 0.5); seen.readouts = texts('.lane');"
                    "return seen;");
    CHECK_NEAR(report_number(page, "dragged/0"), 2.006, 0.02);
    CHECK_NEAR(report_number(page, "dragged/1"), 4.012, 0.02);
    CHECK_NEAR(report_number(page, "reset/1"), 10.03, 1e-6);
    CHECK_NEAR(report_number(page, "chosen/0"), 4.7, 0.1);
    CHECK_NEAR(report_number(page, "chosen/1"), 5.3, 0.1);
    CHECK_TEXT(report_text(page, "readouts/0"), "Frame time42 ms");
    CHECK_CONTAINS(report_text(page, "readouts/1"), "frame 500");
}

TEST(runs_of_different_programs_are_overlaid)
{
    CHECK_EXIT(process_run("gpugauge report --html runs.html %s %s",
                           test_data_path("logs/mangohud-0.6.8.csv"),
                           test_data_path("logs/presentmon-test_case_0.csv")),
               0);
    struct image *plot =
        image_crop(browser_screenshot("runs.html"), (struct area){300, 250, 900, 200});
    CHECK(image_count(plot, FIRST_RUN_COLOUR, 60) > 500);
    CHECK(image_count(plot, SECOND_RUN_COLOUR, 70) > 500);
}
