#include "report/capture/remarks.h"

#include "common/base/macros.h"
#include "report/capture/node.h"

#include <glib.h>

/* The kinds of node that should have a time. A label has none if it is empty. */
static const struct {
    const char *type, *one, *many;
} kinds[] = {
    {"draw", "draw", "draws"},
    {"commands", "command buffer", "command buffers"},
    {"pass", "pass", "passes"},
    {"dispatch", "dispatch", "dispatches"},
    {"transfer", "transfer", "transfers"},
    {"submit", "submit", "submits"},
};
enum {
    DRAWS,
    COMMANDS,
    PASSES
};

struct census {
    size_t all[GG_COUNT(kinds)], untimed[GG_COUNT(kinds)];
    double unlisted_draws; /* that a pass counts, but has no node for */
    size_t borrowed;       /* passes whose time is of another frame */
    size_t borrowed_dispatches;
    bool has_two_clocks;
};

static void count_nodes(struct census *census, const json_t *nodes)
{
    size_t index;
    const json_t *node;
    json_array_foreach (nodes, index, node) {
        const bool timed = !isnan(gg_number_in(node, "gpu_ms")), is_pass = gg_node_is(node, "pass");
        for (size_t i = 0; i < GG_COUNT(kinds); i++) {
            if (gg_node_is(node, kinds[i].type)) {
                census->all[i]++;
                census->untimed[i] += !timed;
            }
        }
        census->has_two_clocks |= gg_node_is_undisturbed(node);
        const bool borrowed = timed && gg_node_captured_ms(node) != gg_number_in(node, "gpu_ms");
        census->borrowed += borrowed && is_pass;
        census->borrowed_dispatches += borrowed && gg_node_is(node, "dispatch");

        const size_t draws_before = census->all[DRAWS];
        count_nodes(census, json_object_get(node, "children"));
        if (is_pass)
            census->unlisted_draws +=
                fmax(0, gg_number_in(json_object_get(node, "details"), "draws") -
                            (double)(census->all[DRAWS] - draws_before));
    }
}

/* Adds "3 draws have", after a comma if it is not the first. */
static void add_gap(GString *text, double count, const char *one, const char *many,
                    const char *rest)
{
    if (count > 0)
        g_string_append_printf(text, "%s%.0f %s %s %s", text->len ? ", " : "", count,
                               count == 1 ? one : many, count == 1 ? "has" : "have", rest);
}

static json_t *ranking_remark(const json_t *report, const struct census *census)
{
    g_autoptr(GString) gaps = g_string_new(NULL);
    for (size_t i = 0; i < GG_COUNT(kinds); i++)
        add_gap(gaps, (double)census->untimed[i], kinds[i].one, kinds[i].many, "no time");
    add_gap(gaps, (double)(census->all[COMMANDS] - census->untimed[COMMANDS]), kinds[COMMANDS].one,
            kinds[COMMANDS].many, "unknown contents");
    if (census->all[DRAWS])
        add_gap(gaps, census->unlisted_draws, "draw", "draws", "no entry");
    if (gaps->len)
        return json_sprintf("%s, so the costliest work may be missing.", gaps->str);
    if (json_is_false(json_object_get(report, "complete_ranking")))
        return json_string("Some commands were dropped or not timed, so the costliest work may be "
                           "missing. The notes say why.");
    return json_null();
}

static json_t *pass_times_remark(const json_t *report, const struct census *census)
{
    const double source = gg_number_in(report, "pass_times_frame");
    g_autofree char *frame =
        isnan(source) ? g_strdup("another frame") : g_strdup_printf("frame %.0f", source);
    if (census->borrowed) {
        if (census->borrowed == census->all[PASSES])
            return json_sprintf("Pass times are from %s, where draws were not timed.", frame);
        return json_sprintf("The times of %zu of the %zu passes are from %s, where draws were not "
                            "timed. The others are this frame's.",
                            census->borrowed, census->all[PASSES], frame);
    }
    if (census->borrowed_dispatches)
        return json_sprintf("The times of %zu of the dispatches are from %s, where draws were not "
                            "timed. All other times are this frame's.",
                            census->borrowed_dispatches, frame);
    if (census->all[DRAWS])
        return json_string(
            "Pass times are this frame's, and include the cost of timing each draw.");
    if (census->all[PASSES])
        return json_string("Pass times are this frame's. Its draws were not timed.");
    return json_null();
}

/* Only with two clocks. It explains the mark that the text and the page put on such times. */
static json_t *captured_times_remark(const json_t *report, const struct census *census)
{
    const double total = gg_number_in(report, "captured_gpu_ms");
    if (!census->has_two_clocks)
        return json_null();
    if (isnan(total))
        return json_string("Includes the cost of timing each draw.");
    return json_sprintf("Includes the cost of timing each draw. Shares of draws and pipelines are "
                        "of the %.3f ms that the submits took with that cost.",
                        total);
}

static json_t *trigger_remark(const json_t *report)
{
    const json_t *trigger = json_object_get(report, "trigger");
    if (!json_is_object(trigger))
        return json_null();
    const double fired = gg_number_in(trigger, "frame"), ms = gg_number_in(trigger, "frame_ms");
    const double shown = gg_number_in(json_object_get(report, "frame"), "number");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "\"%s\" fired", json_string_value(json_object_get(trigger, "condition")));
    if (isnan(fired))
        return json_sprintf("%s, but not on a frame.", text->str);
    g_string_append_printf(text, " on frame %.0f", fired);
    if (!isnan(ms))
        g_string_append_printf(text, ", which took %.3f ms", ms);
    if (fired == shown)
        g_string_append(text, ". This is that frame.");
    else if (isnan(shown))
        g_string_append(text, ". The capture does not say which frame it holds.");
    else
        g_string_append_printf(
            text, ". This is frame %.0f, not that frame, and may not show the cause.", shown);
    return json_string(text->str);
}

static json_t *overrides_remark(const json_t *report)
{
    const json_t *names = json_object_get(json_object_get(report, "frame"), "overrides"), *name;
    if (!json_array_size(names))
        return json_null();
    g_autoptr(GString) text = g_string_new(NULL);
    size_t index;
    json_array_foreach (names, index, name)
        g_string_append_printf(text, "%s%s", index ? " and " : "", json_string_value(name));
    return json_sprintf("This frame was drawn under %s. Its times and pictures are not the game's "
                        "own.",
                        text->str);
}

void gg_capture_add_remarks(json_t *report)
{
    struct census census = {0};
    count_nodes(&census, json_object_get(report, "tree"));
    json_t *ranking = ranking_remark(report, &census);
    if (json_is_string(ranking))
        json_object_set_new(report, "complete_ranking", json_false());
    json_object_set_new(
        report, "remarks",
        json_pack("{s:o, s:o, s:o, s:o, s:o}", "overrides", overrides_remark(report), "trigger",
                  trigger_remark(report), "pass_times", pass_times_remark(report, &census),
                  "captured_times", captured_times_remark(report, &census), "ranking", ranking));
}
