/* Checks markers from a program's calls through to what the monitor's modules receive. */
#include "tests/support/display.h"
#include "tests/support/markers.h"
#include "tests/support/rig.h"

#include <unistd.h>

static struct spied play(const char *scene)
{
    const struct spied spied = spy_on(test_format("-- itt-client %s", scene));
    CHECK_EXIT(spied.run, 0);
    return spied;
}

TEST(every_kind_arrives_even_through_handles_older_than_the_collector)
{
    spy_check_all_kinds("itt-client");
}

TEST(a_32_bit_program_sends_the_same)
{
    if (access(test_build_path("lib/gpugauge/32/libgpugauge-itt.so"), R_OK) < 0)
        test_skip("there is no 32-bit build");
    CHECK_EXIT(
        process_run("root='%s'; cc -m32 -D_GNU_SOURCE -pthread -I\"$root\" -I\"$root/include\" "
                    "\"$root\"/tests/games/itt-client.c \"$root\"/tests/games/itt/stub.c -ldl",
                    test_source_path(".")),
        0);
    spy_check_all_kinds("./a.out");
}

TEST(the_slow_task_lies_in_the_slow_frame_and_each_present_is_one_row)
{
    display_start();
    const struct spied spied = spy_on("-- itt-game --frames 20 --slow 12:300 --loading 5");
    CHECK_EXIT(spied.run, 0);
    CHECK_EQUAL(table_read("run.csv")->rows, 20);
    CHECK(table_number(table_read("run.csv"), 1, "gpu_busy_ms") > 0);
    CHECK_EQUAL(spied_count(spied, "frame", "game"), 25);
    CHECK_EQUAL(spied_count(spied, "task", "physics"), 60);
    CHECK_EQUAL(spied_number(spied, "counter", "entities", "value"), 1019);

    const size_t slow = spied_find(spied, "task", "load texture");
    CHECK(spied_within(spied, slow, spied_find(spied, "row", "12")));
    CHECK(table_number(spied.markers, slow, "end_ns") >=
          table_number(spied.markers, slow, "begin_ns") + 300e6);
    CHECK_EQUAL(table_number(spied.markers, slow, "thread"),
                spied_number(spied, "thread", "worker 1", "thread"));

    CHECK_TEXT(spied_text(spied, "task", "optimize", "program"), "shader-compiler");
    CHECK_THAT(!strstr(spied.run->err, "compiler") &&
                   !strstr(spied.run->err, "has no GPU counters"),
               "it said: %s", spied.run->err);
    CHECK_TEXT(process_run("ls run*")->out, "run.csv\nrun.csv.json\n");
}

TEST(a_program_with_vulkan_that_never_presents_gets_its_rows_while_it_runs)
{
    test_write("solver.c",
               "#include <gpugauge-markers.h>\n#include <unistd.h>\n"
               "int main(void) { dlopen(\"libvulkan.so.1\", RTLD_NOW);\n"
               "while (access(\"stop\", F_OK)) { gpugauge_mark_frame(); usleep(9999); } }\n");
    CHECK_EXIT(process_run("cc -I'%s' solver.c -ldl", test_source_path("include")), 0);
    struct process *run = process_start("gpugauge run --log run.csv -- ./a.out");
    wait_for_text("run.csv", "\n5,");
    test_write("stop", "");
    CHECK_EXIT(process_wait(run), 0);
    const struct table *log = table_read("run.csv");
    CHECK_EQUAL(table_number(log, log->rows - 1, "frame"), log->rows - 1);
    CHECK(table_number(log, 1, "frame_ms") > 9);
}

TEST(a_static_program_loads_no_second_libc)
{
    if (process_run("cc -static -I'%s' '%s'", test_source_path("include"),
                    test_source_path("examples/markers.c"))
            ->status != 0)
        test_skip("there is no static libc");
    const struct spied spied = spy_on("-- ./a.out");
    CHECK_EXIT(spied.run, 0);
    CHECK_EQUAL(spied.markers->rows, 0);
}

TEST(a_crash_leaves_the_tasks_that_were_open)
{
    display_start();
    const struct spied spied = spy_on("-- itt-game --slow 5:50 --crash");
    CHECK_EXIT(spied.run, 134);
    CHECK_EQUAL(spied_number(spied, "task", "load texture", "unfinished"), 1);
    CHECK_EQUAL(spied_number(spied, "task", "update", "unfinished"), 1);
    CHECK_EQUAL(spied_number(spied, "task", "draw", "unfinished"), 0);
    CHECK_EQUAL(table_read("run.csv")->rows, 5);
}

