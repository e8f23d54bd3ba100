#include "cli/common/live/live.h"
#include "common/base/number.h"

#define MIN_INTERVAL (100 * GG_MILLISECOND)
#define MAX_INTERVAL (300 * GG_SECOND)

static const char notes[] =
    "By default it shows the sets default, sensors and memory. With --root it shows no games.\n";

static const struct gg_option interval_option = {
    .flag = "interval",
    .argument = "TIME",
    .help = "the span that each value covers, from 100ms to 5min (1s)"};

static int parse_interval(const struct gg_flag *flag, char *value)
{
    uint64_t *interval_ns = flag->context;
    if (!gg_parse_duration(value, interval_ns) || *interval_ns < MIN_INTERVAL ||
        *interval_ns > MAX_INTERVAL)
        return gg_fail_value("a time from 100ms to 5min", value);
    return 0;
}

struct gg_live_options gg_live_parse(const char *synopsis, const struct gg_flag *own_flags,
                                     int argc, char **argv)
{
    struct gg_live_options options = {.interval_ns = GG_SECOND};
    const struct gg_flag flags[] = {
        {&gg_gpu_option, .text = &options.gpu},
        {&gg_set_option, .text = &options.set},
        {&gg_metrics_option, .text = &options.metrics, .preferred = true},
        {&interval_option, .parse = parse_interval, .context = &options.interval_ns},
        {&gg_root_option, .text = &options.root},
        {&gg_metric_file_option, .text = &options.metric_file},
        {0},
    };
    const struct gg_usage usage = {synopsis, own_flags, flags, .notes = notes};
    gg_reject_operands(argv[0], gg_parse_flags(&usage, argc, argv));
    return options;
}
