/* The rules that name a stutter's cause, on a 116 ms frame of a game that usually takes 16. */
#include "monitor/causes/rules.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>

#define END_NS (10 * GG_SECOND)

static struct gg_own_thread *add_own(struct gg_stutter_facts *facts, const char *name,
                                     enum gg_task_wait wait)
{
    struct gg_own_thread *thread = &facts->own[facts->own_count++];
    snprintf(thread->name, sizeof thread->name, "%s", name);
    thread->used[GG_RAN_MS] = thread->usual[GG_RAN_MS] = 4;
    thread->seen[wait] = wait == GG_TASK_RUNS ? 0 : 10;
    return thread;
}

static struct gg_other_thread *add_other(struct gg_stutter_facts *facts, const char *name,
                                         double busy_ms)
{
    struct gg_other_thread *thread = &facts->others[facts->other_count++];
    snprintf(thread->name, sizeof thread->name, "%s", name);
    thread->activity.busy_ms = busy_ms;
    return thread;
}

/* Its only thread, "game", does its usual work and spends the rest in this kind of wait. */
static struct gg_stutter_facts *stall(enum gg_task_wait wait)
{
    struct gg_stutter_facts *facts = test_allocate(sizeof *facts);
    *facts = (struct gg_stutter_facts){.end_ns = END_NS,
                                       .frame_ms = 116,
                                       .usual_ms = 16,
                                       .gpu = {.known = true, .ms = 5, .usual_ms = 5},
                                       .sleepers_watched = true,
                                       .threads_measured = true};
    add_own(facts, "game", wait);
    return facts;
}

static struct gg_call_total pipelines(double ms, double ended_before_ms)
{
    return (struct gg_call_total){
        .ms = ms, .ended_before_ms = ended_before_ms, .count = 3, .longest_kind = GG_CALL_PIPELINE};
}

static const char *verdict(const struct gg_stutter_facts *facts)
{
    const struct gg_stutter stutter = gg_explain_stutter(facts);
    return test_format("%s: %s", gg_cause_name(stutter.cause), stutter.evidence);
}

TEST(a_spin_a_sleep_and_a_compile_are_told_apart)
{
    CHECK_TEXT(verdict(stall(GG_TASK_SLEEPS)), "blocked: game slept for 112 ms");
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->own[0].used[GG_RAN_MS] = 110;
    CHECK_TEXT(verdict(facts), "cpu: game ran for 110 ms (usually 4)");
    facts->own[0].calls[GG_COMPILING] = pipelines(49, 1);
    CHECK_TEXT(verdict(facts),
               "cpu: game ran for 110 ms (usually 4) (also: 3 pipelines took 49 ms on game)");
    facts->own[0].calls[GG_COMPILING] = pipelines(51, 1);
    CHECK_TEXT(verdict(facts), "compile: 3 pipelines took 51 ms on game");
}

TEST(a_stopped_game_is_not_blamed_for_the_call_that_it_was_in)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_IS_STOPPED);
    facts->present_ms = 110;
    CHECK_TEXT(verdict(facts), "blocked: game was stopped for 112 ms");
}

TEST(three_thirds_are_unknown)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_SLEEPS);
    facts->own[0].used[GG_RAN_MS] = 24;
    facts->own[0].used[GG_RUNQUEUE_MS] = 40;
    CHECK_TEXT(verdict(facts), "unknown: nothing explains half of the 100 ms lost");
}

TEST(a_wait_for_a_cpu_belongs_to_extra_work_if_there_is_some)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->own[0].used[GG_RUNQUEUE_MS] = 105;
    facts->own[0].calls[GG_COMPILING] = pipelines(106, 1);
    CHECK_CONTAINS(verdict(facts), "preempted: game waited 105 ms for a CPU");
    facts = stall(GG_TASK_RUNS);
    facts->own[0].used[GG_RAN_MS] = 44;
    facts->own[0].used[GG_RUNQUEUE_MS] = 65;
    CHECK_TEXT(verdict(facts), "cpu: game ran for 44 ms (usually 4) and waited 65 ms for a CPU");
}

