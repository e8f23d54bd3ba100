#include "cli/report/request.h"

#include "cli/common/common.h"
#include "common/base/error.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/tool/files.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char synopsis[] =
    "usage: gpugauge report [OPTION...] LOG...\n"
    "       gpugauge report [--json] [--html FILE] CAPTURE.json\n"
    "\n"
    "Reports on frame logs of gpugauge, MangoHud, PresentMon, OCAT, FrameView, CapFrameX, MSI\n"
    "Afterburner or Mesa's overlay. Several logs are compared with the first. Of a frame capture,\n"
    "it ranks the passes and draws by cost.\n";

static const struct {
    struct gg_option option;
    const char *suffixes[2];
} files[GG_REPORT_FILE_COUNT] = {
    [GG_REPORT_HTML] = {{.flag = "html",
                         .argument = "FILE",
                         .help = "also write a page that works offline"},
                        {".html", ".htm"}},
    [GG_REPORT_MARKDOWN] = {{.flag = "markdown",
                             .argument = "FILE",
                             .help = "also write a summary for a CI job or a pull request"},
                            {".md", ".markdown"}},
    [GG_REPORT_JUNIT] = {{.flag = "junit",
                          .argument = "FILE",
                          .help = "also write the budgets as JUnit XML"},
                         {".xml", ".junit"}},
};
static const struct gg_option baseline_option = {
    .flag = "baseline",
    .argument = "LOG",
    .help = "compare with this log; with the mean, if repeated or a quoted pattern"};
static const struct gg_option fail_if_option = {
    .flag = "fail-if",
    .argument = "FORMULA",
    .help = "exit with status 3 if it is true of a log; may be repeated"};
static const struct gg_option from_option = {
    .flag = "from", .argument = "TIME", .help = "leave out frames that begin before, such as 5s"};
static const struct gg_option to_option = {
    .flag = "to", .argument = "TIME", .help = "leave out frames that begin at this time or later"};
static const struct gg_option process_option = {
    .flag = "process",
    .argument = "NAME",
    .help = "the program, process id or Afterburner session to take from a log"};

static const char notes[] =
    "A formula uses figures, and columns with .min, .mean, .max or a percentile such as .p99:\n"
    "  frames duration_s avg_fps low_1pct_fps low_0_1pct_fps avg_ms min_ms p50_ms p90_ms p95_ms\n"
    "  p99_ms p99_9_ms max_ms stutters stutter_time_pct gpu_limited_pct cpu_limited_pct\n"
    "  waiting_pct throttled_s throttled_pct avg_power_w energy_per_frame_j dropped_frames\n"
    "  dropped_pct avg_displayed_ms avg_display_latency_ms avg_animation_error_ms\n"
    "lost_ms.CAUSE is the time lost in the stutters of one cause:\n"
    "  gpu cpu compile allocation paging disk preempted blocked throttle eviction present unknown\n"
    "baseline.X is the baseline's X. regression_pct.X is how much worse X is, or 0 within "
    "noise.X.\n"
    "  --fail-if 'low_1pct_fps < 45 || gpu_temp_c.max > 90'\n"
    "  --baseline 'old*.csv' --fail-if 'regression_pct.gpu_busy_ms.p99 > 5'\n"
    "A budget that the logs cannot settle is unknown, and the exit status is 1.\n";

static int add_pattern(const struct gg_flag *flag, char *pattern)
{
    g_ptr_array_add(flag->context, pattern);
    return 0;
}

static int parse_budget(const struct gg_flag *flag, char *formula)
{
    struct gg_budget *budget = gg_budget_create(formula);
    if (!budget) {
        g_autofree char *cause = g_strdup(gpugauge_last_error());
        return gg_fail(EINVAL, "'%.200s': %s", formula, cause);
    }
    g_ptr_array_add(flag->context, budget);
    return 0;
}

static int parse_time(const struct gg_flag *flag, char *text)
{
    uint64_t ns = 0;
    if (strcmp(text, "0") != 0 && !gg_parse_duration(text, &ns))
        return gg_fail_value("a time with a unit, such as 500ms or 5s", text);
    *(double *)flag->context = (double)ns / (double)GG_SECOND;
    return 0;
}

static bool is_among(const char *path, char *const *others, size_t count)
{
    struct stat own, other;
    for (size_t i = 0; i < count && stat(path, &own) == 0; i++) {
        if (stat(others[i], &other) == 0 && own.st_dev == other.st_dev &&
            own.st_ino == other.st_ino)
            return true;
    }
    return false;
}

/* LOG.json beside LOG. */
static bool is_description(const char *path)
{
    if (!gg_has_suffix(path, ".json"))
        return false;
    g_autofree char *log = g_strndup(path, strlen(path) - strlen(".json"));
    return gg_has_suffix(log, ".csv") && access(log, F_OK) == 0;
}