TEST(unpaired_markers_are_counted_and_spoil_no_others)
{
    const struct spied spied = play("unpaired");
    CHECK_CONTAINS(spied.run->err, "began and never ended: 202, such as 'left by its thread'\n");
    CHECK_CONTAINS(spied.run->err, "ended without having begun: 3\n");
    CHECK_CONTAINS(spied.run->err, "impossible time or value: 2\n");
    CHECK_EQUAL(spied_number(spied, "span", "(unnamed)", "unfinished"), 1);
    CHECK_EQUAL(spied_count(spied, "task", "sound"), 200);
    CHECK_EQUAL(spied_number(spied, "task", "sound", "unfinished"), 0);
    CHECK_EQUAL(table_read("run.csv")->rows, 1);
}

TEST(spans_that_never_end_give_way_to_newer_ones)
{
    const struct spied spied = play("leaked-spans");
    CHECK_CONTAINS(spied.run->err, "never ended: 9999, such as 'request'\n");
    CHECK(!strstr(spied.run->err, "without having begun"));
    CHECK_EQUAL(table_read("run.csv")->rows, 1);
}

TEST(names_are_cut_between_characters_and_their_limit_is_said)
{
    const struct spied spied = play("names");
    char *cut = test_allocate(128);
    for (size_t i = 0; i < 63; i++)
        memcpy(cut + 2 * i, "\xc3\xa9", 3);
    const char *expected[] = {cut, "two?lines", "(unnamed)", "name 30000", "(too many names)"};
    for (size_t i = 0; i < GG_COUNT(expected); i++)
        CHECK_THAT(spied_count(spied, "task", expected[i]) == 1, "no task '%s'", expected[i]);
    CHECK_CONTAINS(spied.run->err, "more than 32766 names");
}

TEST(threads_may_race_to_load_us_and_to_make_the_same_names)
{
    const struct spied spied = play("race");
    CHECK_EQUAL(spied_count(spied, "task", NULL), 8 * 500);
    for (int i = 0; i < 500; i += 7)
        CHECK_EQUAL(spied_count(spied, "task", test_format("job %d", i)), 8);
    for (int i = 0; i < 8; i++)
        CHECK_EQUAL(spied_count(spied, "thread", test_format("racer %d", i)), 1);
}

TEST(lanes_are_reused_and_threads_past_the_limit_are_counted)
{
    const struct spied spied = play("many-threads");
    CHECK_EQUAL(spied_count(spied, "task", "once"), 300 + GG_LANE_COUNT);
    CHECK_CONTAINS(spied.run->err, "dropped for want of room: 12 of");
}

TEST(a_flood_is_dropped_and_counted_and_costs_no_frame)
{
    struct process *run = spy_start("-- itt-client flood");
    wait_for_text(run->out_path, "attached");
    process_freeze(run);
    test_write("monitor-stopped", "");
    wait_for_text(run->out_path, "flooded");
    process_signal(run, SIGCONT);
    const struct spied spied = spy_wait(run);
    CHECK_EXIT(run, 0);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 100);
    CHECK_EQUAL(table_number(log, 99, "frame"), 99);
    const size_t sent = 2 + 100 * 5001, came = spied.markers->rows - log->rows;
    CHECK(came < sent);
    CHECK_CONTAINS(spied.run->err, test_format("room: %zu of %zu;", sent - came, sent));
}

TEST(of_two_domains_with_frames_the_first_makes_the_rows)
{
    const struct spied spied = play("two-rhythms");
    CHECK_EQUAL(spied_count(spied, "frame", "audio"), 20);
    CHECK_EQUAL(table_read("run.csv")->rows, 10);
    CHECK_EQUAL(spied_number(spied, "row", "9", "end_ns"),
                spied_number(spied, "frame", "client", "end_ns"));
}

TEST(a_forked_child_records_nothing_and_spoils_nothing)
{
    const struct spied spied = play("fork");
    CHECK_EQUAL(spied_count(spied, "task", NULL), 2);
    CHECK(spied_within(spied, spied_find(spied, "task", "after"),
                       spied_find(spied, "task", "parent")));
    CHECK_EQUAL(spied_count(spied, "row", NULL), 1);
}

