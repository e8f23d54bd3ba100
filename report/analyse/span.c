#include "report/analyse/span.h"

#include "common/base/error.h"
#include "report/analyse/weight.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Logs round their times, so a frame that begins at a bound may seem to begin just before it. */
#define ROUNDING_S 2e-6
/* A frame that begins before --from may hide no more of the span than this. */
#define MAX_HIDDEN_S 1.5
/* A run that was meant to last until --to ends within a frame or so of it. */
#define SHORTFALL_SHARE 0.05

static double begin_s(const struct gg_log *log, size_t row)
{
    const double length_ms = gg_row_weight(log, row).ms;
    return fmax(log->rows[row].time_s - length_ms / 1000, 0) + ROUNDING_S;
}

static void keep_rows(struct gg_log *log, size_t first, size_t count)
{
    if (first > 0)
        log->begin_s = log->rows[first - 1].time_s;
    memmove(log->rows, log->rows + first, count * sizeof *log->rows);
    for (struct gg_column *column = log->columns; column < log->columns + log->column_count;
         column++) {
        if (column->values)
            memmove(column->values, column->values + first, count * sizeof *column->values);
    }
    log->row_count = count;
    log->slowed_rows = log->overridden_rows = log->generation_rows = 0;
    gg_log_apply_flags(log);
}

bool gg_log_keep_span(struct gg_log *log, struct gg_span span)
{
    if (gg_span_is_whole(span))
        return true;
    const double last_s = log->rows[log->row_count - 1].time_s;
    size_t first = 0;
    while (first < log->row_count && begin_s(log, first) < span.from_s &&
           log->rows[first].time_s < span.from_s + MAX_HIDDEN_S)
        first++;
    size_t end = first;
    while (end < log->row_count && !(begin_s(log, end) >= span.to_s))
        end++;
    if (end == first) {
        gg_fail(EINVAL, "%s has no frame between --from and --to: it runs from %.3f s to %.3f s",
                log->path, log->rows[0].time_s, last_s);
        return false;
    }
    if (span.to_s - last_s > SHORTFALL_SHARE * (span.to_s - fmax(span.from_s, 0)))
        gg_log_warn(log, "the log ends at %.1f s, before --to", last_s);
    keep_rows(log, first, end - first);
    return true;
}
