#include "tests/support/stalls.h"

#include "tests/support/process.h"
#include "tests/support/table.h"

#include <sched.h>

/* Looser than the benchmark's aims, because a test has only 30 to 50 stalls. */
enum {
    MIN_SCORED_PERCENT = 75,
    MIN_RIGHT_PERCENT = 85,
    MAX_WRONG = 1,
};

struct tally {
    size_t planted, scored, right, wrong;
};

/* Counts the stalls that have `text` in a column, or with NULL all. */
static struct tally count(const struct table *stalls, const char *column, const char *text)
{
    struct tally tally = {0};
    for (size_t row = 0; row < stalls->rows; row++) {
        if (column && strcmp(table_text(stalls, row, column), text) != 0)
            continue;
        const char *verdict = table_text(stalls, row, "verdict");
        const bool right = strcmp(verdict, "right") == 0;
        const bool wrong = strcmp(verdict, "wrong") == 0 || strcmp(verdict, "thread") == 0;
        tally.planted += strcmp(verdict, "no-disk") != 0;
        tally.scored += right || wrong || strcmp(verdict, "unknown") == 0;
        tally.right += right;
        tally.wrong += wrong;
    }
    return tally;
}

static const struct process *play_and_score(const char *game, const char *decoys)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) < 2)
        test_skip("a decoy needs a second CPU");
    const struct process *run = process_run("'%s' gpugauge run --log log.csv -- %s --decoys %s",
                                            test_build_path("tests/stage/stage"), game, decoys);
    /* The game's last line counts, because Wine sometimes dies as it exits. */
    if (!strstr(run->out, " frames of "))
        test_abort(__FILE__, __LINE__, "the game failed: %s", run->err);
    const struct process *score = process_run(
        "awk -f '%s' truth.csv log.csv", test_source_path("tests/games/truth/stalls/score.awk"));
    REQUIRE(CHECK_EXIT(score, 0));
    return score;
}

void stalls_check_doubt(const char *game, const char *decoys, const char *suspect)
{
    const struct process *score = play_and_score(game, decoys);
    const struct table *stalls = table_parse(score->out);
    const struct tally all = count(stalls, NULL, NULL);
    size_t doubted = 0;
    for (size_t row = 0; row < stalls->rows; row++)
        doubted += strcmp(table_text(stalls, row, "cause"), "unknown") == 0 &&
                   strstr(table_text(stalls, row, "evidence"), suspect);
    CHECK_THAT(all.wrong <= MAX_WRONG && 2 * doubted > all.planted,
               "\n%sof %zu stalls %zu doubted and %zu wrong", score->out, all.planted, doubted,
               all.wrong);
}

void stalls_check_causes(const char *game, const char *decoys)
{
    const struct process *score = play_and_score(game, decoys);
    const struct table *stalls = table_parse(score->out);
    const struct tally all = count(stalls, NULL, NULL);
    REQUIRE(all.planted > 0);
    if (all.planted < stalls->rows)
        test_skip_check("stalls that read a disk: the temporary folder's files cannot be evicted");

    const char *failures = "";
    for (size_t row = 0; row < stalls->rows; row++) {
        const char *name = table_text(stalls, row, "plant");
        const char *cause_name = table_text(stalls, row, "planted_cause");
        const struct tally plant = count(stalls, "plant", name);
        const struct tally cause = count(stalls, "planted_cause", cause_name);
        const bool missed = (plant.scored > 1 && !plant.right) || (cause.planted && !cause.right);
        if (missed && !strstr(failures, test_format(" %s,", name)))
            failures = test_format("%s %s,", failures, name);
    }
    const bool holds = !*failures && 100 * all.scored >= MIN_SCORED_PERCENT * all.planted &&
                       100 * all.right >= MIN_RIGHT_PERCENT * all.scored && all.wrong <= MAX_WRONG;
    CHECK_THAT(holds, "\n%snever right:%s and of %zu stalls %zu scored, %zu right and %zu wrong",
               score->out, *failures ? failures : " none,", all.planted, all.scored, all.right,
               all.wrong);
}
