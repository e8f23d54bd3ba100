#include "cli/common/common.h"
#include "cli/sample/sample.h"
#include "common/base/number.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    GPU,
    SET,
    METRICS,
    ROOT,
    METRIC_FILE,
    REPLAY,
    RECORD,
    INTERVAL,
    COUNT,
    PID,
    FORMAT,
    OPTION_COUNT
};

static const struct option options[OPTION_COUNT + 1] = {
    {"gpu", required_argument, NULL, GPU},
    {"set", required_argument, NULL, SET},
    {"metrics", required_argument, NULL, METRICS},
    {"root", required_argument, NULL, ROOT},
    {"metric-file", required_argument, NULL, METRIC_FILE},
    {"replay", required_argument, NULL, REPLAY},
    {"record", required_argument, NULL, RECORD},
    {"interval", required_argument, NULL, INTERVAL},
    {"count", required_argument, NULL, COUNT},
    {"pid", required_argument, NULL, PID},
    {"format", required_argument, NULL, FORMAT},
};

static bool parse_positive(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *number > 0 && *number <= INT32_MAX;
}

/* NULL, or what the option wants in place of `text`. */
static const char *take(struct gg_sampling *sampling, int option, const char *text)
{
    const char **const texts[] = {
        [GPU] = &sampling->gpu,
        [SET] = &sampling->set,
        [METRICS] = &sampling->metrics,
        [ROOT] = &sampling->target.root,
        [METRIC_FILE] = &sampling->target.metric_file,
        [REPLAY] = &sampling->target.replay,
        [RECORD] = &sampling->target.record,
    };
    uint64_t number = 0;
    switch (option) {
    case INTERVAL:
        gg_parse_duration(text, &number);
        sampling->interval_ns = number;
        return number >= GG_MILLISECOND && number <= 3600 * GG_SECOND
                   ? NULL
                   : "a time from 1ms to 1h with its unit, such as 100ms or 2s";
    case COUNT:
        return parse_positive(text, &sampling->count) ? NULL : "a number from 1 to 2147483647";
    case PID:
        if (!parse_positive(text, &number))
            return "a process id";
        sampling->pid = (int32_t)number;
        return NULL;
    case FORMAT:
        sampling->format = strcasecmp(text, "json") == 0 ? GG_JSON_ROWS : GG_CSV_ROWS;
        return sampling->format == GG_JSON_ROWS || strcasecmp(text, "csv") == 0 ? NULL
                                                                                : "csv or json";
    default:
        *texts[option] = text;
        return option == METRICS && !text[strspn(text, ", ")] ? "names of metrics" : NULL;
    }
}

bool gg_sampling_parse(struct gg_sampling *sampling, int argc, char **argv, const char *usage)
{
    const char *fixed = NULL;
    for (int option; (option = gg_next_option(argc, argv, options, usage, false)) >= 0;) {
        if (option == INTERVAL || option == PID)
            fixed = options[option].name;
        const char *wanted = take(sampling, option, optarg);
        if (wanted) {
            gg_message("%s: --%s wants %s, not '%s'", argv[0], options[option].name, wanted,
                       optarg);
            return false;
        }
    }
    if (fixed && sampling->target.replay) {
        gg_message("%s: --%s was fixed when the recording was made", argv[0], fixed);
        return false;
    }
    return true;
}
