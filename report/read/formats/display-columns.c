#include "report/read/formats/display-columns.h"

#include "report/read/checks.h"
#include "report/read/layout.h"

#include <math.h>

/* PresentMon's unsigned differences wrap around, to far more than this. */
#define MAX_MS 1e9f
#define CLOCK_TOLERANCE_MS 1

/* The values of the log's own columns, or NULL. Unlike the columns, these stay in place when a
 * column is added. */
struct sources {
    const float *displayed, *display_change, *until_displayed, *latency, *in_present;
};

static const float *values_of(const struct gg_log *log, const char *name)
{
    const struct gg_column *column = gg_log_column(log, name);
    return column ? column->values : NULL;
}

/* Replaces a column that was withdrawn for being empty. NULL if memory ran out. */
static float *add_column(struct gg_log *log, const char *name)
{
    gg_log_forget_column(log, name);
    if (!gg_log_add_column(log, name))
        return NULL;
    struct gg_column *column = &log->columns[log->column_count - 1];
    return gg_log_allocate_column(log, column, false) ? column->values : NULL;
}

/* A dropped frame has 0 or NA for all its display times. */
static bool was_shown(const struct sources *sources, size_t row)
{
    const float *const times[] = {sources->displayed, sources->display_change,
                                  sources->until_displayed, sources->latency};
    for (size_t i = 0; i < GG_COUNT(times); i++) {
        if (times[i] && fabsf(times[i][row]) > 0)
            return true;
    }
    return false;
}

static float duration_or_nan(float ms)
{
    return ms > 0 && ms < MAX_MS ? ms : NAN;
}

static bool add_dropped(struct gg_log *log, const struct sources *sources)
{
    /* The display change alone is also 0 for the first frame that is shown. */
    if (!sources->displayed && !sources->until_displayed && !sources->latency)
        return true;
    float *dropped = add_column(log, "dropped");
    for (size_t row = 0; dropped && row < log->row_count; row++)
        dropped[row] = was_shown(sources, row) ? 0 : 1;
    return dropped != NULL;
}

/* A frame's display change is the displayed time of the frame that was shown before it. */
static bool add_displayed(struct gg_log *log, const struct sources *sources)
{
    if (!sources->displayed && !sources->display_change)
        return true;
    float *displayed = add_column(log, "displayed_ms");
    for (size_t row = 0, previous = SIZE_MAX; displayed && row < log->row_count; row++) {
        if (!was_shown(sources, row))
            continue;
        if (sources->displayed)
            displayed[row] = duration_or_nan(sources->displayed[row]);
        else if (previous != SIZE_MAX && log->rows[previous].stream == log->rows[row].stream)
            displayed[previous] = duration_or_nan(sources->display_change[row]);
        previous = row;
    }
    return displayed != NULL;
}

/* False after a change of swapchain, and where the clock shows that rows are missing. */
static bool follows_previous_present(const struct gg_row *row)
{
    return row->stream == row[-1].stream &&
           !(fabs(gg_step_ms(row) - row->frame_ms) > CLOCK_TOLERANCE_MS);
}

/* The time until displayed starts at the present call, and latency when the previous one returned.
 */
static bool add_latency(struct gg_log *log, const struct sources *sources)
{
    if (sources->latency || !sources->until_displayed || !sources->in_present)
        return true;
    float *latency = add_column(log, "display_latency_ms");
    for (size_t row = 1; latency && row < log->row_count; row++) {
        if (follows_previous_present(&log->rows[row]))
            latency[row] =
                duration_or_nan((float)log->rows[row].frame_ms - sources->in_present[row - 1] +
                                duration_or_nan(sources->until_displayed[row]));
    }
    return latency != NULL;
}

bool gg_derive_display_columns(struct gg_log *log, bool has_generated_frames)
{
    const struct sources sources = {
        .displayed = values_of(log, GG_DISPLAYED_COLUMN),
        .display_change = values_of(log, GG_DISPLAY_CHANGE_COLUMN),
        .until_displayed = values_of(log, "until_displayed_ms"),
        .latency = values_of(log, "display_latency_ms"),
        .in_present = values_of(log, GG_IN_PRESENT_COLUMN),
    };
    /* A generated frame's present is not the game's, so no CPU work starts when it returns. */
    return add_dropped(log, &sources) && add_displayed(log, &sources) &&
           (has_generated_frames || add_latency(log, &sources));
}
