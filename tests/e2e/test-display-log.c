/* Screen times from a scripted game, as the log and `ctl` show them. */
#include "tests/support/rig.h"
#include "tests/support/table.h"
#include "tests/support/trace-file.h"

#include <gpugauge.h>

#define MS GG_MILLISECOND

static void send_value(struct client *game, uint32_t field, uint64_t ns)
{
    client_send(game, (struct gg_event){.type = GG_EVENT_FIELD,
                                        .frame = game->frame,
                                        .value = {.number = (double)ns, .field = field}});
}

/* Presents are 10 ms apart and return at once. Odd frames are dropped. The others are shown after 4
 * and 6 ms in turn, so their animation errors are 2 and -2 ms. */
static void play(struct client *game, uint64_t start_ns, uint32_t frames)
{
    game->next_present.promised_fields = GG_FIELD_BIT(GG_SCREEN_TIME);
    for (uint32_t i = 0; i < frames; i++) {
        const uint32_t frame = game->frame;
        const uint64_t time_ns = start_ns + frame * 10 * MS;
        send_value(game, GG_CPU_START, time_ns - 10 * MS);
        send_value(game, GG_SCREEN_TIME, frame % 2 ? 0 : time_ns + (4 + frame % 4) * MS);
        client_present(game, time_ns, MS);
    }
}

static const char *described(const char *path)
{
    return json_string_value(test_json_at(test_json(test_read("run.csv.json")), path));
}

TEST(the_log_has_each_frames_values_and_names_their_source)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    struct client *game = rig_game("demo");
    game->shared->status.device.translator = GG_TRANSLATOR_DXVK;
    game->shared->status.device_sequence += 2;
    game->shared->status.display_source = GG_DISPLAY_PRESENT_WAIT;
    play(game, gpugauge_now_ns() - GG_SECOND, 9);
    rig_stop(monitor);

    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 9);
    const char *const columns[] = {"displayed_ms", "display_latency_ms", "animation_error_ms",
                                   "dropped"};
    const char *const cells[][4] = {
        {"18", "16", "-2", "0"}, {"", "", "", "1"}, {"22", "14", "2", "0"}, {"", "", "", "1"}};
    for (size_t row = 2; row < 8; row++) {
        for (size_t i = 0; i < GG_COUNT(columns); i++)
            CHECK_TEXT(table_text(log, row, columns[i]), cells[(row - 2) % 4][i]);
    }
    CHECK_TEXT(table_text(log, 8, "displayed_ms"), "");
    CHECK_TEXT(described("display_source"), "present wait");
    CHECK_TEXT(described("columns/dropped/source"), "present wait");
    CHECK_CONTAINS(described("columns/dropped/note"), "cannot see drops");
    CHECK_CONTAINS(described("columns/display_latency_ms/note"), "DXVK presents on a thread");
}

TEST(over_several_frames_the_times_are_means_of_the_shown_ones)
{
    rig_isolate();
    rig_monitor("--metrics displayed_ms,displayed_fps,display_latency_ms,abs_animation_error_ms,"
                "dropped_pct");
    struct client *game = rig_game("demo");
    const uint64_t start_ns = gpugauge_now_ns() - 70 * GG_SECOND;
    json_t *list;
    do {
        REQUIRE(game->frame < 7000);
        play(game, start_ns, 4);
        list = rig_list();
    } while (json_number_value(test_json_at(list, "games/0/metrics/dropped_pct/window_s")) < 0.5);
    json_t *metrics = test_json_at(list, "games/0/metrics");
    CHECK_NEAR(trace_number(metrics, "displayed_ms/value"), 20, 0.7);
    CHECK_NEAR(trace_number(metrics, "displayed_fps/value"), 50, 2);
    CHECK_NEAR(trace_number(metrics, "display_latency_ms/value"), 15, 0.4);
    CHECK_NEAR(trace_number(metrics, "abs_animation_error_ms/value"), 2, 1e-6);
    CHECK_NEAR(trace_number(metrics, "dropped_pct/value"), 50, 1e-6);
}

TEST(without_a_source_the_cells_are_empty_and_the_description_says_why)
{
    rig_isolate();
    struct process *monitor = rig_monitor("--log run.csv");
    rig_draw(rig_game("demo"), 5);
    rig_stop(monitor);
    CHECK_TEXT(table_text(table_read("run.csv"), 3, "dropped"), "");
    CHECK(!described("display_source"));
    CHECK_CONTAINS(described("columns/displayed_ms/reason"), "no present timing in this driver");
}
