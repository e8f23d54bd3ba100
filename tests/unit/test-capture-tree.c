/* How the monitor makes a capture's tree, times and notes of a game's nodes, valid or not. */
#include "common/base/macros.h"
#include "monitor/modules/capture/notes.h"
#include "monitor/modules/capture/tree.h"
#include "tests/support/test.h"

#include <stdlib.h>

static void release(void *json)
{
    json_decref(json);
}

static void release_nodes(void *nodes)
{
    gg_nodes_finish(nodes);
}

/* Makes nodes from a script: S is a submit, a-z a label, / a label's end, ( and ) a pass, D a draw,
 * W a draw of 100 ms, U a draw without a time, # a draw without a node, T a transfer, V a preview,
 * O our own work and I idle time. Work takes `ms`, and starts when the previous work ends. */
static struct gg_capture_node *parse(const char *script, uint64_t ms, uint32_t *count)
{
    struct gg_capture_node *nodes = test_allocate(strlen(script) * sizeof *nodes);
    struct gg_capture_node *node = nodes, *submit = NULL, *pass = NULL;
    uint64_t now_ns = GG_SECOND;
    for (uint32_t previews = 0; *script; script++) {
        const char *types = "S?/()?D?TVOI", *found = strchr(types, *script);
        const bool is_draw = strchr("DWU#", *script);
        *node = (struct gg_capture_node){.type = (uint8_t)(is_draw ? GG_NODE_DRAW
                                                           : found ? found - types
                                                                   : GG_NODE_LABEL),
                                         .name = {*script},
                                         .details = {*script == 'V' ? previews++ : 0},
                                         .submit_ns = (uint64_t)(node - nodes),
                                         .begin_ns = *script == 'U' ? 0 : now_ns};
        now_ns += (*script == 'W' ? 100 : strchr("DU#TOI", *script) ? ms : 0) * GG_MILLISECOND;
        submit = *script == 'S' ? node : submit;
        pass = *script == '(' ? node : *script == ')' ? NULL : pass;
        REQUIRE(submit != NULL);
        node->end_ns = submit->end_ns = now_ns;
        if (pass) {
            pass->end_ns = now_ns;
            pass->draw_count += is_draw;
            node->draw_count = pass->draw_count;
        }
        node += *script != '#';
    }
    *count = (uint32_t)(node - nodes);
    return nodes;
}

static struct gg_nodes *nodes_of(const char *script, uint64_t ms)
{
    uint32_t count;
    const struct gg_capture_node *sent = parse(script, ms, &count);
    struct gg_nodes *nodes = test_allocate(sizeof *nodes);
    *nodes = gg_nodes_copy(sent, count);
    return test_defer(release_nodes, nodes);
}

static json_t *tree_of(const struct gg_nodes *nodes)
{
    return test_defer(release, gg_capture_tree(nodes, NULL, &(bool){0}));
}

static json_t *build(const char *script)
{
    return tree_of(nodes_of(script, 1));
}

static double number_at(json_t *tree, const char *path)
{
    return test_json_number(test_json_at(tree, path));
}

static const char *outline(json_t *nodes)
{
    const char *text = "";
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const char first = *json_string_value(json_object_get(node, "name"));
        json_t *children = json_object_get(node, "children");
        text = test_format(children ? "%s%c[%s]" : "%s%c%s", text, first == '(' ? 'P' : first,
                           outline(children));
    }
    return text;
}

TEST(labels_need_not_pair_up_or_nest)
{
    CHECK_TEXT(outline(build("Sa(bD/D)/c/")), "q[a[P[b[D]D]]c]");
    CHECK_TEXT(outline(build("S//(D)")), "q[P[D]]");
    CHECK_TEXT(outline(build("Sab(D)/S(D)/S(D)")), "q[a[b[P[D]]]]q[a[P[D]]]q[P[D]]");
    CHECK_TEXT(outline(build("Sa(D/D)(D)")), "q[P[a[D]D]P[D]]");
    CHECK_TEXT(outline(build("Sa(D/)(D)")), "q[a[P[D]]P[D]]");
    CHECK_TEXT(outline(build("S(aD)(D)/")), "q[P[a[D]]a[P[D]]]");
}

