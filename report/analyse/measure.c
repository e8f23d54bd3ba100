#include "report/analyse/measure.h"

#include "common/base/text.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define LOST_TIME_PREFIX "lost_ms."

struct gg_measure gg_figure_measure(enum gg_stat stat)
{
    static const uint32_t percentiles[GG_STAT_COUNT] = {
        [GG_P50_MS] = 50000, [GG_P90_MS] = 90000,  [GG_P95_MS] = 95000,
        [GG_P99_MS] = 99000, [GG_P999_MS] = 99900,
    };
    return (struct gg_measure){
        .name = gg_stat_infos[stat].name,
        .aggregate = percentiles[stat] ? GG_AGGREGATE_PERCENTILE : GG_AGGREGATE_FIGURE,
        .stat = stat,
        .percentile = percentiles[stat],
        .better = gg_stat_infos[stat].better,
    };
}

/* Reads "p99", "p99_9" or "p99.9". Returns 0 for anything else. */
static uint32_t parse_percentile(const char *text)
{
    if (*text++ != 'p')
        return 0;
    const size_t whole = strspn(text, DIGITS);
    const char *decimals = text + whole + (text[whole] == '_' || text[whole] == '.');
    const size_t places = strspn(decimals, DIGITS);
    if (whole < 1 || whole > 2 || places > 3 || decimals[places])
        return 0;
    uint32_t percentile = 0;
    for (size_t i = 0; i < whole + 3; i++) {
        const int digit = i < whole ? text[i] : i - whole < places ? decimals[i - whole] : '0';
        percentile = percentile * 10 + (uint32_t)(digit - '0');
    }
    return percentile;
}

/* Most columns are a cost: a time, a load, a size or a count of work. */
static int better_direction(const char *column)
{
    static const char *const higher_is_better[] = {"fps", "_mhz", "_hit_pct", "_occupancy_pct"};
    for (size_t i = 0; i < GG_COUNT(higher_is_better); i++) {
        if (gg_has_suffix(column, higher_is_better[i]))
            return 1;
    }
    return -1;
}

static bool parse_column_aggregate(struct gg_measure *measure, const char *name)
{
    static const struct {
        const char *word;
        enum gg_aggregate aggregate;
        enum gg_stat of_frame_times;
    } words[] = {{"min", GG_AGGREGATE_MIN, GG_MIN_MS},
                 {"mean", GG_AGGREGATE_MEAN, GG_AVG_MS},
                 {"max", GG_AGGREGATE_MAX, GG_MAX_MS}};
    const char *dot = strchr(name, '.');
    if (!dot || dot == name || dot - name >= GG_COLUMN_NAME_SIZE)
        return false;
    /* The frame times are no column of a log in memory. */
    const bool is_frame_time = gg_starts_with(name, "frame_ms.");
    *measure = (struct gg_measure){.name = name,
                                   .aggregate = GG_AGGREGATE_PERCENTILE,
                                   .stat = GG_P50_MS,
                                   .percentile = parse_percentile(dot + 1)};
    if (!is_frame_time)
        snprintf(measure->column, sizeof measure->column, "%.*s", (int)(dot - name), name);
    measure->better = better_direction(measure->column);
    for (size_t i = 0; i < GG_COUNT(words); i++) {
        if (strcmp(dot + 1, words[i].word) != 0)
            continue;
        measure->aggregate = is_frame_time ? GG_AGGREGATE_FIGURE : words[i].aggregate;
        measure->stat = words[i].of_frame_times;
        if (words[i].aggregate != GG_AGGREGATE_MEAN)
            measure->better = 0;
        return true;
    }
    return measure->percentile > 0;
}

static bool parse_lost_time(struct gg_measure *measure, const char *name)
{
    if (!gg_starts_with(name, LOST_TIME_PREFIX))
        return false;
    for (enum gg_cause cause = GG_CAUSE_NONE + 1; cause < GG_CAUSE_COUNT; cause++) {
        if (strcmp(name + strlen(LOST_TIME_PREFIX), gg_cause_name(cause)) == 0) {
            *measure = (struct gg_measure){
                .name = name, .aggregate = GG_AGGREGATE_LOST_TIME, .cause = cause};
            return true;
        }
    }
    return false;
}

bool gg_measure_parse(struct gg_measure *measure, const char *name)
{
    for (enum gg_stat stat = 0; stat < GG_STAT_COUNT; stat++) {
        if (strcmp(name, gg_stat_infos[stat].name) == 0) {
            *measure = gg_figure_measure(stat);
            return true;
        }
    }
    return parse_lost_time(measure, name) || parse_column_aggregate(measure, name);
}
