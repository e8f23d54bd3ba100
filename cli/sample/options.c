#include "cli/common/common.h"
#include "cli/sample/sample.h"
#include "common/base/number.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct gg_option interval_option = {
    .flag = "interval", .argument = "TIME", .help = "between rows, from 1ms to 1h (100ms)"};
static const struct gg_option count_option = {
    .flag = "count", .argument = "N", .help = "stop after N rows"};
static const struct gg_option pid_option = {
    .flag = "pid", .argument = "PID", .help = "the process that the game_* metrics describe"};
static const struct gg_option format_option = {
    .flag = "format",
    .argument = "csv|json",
    .help = "CSV with a header, or a JSON object on each line (csv)"};

/* 0 unless `text` is a number from 1 to INT32_MAX. */
static int32_t parse_positive(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && number <= INT32_MAX ? (int32_t)number : 0;
}

static int parse_metrics(const struct gg_flag *flag, char *value)
{
    struct gg_sampling *sampling = flag->context;
    sampling->metrics = value;
    return value[strspn(value, ", \t\r\n")] ? 0 : gg_fail_value("names of metrics", value);
}

static int parse_interval(const struct gg_flag *flag, char *value)
{
    struct gg_sampling *sampling = flag->context;
    if (!gg_parse_duration(value, &sampling->interval_ns) ||
        sampling->interval_ns < GG_MILLISECOND || sampling->interval_ns > 3600 * GG_SECOND)
        return gg_fail_value("a time from 1ms to 1h with its unit, such as 100ms or 2s", value);
    return 0;
}

static int parse_count(const struct gg_flag *flag, char *value)
{
    struct gg_sampling *sampling = flag->context;
    sampling->count = (uint64_t)parse_positive(value);
    return sampling->count ? 0 : gg_fail_value("a number from 1 to 2147483647", value);
}

static int parse_pid(const struct gg_flag *flag, char *value)
{
    struct gg_sampling *sampling = flag->context;
    sampling->pid = parse_positive(value);
    return sampling->pid ? 0 : gg_fail_value("a process id", value);
}

static int parse_format(const struct gg_flag *flag, char *value)
{
    struct gg_sampling *sampling = flag->context;
    const bool is_json = strcasecmp(value, "json") == 0;
    sampling->format = is_json ? GG_JSON_ROWS : GG_CSV_ROWS;
    return is_json || strcasecmp(value, "csv") == 0 ? 0 : gg_fail_value("csv or json", value);
}

char **gg_sampling_parse(struct gg_sampling *sampling, const char *synopsis, int argc, char **argv)
{
    struct gg_target *target = &sampling->target;
    const bool only_records = sampling->format == GG_NO_ROWS;
    bool has_interval = false;
    const struct gg_flag flags[] = {
        {&gg_gpu_option, .text = &sampling->gpu},
        {&gg_set_option, .text = &sampling->set},
        {&gg_metrics_option, .parse = parse_metrics, .context = sampling},
        {&interval_option, .given = &has_interval, .parse = parse_interval, .context = sampling},
        {&count_option, .parse = parse_count, .context = sampling},
        {&pid_option, .parse = parse_pid, .context = sampling},
        {&gg_root_option, .text = &target->root},
        {&gg_metric_file_option, .text = &target->metric_file},
        {&format_option, .parse = parse_format, .context = sampling, .hidden = only_records},
        {&gg_record_option, .text = &target->record, .hidden = only_records},
        {&gg_replay_option, .text = &target->replay, .hidden = only_records},
        {0},
    };
    char **operands = gg_parse_flags(&(struct gg_usage){synopsis, .flags = flags}, argc, argv);
    if (target->replay && (has_interval || sampling->pid)) {
        gg_message("%s: --%s was fixed when the recording was made", argv[0],
                   has_interval ? interval_option.flag : pid_option.flag);
        exit(GG_EXIT_USAGE);
    }
    return operands;
}