/* DXVK begins a pass at its first draw, so inside that draw's label. */
TEST(a_draw_is_not_filed_under_the_label_before_it)
{
    CHECK_TEXT(outline(build("Sfs(D/hD/)/")), "q[f[P[s[D]h[D]]]]");
    CHECK_TEXT(outline(build("Sfs(#/h#/)/")), "q[f[P]]");
    CHECK_TEXT(outline(build("Sfs(##/)/")), "q[f[s[P]]]");
}

/* Each piece of work, after the labels that it is under. */
static const char *paths_in(json_t *nodes, const char *labels)
{
    const char *text = "";
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const char *name = json_string_value(json_object_get(node, "name"));
        const bool is_label = !strcmp(json_string_value(json_object_get(node, "type")), "label");
        text = strchr("DT", *name)
                   ? test_format("%s%s%s ", text, labels, name)
                   : test_format("%s%s", text,
                                 paths_in(json_object_get(node, "children"),
                                          is_label ? test_format("%s%s", labels, name) : labels));
    }
    return text;
}

TEST(all_work_is_under_exactly_the_labels_open_at_it)
{
    for (int round = 0; round < 500; round++) {
        char script[31] = "S", open[31] = "";
        const char *expected = "";
        size_t depth = 0;
        bool in_pass = false;
        for (size_t i = 1; i + 1 < sizeof script; i++) {
            const char *choices = in_pass ? "aaa///DDD)" : "aaa///T((S";
            script[i] = choices[test_random() % strlen(choices)];
            if (script[i] == 'a')
                script[i] = open[depth++] = (char)('a' + test_random() % 16);
            depth -= script[i] == '/' && depth;
            in_pass = script[i] == '(' || (in_pass && script[i] != ')');
            if (strchr("DT", script[i]))
                expected = test_format("%s%.*s%c ", expected, (int)depth, open, script[i]);
        }
        CHECK_TEXT(paths_in(build(script), ""), expected);
    }
}

TEST(a_label_spans_what_it_holds)
{
    json_t *tree = build("STa(D)(DD)/b/");
    CHECK_EQUAL(number_at(tree, "0/children/1/start_ms"), 1);
    CHECK_EQUAL(number_at(tree, "0/children/1/gpu_ms"), 3);
    CHECK(json_is_null(test_json_at(tree, "0/children/2/gpu_ms")));
}

TEST(previews_go_to_their_pass_and_take_no_time)
{
    json_t *previews = test_defer(release, json_pack("[{s:i}, {s:i}]", "n", 1, "n", 2));
    json_t *tree =
        test_defer(release, gg_capture_tree(nodes_of("Sa(D)OV(D)OVV/ST", 1), previews, &(bool){0}));
    CHECK_TEXT(outline(tree), "q[a[P[D]P[D]]]q[T]");
    CHECK_EQUAL(number_at(tree, "0/gpu_ms"), 2);
    CHECK_EQUAL(number_at(tree, "0/children/0/gpu_ms"), 2);
    CHECK_EQUAL(number_at(tree, "1/start_ms"), 2);
    CHECK_EQUAL(number_at(tree, "0/children/0/children/1/previews/0/n"), 2);
    CHECK_EQUAL(json_array_size(test_json_at(tree, "0/children/0/children/1/previews")), 1);
}

TEST(idle_time_is_cut_out_of_its_pass)
{
    json_t *tree = build("Sa(DIDID)/(D)");
    CHECK_TEXT(outline(tree), "q[a[P[DDD]]P[D]]");
    CHECK_EQUAL(number_at(tree, "0/children/0/children/0/gpu_ms"), 3);
    CHECK_EQUAL(number_at(tree, "0/children/0/children/0/children/2/start_ms"), 2);
    CHECK_EQUAL(number_at(tree, "0/children/1/start_ms"), 3);
    CHECK_EQUAL(number_at(tree, "0/children/1/gpu_ms"), 1);
    CHECK_EQUAL(number_at(tree, "0/gpu_ms"), 4);
}

struct game {
    struct gg_pass_ring ring;
    struct gg_pass_history history;
};

static void release_game(void *game)
{
    gg_pass_history_clear(&((struct game *)game)->history);
    free(game);
}

static struct game *start_game(void)
{
    struct game *game = aligned_alloc(alignof(struct game), sizeof *game);
    REQUIRE(game != NULL);
    return test_defer(release_game, memset(game, 0, sizeof *game));
}