TEST(the_gpu_outranks_a_spin_or_a_present_that_waits_for_it)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->gpu =
        (struct gg_gpu_work){true, false, 105, 5, END_NS - 106 * GG_MILLISECOND, END_NS, 1};
    facts->own[0].used[GG_RAN_MS] = 112;
    facts->present_ms = 108;
    CHECK_TEXT(verdict(facts), "gpu: 105 ms of GPU work (usually 5) submitted 1 frame earlier");
    CHECK_EQUAL(gg_explain_stutter(facts).gpu_end_ns, END_NS);
}

TEST(gpu_work_that_ended_long_before_the_frame_is_no_cause)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_SLEEPS);
    facts->gpu = (struct gg_gpu_work){true, false, 60, 5, 0, END_NS - 55 * GG_MILLISECOND, 0};
    CHECK_CONTAINS(verdict(facts), "blocked: ");
}

TEST(a_span_that_only_covers_the_swap_is_judged_by_what_the_swap_waited_for)
{
    static const struct {
        enum gg_task_wait wait;
        const char *cause;
    } cases[] = {{GG_TASK_WAITS_FOR_LOCK, "gpu: "},
                 {GG_TASK_SLEEPS, "present: "},
                 {GG_TASK_RUNS, "unknown: "},
                 {GG_TASK_IS_BLOCKED, "unknown: "}};
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct gg_stutter_facts *facts = stall(cases[i].wait);
        facts->gpu = (struct gg_gpu_work){false, true, 105, 5, 0, END_NS, 1};
        facts->present_ms = 108;
        CHECK_CONTAINS(verdict(facts), cases[i].cause);
    }
}

TEST(an_unseen_wait_is_not_blamed_where_the_gpu_is_not_timed)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    CHECK_TEXT(verdict(facts), "blocked: game slept or waited for 112 ms");
    facts->gpu.known = false;
    CHECK_CONTAINS(verdict(facts), "unknown: ");
    facts->own[0].calls[GG_WAITING_FOR_GPU] = (struct gg_call_total){.ms = 108, .usual_ms = 10};
    CHECK_TEXT(verdict(facts), "gpu: game waited 98 ms longer than usual for the GPU");
}

TEST(a_missed_refresh_is_blamed_on_the_work_that_missed_it)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->frame_ms = 32.5;
    facts->own[0].usual[GG_RAN_MS] = 12;
    facts->usual_present_ms = 4;
    facts->own[0].used[GG_RAN_MS] = 17;
    facts->present_ms = 15.5;
    CHECK_TEXT(verdict(facts), "cpu: game ran for 17 ms (usually 12)");
    facts->own[0].used[GG_RAN_MS] = 12;
    facts->present_ms = 20.5;
    CHECK_TEXT(verdict(facts), "present: acquire and present took 21 ms (usually 4)");
}

TEST(faults_and_reads_explain_only_the_time_that_they_can_have_taken)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_DISK);
    double *used = facts->own[0].used;
    CHECK_TEXT(verdict(facts), "blocked: game waited in the kernel for 112 ms");
    used[GG_READ_MIB] = 38;
    CHECK_TEXT(verdict(facts), "disk: reading 38 MiB took 112 ms on game");
    used[GG_MAJOR_FAULTS] = 1204;
    CHECK_TEXT(verdict(facts), "paging: 1204 major faults and 38 MiB read took 112 ms on game");
    facts->own[0].seen[GG_TASK_SLEEPS] = 90;
    CHECK_CONTAINS(verdict(facts), "blocked: game slept");

    facts = stall(GG_TASK_RUNS);
    used = facts->own[0].used;
    used[GG_RAN_MS] = 110;
    used[GG_KERNEL_MS] = 100;
    used[GG_MINOR_FAULTS] = 100;
    CHECK_CONTAINS(verdict(facts), "cpu: ");
    used[GG_MINOR_FAULTS] = 50000;
    CHECK_TEXT(verdict(facts), "paging: 50000 minor faults took 106 ms on game");
}

TEST(a_hidden_count_of_bytes_leaves_the_other_rules_working)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_DISK);
    facts->own[0].used[GG_READ_MIB] = NAN;
    CHECK_CONTAINS(verdict(facts), "blocked: ");
    facts->own[0].used[GG_MAJOR_FAULTS] = 20;
    CHECK_CONTAINS(verdict(facts), "paging: 20 major faults");
}