TEST(recording_makes_no_system_call)
{
    const struct spied spied = spy_on("-- itt-client sealed");
    if (spied.run->status == 77)
        test_skip("the kernel has no seccomp filters");
    CHECK_EXIT(spied.run, 0);
    CHECK_EQUAL(spied_count(spied, "task", "sealed"), 1000);
    CHECK_EQUAL(spied_count(spied, "span", NULL), 1000);
    CHECK_EQUAL(spied_count(spied, "instant", "sealed instant"), 1000);
    CHECK_EQUAL(spied_number(spied, "counter", "count", "value"), 1000);
}

TEST(another_collector_stays_and_our_own_header_still_works)
{
    test_setenv("INTEL_LIBITTNOTIFY64", "/opt/other/collector.so");
    const struct spied spied =
        spy_on("-- sh -c 'echo $INTEL_LIBITTNOTIFY64; exec itt-client all-kinds'");
    CHECK_TEXT(spied.run->out, "/opt/other/collector.so\n");
    CHECK_CONTAINS(spied.run->err, "another collector, /opt/other/collector.so, which stays");
    CHECK_EQUAL(spied_count(spied, "task", NULL), 1);
    CHECK_EQUAL(spied_count(spied, "task", "own"), 1);
}

TEST(markers_can_be_switched_off_in_three_ways)
{
    CHECK_TEXT(spy_on("--no-markers -- sh -c 'echo $INTEL_LIBITTNOTIFY64'").run->out, "\n");
    CHECK_EQUAL(spy_on("-- env GPUGAUGE_DISABLE=1 itt-client all-kinds").markers->rows, 0);
    CHECK(spy_on("-- env GPUGAUGE_DISABLE= itt-client all-kinds").markers->rows > 0);
    test_write("config/gpugauge/profiles/itt-client.ini", "[markers]\ncollect = no\n");
    CHECK_EQUAL(play("all-kinds").markers->rows, 0);
}

TEST(a_monitor_finds_a_program_that_it_did_not_start_and_none_is_needed)
{
    rig_isolate();
    const char *start = test_format("set -a; eval \"$(gpugauge monitor --environment)\"; '%s'",
                                    test_build_path("examples/markers"));
    const struct process *alone = process_run("%s", start);
    CHECK_EXIT(alone, 0);
    CHECK_TEXT(alone->err, "");

    struct process *monitor = rig_monitor("--log run.csv");
    CHECK_TEXT(process_run("%s", start)->out, alone->out);
    rig_stop(monitor);
    const struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 100);
    CHECK(table_number(log, 60, "frame_ms") > 5);
    CHECK_TEXT(table_text(log, 60, "cpu_busy_ms"), "");
}

TEST(our_header_links_nothing_in_c_and_cpp_together)
{
    require_program("c++");
    test_write("step.c", "#include <gpugauge-markers.h>\n"
                         "void step(void) { gpugauge_mark_counter(\"n\", 1.5); }\n");
    test_write("main.cpp",
               "#include <gpugauge-markers.h>\n#include <cerrno>\nextern \"C\" void step();\n"
               "int main() { errno = 42; gpugauge_mark_thread(\"solver\");\n"
               "{ gpugauge_mark_scope task(\"scoped\"); step(); }\n"
               "gpugauge_mark_frame(); return errno != 42; }\n");
    const char *build = test_format("export CPATH='%s'; cc -O2 -c step.c $F && "
                                    "c++ -O2 main.cpp step.o $F && ./a.out",
                                    test_source_path("include"));
    CHECK_EXIT(process_run("%s", build), 0);
    const struct spied spied = spy_on("-- ./a.out");
    CHECK_EXIT(spied.run, 0);
    CHECK(spied_within(spied, spied_find(spied, "counter", "n"),
                       spied_find(spied, "task", "scoped")));
    CHECK_EQUAL(spied_count(spied, "thread", "solver"), 1);
    CHECK_EQUAL(spied_count(spied, "row", NULL), 1);

    CHECK_EXIT(process_run("F=-DGPUGAUGE_NO_MARKERS; %s", build), 0);
    CHECK_EQUAL(spy_on("-- ./a.out").markers->rows, 0);
}