static void write_batch(struct game *game, uint32_t frame, const char *script, uint64_t ms)
{
    uint32_t count;
    const struct gg_capture_node *nodes = parse(script, ms, &count);
    const uint32_t first = atomic_fetch_add(&game->ring.written, count);
    for (uint32_t i = 0; i < count; i++)
        game->ring.entries[(first + i) % GG_PASS_RING_CAPACITY] = (struct gg_pass_ring_entry){
            i ? 0 : first + 1, .frame = frame, .count = count, .node = nodes[i]};
}

static void play_frame(struct game *game, uint32_t frame, const char *script, uint64_t ms)
{
    write_batch(game, frame, script, ms);
    gg_pass_history_read(&game->history, &game->ring);
    gg_pass_history_note_present(&game->history, frame, &(struct gg_present){.batch_count = 1});
}

static bool has_frame(const struct game *game, uint32_t frame)
{
    struct gg_nodes nodes = {0};
    const bool found = gg_pass_history_copy(&game->history, frame, 1, &nodes);
    gg_nodes_finish(&nodes);
    return found;
}

TEST(the_history_has_only_whole_frames)
{
    struct game *game = start_game();
    play_frame(game, 1, "S(##)", 1);
    gg_pass_history_note_present(&game->history, 1, &(struct gg_present){.batch_count = 2});
    CHECK(!has_frame(game, 1));
    write_batch(game, 1, "ST", 1);
    gg_pass_history_read(&game->history, &game->ring);
    CHECK(has_frame(game, 1));
    for (uint32_t i = 0; i < GG_PASS_RING_CAPACITY / 3; i++)
        write_batch(game, 2, "S(##)", 1);
    play_frame(game, 2, "S(##)", 1);
    play_frame(game, 3, "S(##)", 1);
    CHECK(!has_frame(game, 2) && has_frame(game, 3));
}

TEST(passes_get_their_times_from_a_frame_without_timed_draws)
{
    struct game *game = start_game();
    play_frame(game, 8, "S(##)T(#)(###)", 3);
    play_frame(game, 9, "S(##)T(#)(###)(##)", 2);
    struct gg_nodes *nodes = nodes_of("Sa(DD)T/(D)(bDD/D)", 5);
    const struct gg_pass_times times = gg_pass_times_apply(nodes, 10, &game->history);
    CHECK(times.frame == 8 && times.wanted == 3 && times.replaced == 3);
    json_t *tree = tree_of(nodes);
    CHECK_EQUAL(number_at(tree, "0/gpu_ms"), 6 + 5 + 3 + 9);
    CHECK_EQUAL(number_at(tree, "0/captured_ms"), 35);
    CHECK_EQUAL(number_at(tree, "0/children/0/gpu_ms"), 6 + 5);
    CHECK_EQUAL(number_at(tree, "0/children/2/start_ms"), 14);
    CHECK_EQUAL(number_at(tree, "0/children/2/gpu_ms"), 9);
    CHECK_EQUAL(number_at(tree, "0/children/2/captured_start_ms"), 20);
    CHECK_EQUAL(number_at(tree, "0/children/2/children/0/start_ms"), 20);
    CHECK_EQUAL(number_at(tree, "0/children/2/children/0/gpu_ms"), 10);
}

TEST(a_pass_can_be_a_little_slower_in_the_other_frame)
{
    struct game *game = start_game();
    play_frame(game, 11, "S(#)T", 5);
    struct gg_nodes *nodes = nodes_of("S(D)ST", 4);
    CHECK_EQUAL(gg_pass_times_apply(nodes, 10, &game->history).frame, 11);
    CHECK_EQUAL(number_at(tree_of(nodes), "0/gpu_ms"), 5);
    CHECK_EQUAL(number_at(tree_of(nodes), "1/start_ms"), 5);
}

TEST(a_spike_in_another_frame_is_not_given_to_the_captured_one)
{
    struct game *game = start_game();
    play_frame(game, 14, "S(##)", 50);
    struct gg_nodes *nodes = nodes_of("S(DD)", 3);
    CHECK_EQUAL(gg_pass_times_apply(nodes, 10, &game->history).replaced, 0);
    CHECK_EQUAL(number_at(tree_of(nodes), "0/gpu_ms"), 6);
    play_frame(game, 15, "S(##)", 2);
    CHECK_EQUAL(gg_pass_times_apply(nodes, 10, &game->history).frame, 15);
    CHECK_EQUAL(number_at(tree_of(nodes), "0/gpu_ms"), 4);
}