TEST(under_dxvk_the_search_goes_up_through_the_threads_that_wait)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_own_thread *commands = add_own(facts, "dxvk-cs", GG_TASK_WAITS_FOR_LOCK);
    struct gg_own_thread *first = add_own(facts, "Game.exe", GG_TASK_SLEEPS);
    CHECK_TEXT(verdict(facts), "blocked: Game.exe slept for 112 ms");
    first->used[GG_RAN_MS] = 114;
    CHECK_CONTAINS(verdict(facts), "cpu: Game.exe");
    commands->used[GG_RAN_MS] = 108;
    commands->calls[GG_COMPILING] = pipelines(104, 2);
    CHECK_TEXT(verdict(facts), "compile: 3 pipelines took 104 ms on dxvk-cs");
    /* A presenting thread that sleeps is not waiting for any other. */
    facts->own[0].seen[GG_TASK_SLEEPS] = 100;
    CHECK_CONTAINS(verdict(facts), "blocked: game slept");
}

TEST(a_compile_on_another_thread_is_coincident_unless_it_works_on_each_frame)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_other_thread *worker = add_other(facts, "worker", 108);
    worker->calls[GG_COMPILING] = pipelines(108, 3);
    CHECK_CONTAINS(verdict(facts), "blocked: ");
    worker->activity.usual_share = 0.3;
    CHECK_CONTAINS(verdict(facts), "blocked: ");
    worker->activity.runs_per_frame = 1;
    CHECK_TEXT(verdict(facts), "compile: 3 pipelines took 108 ms on worker while game waited");
    worker->calls[GG_COMPILING] = pipelines(80, 30);
    CHECK_TEXT(verdict(facts), "blocked: game waited on a lock or another thread for 112 ms "
                               "(coincident: 3 pipelines took 80 ms on worker)");
    worker->calls[GG_COMPILING] = pipelines(108, 3);
    worker->activity.in_background = true;
    CHECK_CONTAINS(verdict(facts), "blocked: ");
    worker->activity.in_background = false;
    facts->own[0].seen[GG_TASK_SLEEPS] = 100;
    CHECK_CONTAINS(verdict(facts), "blocked: ");
}

TEST(another_busy_thread_is_blamed_only_if_it_fills_the_wait)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_other_thread *worker = add_other(facts, "physics", 108);
    CHECK_TEXT(verdict(facts), "cpu: physics was busy for 108 ms while game waited");
    worker->activity.busy_ms = 70;
    CHECK_CONTAINS(verdict(facts), "blocked: ");
    worker->activity.busy_ms = 150;
    CHECK_CONTAINS(verdict(facts), "blocked: ");
    worker->activity.busy_ms = 116;
    worker->activity.usual_share = 1;
    worker->activity.runs_freely = true;
    CHECK_TEXT(verdict(facts), "unknown: game waited 112 ms and perhaps for physics");
}

TEST(a_thread_that_is_always_busy_or_goes_on_is_not_blamed)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_thread_activity *streamer = &add_other(facts, "streamer", 110)->activity;
    streamer->usual_share = 0.95;
    CHECK_CONTAINS(verdict(facts), "unknown: ");
    streamer->usual_share = 0;
    streamer->runnable = true;
    CHECK_CONTAINS(verdict(facts), "unknown: ");
}

TEST(a_usually_idle_thread_is_doubted_if_another_woke_in_the_wait)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_other_thread *worker = add_other(facts, "job", 108);
    facts->sleepers_watched = false;
    CHECK_TEXT(verdict(facts), "unknown: game waited 112 ms and perhaps for job");
    facts->sleepers_watched = true;
    strcpy(facts->woken_sleeper, "saver");
    CHECK_TEXT(verdict(facts), "unknown: game waited 112 ms and perhaps for job or saver");
    worker->activity.usual_share = 0.3;
    worker->activity.runs_per_frame = 1;
    CHECK_CONTAINS(verdict(facts), "cpu: job");
    worker->activity.sat_out_frames = true;
    CHECK_CONTAINS(verdict(facts), "unknown: ");
}

TEST(two_threads_that_fill_the_wait_are_both_named)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    add_other(facts, "job", 108);
    add_other(facts, "physics", 106);
    CHECK_TEXT(verdict(facts), "cpu: job was busy for 108 ms (as was physics) while game waited");
}

