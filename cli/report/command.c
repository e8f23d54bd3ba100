#include "cli/common/command.h"
#include "cli/common/common.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "report/analyse/budget.h"
#include "report/analyse/report.h"
#include "report/capture/capture.h"
#include "report/print/html.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define EXIT_OVER_BUDGET 3

static const char synopsis[] =
    "usage: gpugauge report [OPTION...] LOG...\n"
    "       gpugauge report [--json] [--html FILE] CAPTURE.json\n"
    "\n"
    "Reports on frame logs of gpugauge, MangoHud or PresentMon. Several logs are compared with\n"
    "the first. Of a frame capture, it ranks the passes and draws by cost.\n";

static const struct gg_option html_option = {
    .flag = "html", .argument = "FILE", .help = "also write a page that works offline"};
static const struct gg_option baseline_option = {
    .flag = "baseline",
    .argument = "LOG",
    .help = "compare with this log; given several times, with their mean"};
static const struct gg_option fail_if_option = {
    .flag = "fail-if",
    .argument = "FORMULA",
    .help = "exit with status 3 if it is true of a log; may be repeated"};
static const struct gg_option process_option = {
    .flag = "process",
    .argument = "NAME",
    .help = "the program or process id to take from a PresentMon log"};

static const char notes[] =
    "A formula uses figures, and columns with .min, .mean or .max, each also after \"baseline.\":\n"
    "  frames duration_s avg_fps low_1pct_fps low_0_1pct_fps avg_ms min_ms p50_ms p90_ms p95_ms\n"
    "  p99_ms p99_9_ms max_ms stutters stutter_time_pct gpu_limited_pct cpu_limited_pct\n"
    "  waiting_pct throttled_s throttled_pct avg_power_w energy_per_frame_j\n"
    "regression_pct.FIGURE is how much worse it is than the baseline, or 0 within noise.FIGURE.\n"
    "  --fail-if 'low_1pct_fps < 45 || gpu_temp_c.max > 90'\n"
    "  --baseline old.csv --fail-if 'regression_pct.avg_fps > 3'\n";

/* Both arrays have argc elements, so they cannot overflow. */
struct request {
    bool json;
    const char *html;
    const char *process;
    const char *capture; /* one of the paths, or NULL */
    const char **paths;  /* the baselines first */
    size_t path_count;
    size_t baseline_count;
    struct gg_budget **budgets;
    size_t budget_count;
};

static void add_path(struct request *request, const char *path)
{
    request->paths[request->path_count++] = path;
    if (gg_has_suffix(path, ".json"))
        request->capture = path;
}

static int parse_baseline(const struct gg_flag *flag, char *path)
{
    add_path(flag->context, path);
    return 0;
}

static int parse_budget(const struct gg_flag *flag, char *formula)
{
    struct request *request = flag->context;
    struct gg_budget *budget = gg_budget_create(formula);
    if (!budget) {
        g_autofree char *cause = g_strdup(gpugauge_last_error());
        return gg_fail(EINVAL, "'%.200s': %s", formula, cause);
    }
    request->budgets[request->budget_count++] = budget;
    return 0;
}

