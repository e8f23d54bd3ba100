/* tests/run, on shell scripts that pose as test programs. */
#include "tests/support/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void write_program(const char *name, const char *untimed, const char *timed)
{
    test_write(name, test_format("#!/bin/sh\nif [ $1 = --untimed ]; then\n%s\nelse\n%s\nfi\n",
                                 untimed, timed));
    REQUIRE(CHECK_EXIT(process_run("chmod +x %s", name), 0));
}

static struct process *start_runner(const char *variables, const char *programs)
{
    return process_start("ulimit -c 0; mkdir -p tmp; exec env -u ALLOWED_SKIPS -u KEEP_SCRATCH "
                         "TMPDIR=$PWD/tmp JOBS=2 %s '%s' %s",
                         variables, test_source_path("tests/run"), programs);
}

static const char *check_run(const char *variables, const char *programs, int status,
                             const char *sum)
{
    struct process *run = process_wait(start_runner(variables, programs));
    CHECK_EXIT(run, status);
    /* Only the last line, so that a failure here prints nothing that reads as a result. */
    CHECK_TEXT(process_run("tail -n 1 %s", run->out_path)->out, test_format("%s\n", sum));
    return run->out;
}

TEST(results_are_added_up_and_a_run_without_a_pass_fails)
{
    write_program("good", "echo '  pass a'; echo '  skip b: why'", "echo '  pass c'");
    write_program("bad", "echo '  FAIL d'; echo '  FAIL e'; exit 1", ":");
    write_program("empty", ":", ":");
    check_run("", "./good ./empty", 0, "2 passed, 0 failed, 1 skipped");
    check_run("", "./good ./bad", 1, "2 passed, 2 failed, 1 skipped");
    check_run("", "./empty", 1, "0 passed, 0 failed, 0 skipped");
    check_run("", "./good ./absent", 1, "2 passed, 2 failed, 1 skipped");
}

TEST(a_skip_fails_unless_a_chosen_group_lists_it)
{
    write_program("no-data", "echo '  pass a'; echo '  skip b: ../shared/data is absent'", ":");
    write_program("no-xvfb", "echo '  skip c: Xvfb is not installed'", ":");
    write_program("no-wine", "echo '  skip real_wine_runs: wine is not installed'", ":");
    const char *host = "ALLOWED_SKIPS='always host'";
    check_run(host, "./no-data ./no-wine", 0, "1 passed, 0 failed, 2 skipped");
    CHECK(strstr(check_run(host, "./no-data ./no-xvfb", 1, "1 passed, 1 failed, 1 skipped"),
                 "does not allow this skip: c: Xvfb is not installed"));
    check_run("ALLOWED_SKIPS='always debian-13'", "./no-data ./no-wine", 1,
              "1 passed, 1 failed, 1 skipped");
}

TEST(a_crash_fails_and_leaves_no_scratch_folder)
{
    write_program("crash", "mktemp -d; echo '  pass a'; printf 'half a line'; kill -ABRT $$", ":");
    CHECK(strstr(check_run("", "./crash", 1, "1 passed, 1 failed, 0 skipped"),
                 "crash ended with status 134"));
    CHECK_TEXT(process_run("ls -A tmp")->out, "");
}

TEST(programs_run_side_by_side_with_whole_output_and_timed_tests_run_alone)
{
    /* Each waits for the other to start. The timed tests hold the folder "busy" for a while. */
    const char *untimed = "echo \"  pass $0 1\"; touch $0.started\n"
                          "until [ -e one.started -a -e two.started ]; do sleep 0.01; done\n"
                          "echo \"  pass $0 2\"; touch $0.ended";
    const char *timed = "[ -e one.ended -a -e two.ended ] && mkdir busy && sleep 0.2 && "
                        "rmdir busy && echo '  pass timed'";
    write_program("one", untimed, timed);
    write_program("two", untimed, timed);
    const char *out = check_run("", "./one ./two", 0, "6 passed, 0 failed, 0 skipped");
    CHECK(strstr(out, "./one 1\n  pass ./one 2\n") && strstr(out, "./two 1\n  pass ./two 2\n"));
}

/* The daemon leaves its session, and holds a lock for as long as it lives. */
static void write_daemon_starter(const char *then)
{
    if (process_run("unshare --map-current-user --pid --fork --mount-proc true")->status)
        test_skip("this machine allows no PID namespaces");
    write_program("starter",
                  test_format("setsid flock lock sh -c 'echo locked >state; exec sleep 200' &\n"
                              "until [ -s state ]; do sleep 0.01; done\n%s",
                              then),
                  ":");
}

TEST(no_process_outlives_a_program_that_crashes)
{
    write_daemon_starter("echo '  pass a'; kill -KILL $$");
    check_run("", "./starter", 1, "1 passed, 1 failed, 0 skipped");
    CHECK_EXIT(process_run("flock --nonblock lock true"), 0);
}

TEST(no_process_outlives_an_interrupted_run)
{
    write_daemon_starter("echo waiting >ready; exec sleep 200");
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(terminal >= 0 && unlockpt(terminal) == 0);
    struct process *run = process_start_session("exec '%s' ./starter <%s",
                                                test_source_path("tests/run"), ptsname(terminal));
    wait_for_text("ready", "waiting");
    CHECK_EQUAL(write(terminal, "\003", 1), 1);
    CHECK_EXIT(process_wait(run), 128 + SIGINT);
    CHECK_EXIT(process_run("flock --wait 60 lock true"), 0);
    close(terminal);
}

TEST(orphans_are_reaped)
{
    write_program("parent",
                  "sh -c 'sleep 0.1 & echo $! >orphan'\n"
                  "while [ -e /proc/$(cat orphan) ]; do sleep 0.01; done; echo '  pass a'",
                  ":");
    check_run("", "./parent", 0, "1 passed, 0 failed, 0 skipped");
}