TEST(an_always_busy_main_thread_is_blamed_only_if_it_sets_the_frame_rate)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_own_thread *first = add_own(facts, "main", GG_TASK_RUNS);
    first->usual[GG_RAN_MS] = 16;
    first->used[GG_RAN_MS] = 116;
    CHECK_TEXT(verdict(facts), "cpu: main ran for 116 ms (usually 16)");
    struct gg_stutter_facts limited[] = {*facts, *facts, *facts};
    limited[0].has_frame_cap = true;
    limited[1].gpu.ms = limited[1].gpu.usual_ms = 16;
    limited[2].usual_present_ms = 12;
    for (size_t i = 0; i < GG_COUNT(limited); i++) {
        CHECK_TEXT(verdict(&limited[i]),
                   "unknown: game waited 112 ms and perhaps for main (which is always busy)");
        limited[i].own[1].usual[GG_RAN_MS] = 14;
        CHECK_CONTAINS(verdict(&limited[i]), "cpu: main");
        limited[i].own[1].runs_freely = true;
        CHECK_CONTAINS(verdict(&limited[i]), "unknown: ");
    }
}

TEST(a_worker_without_a_cpu_is_preempted)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    add_other(facts, "worker", 108)->activity.runqueue_ms = 105;
    CHECK_TEXT(verdict(facts), "preempted: worker had no CPU for 105 ms while game waited");
}

TEST(a_main_thread_that_keeps_its_own_time_feeds_nothing)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_WAITS_FOR_LOCK);
    struct gg_own_thread *first = add_own(facts, "main", GG_TASK_SLEEPS);
    first->usual[GG_RAN_MS] = 10;
    first->used[GG_RAN_MS] = 72;
    CHECK_CONTAINS(verdict(facts), "blocked: game waited");
    first->usual[GG_RAN_MS] = 0.02;
    first->used[GG_RAN_MS] = 0.3;
    add_other(facts, "worker", 108);
    CHECK_CONTAINS(verdict(facts), "cpu: worker");
}

TEST(a_few_faults_in_a_short_spin_are_no_paging)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->frame_ms = 36;
    facts->own[0].used[GG_RAN_MS] = 36;
    facts->own[0].used[GG_KERNEL_MS] = 10;
    facts->own[0].used[GG_MINOR_FAULTS] = 400;
    CHECK_CONTAINS(verdict(facts), "cpu: ");
}

TEST(faults_that_may_be_a_long_neighbours_leave_the_cause_unknown)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    struct gg_own_thread *game = &facts->own[0];
    game->used[GG_RAN_MS] = 110;
    game->used[GG_KERNEL_MS] = game->most[GG_KERNEL_MS] = 100;
    game->used[GG_MINOR_FAULTS] = game->most[GG_MINOR_FAULTS] = 50000;
    struct gg_frame frame = {.frame_ms = 116, .stutter = gg_explain_stutter(facts)};
    gg_consider_neighbour(&frame, 17);
    CHECK_EQUAL(frame.stutter.cause, GG_CAUSE_PAGING);
    gg_consider_neighbour(&frame, 40);
    CHECK_EQUAL(frame.stutter.cause, GG_CAUSE_UNKNOWN);
    game->least[GG_KERNEL_MS] = 80;
    game->least[GG_MINOR_FAULTS] = 40000;
    frame.stutter = gg_explain_stutter(facts);
    gg_consider_neighbour(&frame, 40);
    CHECK_EQUAL(frame.stutter.cause, GG_CAUSE_PAGING);
}

TEST(time_that_a_running_thread_lost_is_not_a_wait)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->own[0].seen[GG_TASK_RUNS] = 20;
    CHECK_CONTAINS(verdict(facts), "unknown: ");
}

TEST(the_wait_for_vsync_is_left_out_of_a_sleep)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_SLEEPS);
    facts->present_ms = facts->usual_present_ms = 12;
    CHECK_TEXT(verdict(facts), "blocked: game slept for 100 ms");
}

TEST(unmeasured_threads_are_not_taken_for_idle)
{
    struct gg_stutter_facts *facts = stall(GG_TASK_RUNS);
    facts->threads_measured = false;
    CHECK_CONTAINS(verdict(facts), "unknown: ");
    CHECK_CONTAINS(verdict(facts), "not measured");
}
