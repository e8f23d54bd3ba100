#include "monitor/modules/capture/notes.h"

#include "monitor/modules/queries/counts.h"

#include <inttypes.h>

struct tally {
    uint64_t submits, draws, timed_draws;
    uint64_t untimed_others;
    unsigned draw_problem, other_problem; /* the first of each */
};

static struct tally count_nodes(const struct gg_nodes *nodes)
{
    struct tally tally = {0};
    uint64_t draws_to_come = 0; /* in the open pass, which has counted them */
    uint64_t stand_ins = 0;     /* for draws that have no node */
    for (const struct gg_capture_node *node = nodes->items; node < nodes->items + nodes->count;
         node++) {
        const bool timed = gg_span_is_timed(gg_node_span(node));
        tally.submits += node->type == GG_NODE_SUBMIT;
        if (node->type == GG_NODE_PASS || node->type == GG_NODE_PASS_END)
            tally.draws += draws_to_come = node->type == GG_NODE_PASS ? node->draw_count : 0;
        if (node->type == GG_NODE_DRAW) {
            tally.draws += !draws_to_come;
            draws_to_come -= draws_to_come > 0;
            tally.timed_draws += timed;
            if (!timed && !tally.draw_problem)
                tally.draw_problem = node->problem;
        } else if (node->type == GG_NODE_COMMANDS && draws_to_come) {
            stand_ins++;
            tally.draw_problem = tally.draw_problem ? tally.draw_problem : node->problem;
        } else if (!timed && (node->type == GG_NODE_PASS || node->type == GG_NODE_DISPATCH ||
                              node->type == GG_NODE_TRANSFER || node->type == GG_NODE_COMMANDS)) {
            tally.untimed_others++;
            tally.other_problem = tally.other_problem ? tally.other_problem : node->problem;
        }
    }
    tally.untimed_others += tally.timed_draws == tally.draws ? stand_ins : 0;
    return tally;
}

static const char *reason_of(unsigned problem)
{
    return gg_query_problem_reason(problem ? problem : GG_QUERY_RESOURCES).reason;
}

bool gg_notes_add_gaps(json_t *notes, const struct gg_nodes *nodes,
                       const struct gg_present *present, bool truncated)
{
    const struct tally tally = count_nodes(nodes);
    const size_t earlier_notes = json_array_size(notes);
    if (truncated)
        json_array_append_new(notes, json_sprintf("The frame has more than the %u commands that a "
                                                  "capture holds. The rest are missing.",
                                                  GG_NODE_LIMIT));
    else if (present && tally.submits < present->batch_count)
        json_array_append_new(notes,
                              json_sprintf("Only %" PRIu64 " of the frame's %u submits are here.",
                                           tally.submits, present->batch_count));
    if (present && (present->flags & GG_PRESENT_UNTIMED_WORK))
        json_array_append_new(notes, json_string("Submits that could not be timed are missing."));
    if (present && tally.timed_draws < tally.draws)
        json_array_append_new(
            notes, json_sprintf("%" PRIu64 " of %" PRIu64 " draws have no time: %s.",
                                tally.draws - tally.timed_draws, tally.draws,
                                truncated && !tally.draw_problem ? "they are past the limit"
                                                                 : reason_of(tally.draw_problem)));
    if (tally.untimed_others)
        json_array_append_new(notes, json_sprintf("%" PRIu64 " other command%s no time: %s.",
                                                  tally.untimed_others,
                                                  tally.untimed_others == 1 ? " has" : "s have",
                                                  reason_of(tally.other_problem)));
    return json_array_size(notes) == earlier_notes;
}

void gg_notes_add_pass_times(json_t *notes, const struct gg_pass_times *times)
{
    if (times->inflated)
        json_array_append_new(
            notes, json_sprintf("In %zu of the passes, the time includes the cost of timing each "
                                "draw, because no nearby frame had the same work.",
                                times->inflated));
    if (times->outgrown)
        json_array_append_new(
            notes, json_sprintf("In %zu of the passes, slow draws took far longer than the whole "
                                "pass did in the frame that gave its time, so this frame may have "
                                "had more work than that time shows.",
                                times->outgrown));
}
