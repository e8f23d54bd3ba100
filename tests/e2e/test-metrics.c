/* `gpugauge metrics`, and the examples. */
#include "tests/support/process.h"

TEST(check_passes_the_example_and_fails_a_mistake)
{
    struct process *sound =
        process_run("gpugauge metrics check '%s'", test_source_path("examples/my-metrics.ini"));
    CHECK_EXIT(sound, 0);
    CHECK_CONTAINS(sound->out, "No problems");

    test_write("bad.ini", "[metric a]\nformula = frame.cuont\nformula = (\n");
    struct process *bad = process_run("gpugauge metrics check bad.ini");
    CHECK_EXIT(bad, 1);
    CHECK_CONTAINS(bad->err,
                   "bad.ini:2: unknown counter 'frame.cuont'; did you mean 'frame.count'");
    CHECK_CONTAINS(bad->err, "bad.ini:3: expected");
}

TEST(check_finds_problems_in_the_users_folder_named_or_not)
{
    test_write("config/gpugauge/metrics/bad.ini", "[metric a]\nformula = a\n");
    const char *const operands[] = {"", "config/gpugauge/metrics/bad.ini"};
    for (size_t i = 0; i < GG_COUNT(operands); i++) {
        struct process *check = process_run("gpugauge metrics check %s", operands[i]);
        CHECK_EXIT(check, 1);
        CHECK_CONTAINS(check->err, "bad.ini:2: the metrics form a cycle");
    }
}

TEST(list_shows_what_this_gpu_offers)
{
    test_write("config/gpugauge/metrics/mine.ini", "[metric answer]\nformula = 42\n");
    test_write("empty/sys/nothing", "");
    struct process *offered = process_run("gpugauge metrics list --root empty");
    CHECK_EXIT(offered, 0);
    CHECK_CONTAINS(offered->out, "\nanswer ");
    CHECK(!strstr(offered->out, "gpu_temp_c"));

    json_t *all = test_json(process_run("gpugauge metrics list --root empty --all --json")->out);
    CHECK(json_is_false(test_json_at(all, "metrics/gpu_temp_c/available")));
    CHECK(json_is_string(test_json_at(all, "metrics/gpu_temp_c/reason")));
    CHECK(json_array_size(test_json_at(all, "sets/default/metrics")) > 0);

    struct process *typo = process_run("gpugauge metrics list --set sensros");
    CHECK_EXIT(typo, 1);
    CHECK_CONTAINS(typo->err, "did you mean 'sensors'");
}

TEST(counters_are_listed_with_their_kind)
{
    CHECK_EXIT(process_run("gpugauge metrics counters | grep '^frame.count  *amount'"), 0);
}

TEST(the_examples_run)
{
    struct process *load = process_run("'%s'", test_build_path("examples/frame-load"));
    CHECK_EXIT(load, 0);
    CHECK_CONTAINS(load->out, "\nframe 10: ");

    test_write("empty/sys/nothing", "");
    struct process *list = process_run("'%s' empty", test_build_path("examples/list-gpus"));
    CHECK_EXIT(list, 0);
    CHECK_TEXT(list->out, "GPUs: 0\n");
}