/* A pattern skips the logs to be judged, which would otherwise be compared with themselves. */
static bool add_baselines(GPtrArray *paths, const char *pattern, char **operands)
{
    if (!strpbrk(pattern, "*?[") || access(pattern, F_OK) == 0) {
        g_ptr_array_add(paths, g_strdup(pattern));
        return true;
    }
    glob_t found = {0};
    bool any = false;
    glob(pattern, GLOB_TILDE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (is_description(path) || is_among(path, operands, g_strv_length(operands)))
            continue;
        any = true;
        if (!is_among(path, (char **)paths->pdata, paths->len))
            g_ptr_array_add(paths, g_strdup(path));
    }
    globfree(&found);
    if (!any)
        gg_fail(ENOENT, "--baseline '%s' matches no log to compare with", pattern);
    return any;
}

/* Keeps `report --html a.csv b.csv` from overwriting the log a.csv. */
static bool check_file(const char *path, enum gg_report_file file)
{
    const char *const *suffixes = files[file].suffixes;
    if (gg_has_suffix(path, suffixes[0]) || gg_has_suffix(path, suffixes[1]) ||
        !gg_holds_data(path))
        return true;
    gg_message("--%s takes the file to write; %s exists and is not named *%s, so it is kept",
               files[file].option.flag, path, suffixes[0]);
    return false;
}

static bool check_request(const struct gg_report_request *request)
{
    for (enum gg_report_file file = 0; file < GG_REPORT_FILE_COUNT; file++) {
        if (request->files[file] && !check_file(request->files[file], file))
            return false;
    }
    if (request->span.from_s >= request->span.to_s) {
        gg_message("--to must be later than --from");
        return false;
    }
    if (request->capture && request->paths->len + request->budgets->len > 1) {
        gg_message("%s is no log, so it cannot be compared or given a budget", request->capture);
        return false;
    }
    if (request->capture && (request->files[GG_REPORT_MARKDOWN] ||
                             request->files[GG_REPORT_JUNIT] || !gg_span_is_whole(request->span))) {
        gg_message("%s is no log, so it takes only --json and --html", request->capture);
        return false;
    }
    for (guint i = 0; i < request->budgets->len; i++) {
        if (request->paths->len == 1 && gg_budget_needs_baseline(request->budgets->pdata[i])) {
            gg_message("--fail-if compares with a baseline; name one with --baseline");
            return false;
        }
    }
    return true;
}

static void destroy_budget(void *budget)
{
    gg_budget_destroy(budget);
}

int gg_report_request_parse(struct gg_report_request *request, int argc, char **argv)
{
    *request = (struct gg_report_request){
        .span = GG_WHOLE_LOG,
        .paths = g_ptr_array_new_with_free_func(g_free),
        .budgets = g_ptr_array_new_with_free_func(destroy_budget),
    };
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    const struct gg_flag flags[] = {
        {&gg_json_option, .given = &request->json},
        {&files[GG_REPORT_HTML].option, .text = &request->files[GG_REPORT_HTML]},
        {&files[GG_REPORT_MARKDOWN].option, .text = &request->files[GG_REPORT_MARKDOWN]},
        {&files[GG_REPORT_JUNIT].option, .text = &request->files[GG_REPORT_JUNIT]},
        {&baseline_option, .parse = add_pattern, .context = patterns},
        {&fail_if_option, .parse = parse_budget, .context = request->budgets},
        {&from_option, .parse = parse_time, .context = &request->span.from_s},
        {&to_option, .parse = parse_time, .context = &request->span.to_s},
        {&process_option, .text = &request->process},
        {0},
    };
    char **operands =
        gg_parse_flags(&(struct gg_usage){synopsis, flags, .notes = notes}, argc, argv);
    if (!*operands) {
        gg_message("report: name a log or a capture; see --help");
        return GG_EXIT_USAGE;
    }
    for (guint i = 0; i < patterns->len; i++) {
        if (!add_baselines(request->paths, patterns->pdata[i], operands))
            return EXIT_FAILURE;
    }
    request->baseline_count = request->paths->len;
    while (*operands)
        g_ptr_array_add(request->paths, g_strdup(*operands++));
    for (guint i = 0; i < request->paths->len; i++) {
        const char *path = request->paths->pdata[i];
        if (gg_has_suffix(path, ".json") && !gg_log_is_json(path))
            request->capture = path;
    }
    return check_request(request) ? 0 : GG_EXIT_USAGE;
}

void gg_report_request_finish(struct gg_report_request *request)
{
    g_ptr_array_unref(request->paths);
    g_ptr_array_unref(request->budgets);
}