/* Keeps `report --html a.csv b.csv` from overwriting the log a.csv. */
static bool would_overwrite_other_file(const char *page)
{
    struct stat status;
    return !gg_has_suffix(page, ".html") && !gg_has_suffix(page, ".htm") &&
           stat(page, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

static bool check_request(const struct request *request)
{
    if (request->html && would_overwrite_other_file(request->html)) {
        gg_message(
            "--html takes the page to write; %s exists and is not named *.html, so it is kept",
            request->html);
        return false;
    }
    if (request->capture && request->path_count + request->budget_count > 1) {
        gg_message("%s is no log, so it cannot be compared or given a budget", request->capture);
        return false;
    }
    for (size_t i = 0; i < request->budget_count; i++) {
        if (request->path_count == 1 && gg_budget_needs_baseline(request->budgets[i])) {
            gg_message("--fail-if compares with a baseline; name one with --baseline");
            return false;
        }
    }
    return true;
}

static bool parse_arguments(struct request *request, int argc, char **argv)
{
    const struct gg_flag flags[] = {
        {&gg_json_option, .given = &request->json},
        {&html_option, .text = &request->html},
        {&baseline_option, .parse = parse_baseline, .context = request},
        {&fail_if_option, .parse = parse_budget, .context = request},
        {&process_option, .text = &request->process},
        {0},
    };
    char **paths = gg_parse_flags(&(struct gg_usage){synopsis, flags, .notes = notes}, argc, argv);
    request->baseline_count = request->path_count;
    if (!*paths) {
        gg_message("report: name a log or a capture; see --help");
        return false;
    }
    while (*paths)
        add_path(request, *paths++);
    return check_request(request);
}

static void print_warnings(const struct gg_log *log, size_t first)
{
    for (size_t i = first; i < json_array_size(log->warnings); i++)
        gg_message("warning: %s: %s", log->path,
                   json_string_value(json_array_get(log->warnings, i)));
}

static bool load_runs(struct gg_report *report, const struct request *request)
{
    for (size_t i = 0; i < request->path_count; i++) {
        struct gg_log *log = gg_log_read(request->paths[i], request->process);
        if (!log)
            return false;
        print_warnings(log, 0);
        if (!gg_run_init(&report->runs[report->run_count++], log, request->path_count > 1))
            return false;
        report->runs[i].is_baseline = i < report->baseline_count;
    }
    gg_report_name_runs(report);
    for (size_t i = report->baseline_count; i < report->run_count; i++) {
        const size_t printed = json_array_size(report->runs[i].log->warnings);
        gg_report_warn_of_differences(report, &report->runs[i]);
        print_warnings(report->runs[i].log, printed);
    }
    return true;
}

static int print_last_error(void)
{
    gg_message("%s", gpugauge_last_error());
    return EXIT_FAILURE;
}

static bool write_page(const struct gg_report *report, json_t *document, const char *path)
{
    struct gpugauge_catalog *catalog = gg_load_catalog(NULL);
    if (!catalog)
        return false;
    gg_report_add_plots(report, catalog, document);
    gpugauge_catalog_destroy(catalog);
    return gg_html_write(path, document);
}

static int show_report(struct gg_report *report, const struct request *request)
{
    static const int statuses[] = {
        [GG_OUTCOME_PASSED] = EXIT_SUCCESS,
        [GG_OUTCOME_UNKNOWN] = EXIT_FAILURE,
        [GG_OUTCOME_FAILED] = EXIT_OVER_BUDGET,
    };
    enum gg_budget_outcome worst = GG_OUTCOME_PASSED;
    for (size_t i = 0; i < request->budget_count; i++) {
        enum gg_budget_outcome outcome = gg_budget_evaluate(request->budgets[i], report);
        worst = GG_MAX(worst, outcome);
    }

    json_t *document = gg_report_json(report), *result;
    if (request->json)
        gg_print_json(document);
    else
        gg_report_print(report, stdout);
    fflush(stdout);
    size_t index;
    json_array_foreach (report->budgets, index, result) {
        fputs("gpugauge: ", stderr);
        gg_print_budget(stderr, result);
    }
    bool written = !request->html || write_page(report, document, request->html);
    json_decref(document);
    return written ? statuses[worst] : print_last_error();
}

static int report_logs(const struct request *request)
{
    bool first_is_baseline = request->baseline_count == 0 && request->path_count > 1;
    struct gg_report report = {
        .runs = calloc(request->path_count, sizeof *report.runs),
        .baseline_count = first_is_baseline ? 1 : request->baseline_count,
        .budgets_cover_baselines = first_is_baseline,
        .budgets = json_array(),
    };
    if (!report.runs)
        gg_fail_memory();
    int status = report.runs && load_runs(&report, request) ? show_report(&report, request)
                                                            : print_last_error();
    for (size_t i = 0; i < report.run_count; i++)
        gg_run_finish(&report.runs[i]);
    free(report.runs);
    json_decref(report.budgets);
    return status;
}

/* "draws" and "labels" are left out, because the page derives them from the capture's tree. */
static bool write_capture_page(json_t *capture, const char *path)
{
    json_t *page = json_copy(capture);
    json_object_del(page, "draws");
    json_object_del(page, "labels");
    json_object_set_new(page, "fields", gg_describe_fields());
    bool written = gg_html_write(path, page);
    json_decref(page);
    return written;
}

static int report_capture(const struct request *request)
{
    json_t *capture = gg_capture_read(request->capture);
    bool done = capture && gg_capture_rank(capture) &&
                (!request->html || write_capture_page(capture, request->html));
    json_object_del(json_object_get(capture, "image"), "png");
    if (done && request->json)
        gg_print_json(capture);
    else if (done)
        gg_capture_print(capture, stdout);
    json_decref(capture);
    return done ? EXIT_SUCCESS : print_last_error();
}

static int run(int argc, char **argv)
{
    struct request request = {.paths = calloc((size_t)argc, sizeof *request.paths),
                              .budgets = calloc((size_t)argc, sizeof *request.budgets)};
    int status = GG_EXIT_USAGE;
    if (!request.paths || !request.budgets) {
        gg_fail_memory();
        status = print_last_error();
    } else if (parse_arguments(&request, argc, argv)) {
        status = request.capture ? report_capture(&request) : report_logs(&request);
    }
    for (size_t i = 0; i < request.budget_count; i++)
        gg_budget_destroy(request.budgets[i]);
    free(request.budgets);
    free(request.paths);
    return status;
}

const struct gg_command gg_command_report = {
    "report", "figures, comparisons and pages from logs and captures", run};