TEST(work_that_comes_every_few_frames_gets_the_time_of_its_own_turn)
{
    for (uint32_t period = 2; period <= 4; period += 2) {
        struct game *game = start_game();
        for (uint32_t frame = 13; frame <= 18; frame++)
            play_frame(game, frame, "S(########)", frame % period ? 1 : 5);
        struct gg_nodes *nodes = nodes_of("S(DDDDDDDD)", 6);
        gg_pass_times_apply(nodes, 12, &game->history);
        CHECK_EQUAL(number_at(tree_of(nodes), "0/gpu_ms"), 40);
    }
}

TEST(a_pass_keeps_its_own_time_if_the_other_frame_differs)
{
    struct game *game = start_game();
    play_frame(game, 9, "S(##)", 1);
    struct gg_pass_times times = gg_pass_times_apply(nodes_of("S(DDD)", 5), 10, &game->history);
    CHECK(times.wanted == 1 && times.found == 0);
    json_t *notes = test_defer(release, json_array());
    gg_notes_add_pass_times(notes, &times);
    CHECK_CONTAINS(json_string_value(json_array_get(notes, 0)), "includes the cost of timing");

    times = gg_pass_times_apply(nodes_of("S(DW)", 1), 10, &game->history);
    CHECK(times.found == 1 && times.replaced == 0);
}

TEST(a_spike_that_is_spread_over_many_draws_is_not_replaced)
{
    struct game *game = start_game();
    play_frame(game, 9, "S(########)", 1);
    struct gg_nodes *nodes = nodes_of("S(DDDDDDDD)", 3);
    const struct gg_pass_times times = gg_pass_times_apply(nodes, 10, &game->history);
    CHECK(times.replaced == 0 && times.inflated == 1);
    CHECK_EQUAL(number_at(tree_of(nodes), "0/gpu_ms"), 24);
}

static const char *gaps_in(const char *script, bool truncated)
{
    json_t *notes = test_defer(release, json_array());
    const bool complete = gg_notes_add_gaps(notes, nodes_of(script, 1),
                                            &(struct gg_present){.batch_count = 1}, truncated);
    CHECK_EQUAL(complete, json_array_size(notes) == 0);
    return complete ? "" : json_string_value(json_array_get(notes, json_array_size(notes) - 1));
}

TEST(draws_without_a_time_are_noted)
{
    CHECK_TEXT(gaps_in("S(DD)T", false), "");
    CHECK_CONTAINS(gaps_in("S(DUU)(D)", false), "2 of 4 draws have no time");
    CHECK_CONTAINS(gaps_in("S(D###)", true), "3 of 4 draws have no time: they are past the limit");
}

static size_t depth_of(json_t *nodes, size_t *count)
{
    size_t deepest = 0, index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const size_t depth = 1 + depth_of(json_object_get(node, "children"), count);
        deepest = GG_MAX(deepest, depth);
        ++*count;
    }
    return deepest;
}

TEST(any_nodes_give_a_tree_within_the_formats_limits)
{
    for (int round = 0; round < 40; round++) {
        const size_t count = round ? 2000 : GG_NODE_LIMIT;
        struct gg_capture_node *nodes = malloc(count * sizeof *nodes);
        REQUIRE(nodes != NULL);
        for (size_t i = 0; i < count * sizeof *nodes; i++)
            ((uint8_t *)nodes)[i] = (uint8_t)test_random();
        for (size_t i = 0; i < count; i++) {
            nodes[i].type = test_random() % 8 < (uint64_t)(round + 1) % 4
                                ? GG_NODE_LABEL
                                : nodes[i].type % (GG_NODE_TYPES + 1);
            nodes[i].details[0] = nodes[i].details[1] = nodes[i].details[1] % (1 + (uint32_t)round);
            nodes[i].has_statistics &= round > 0;
        }
        bool cut;
        struct gg_nodes copy = gg_nodes_copy(nodes, count);
        json_t *tree = gg_capture_tree(&copy, NULL, &cut);
        gg_nodes_finish(&copy);
        size_t made = 0;
        CHECK(depth_of(tree, &made) <= 34 && made > 0 && made <= GG_NODE_LIMIT);
        CHECK_EQUAL(cut, round == 0);
        json_decref(tree);
        free(nodes);
    }
}
