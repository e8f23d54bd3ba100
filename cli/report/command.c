#include "cli/common/command.h"
#include "cli/common/common.h"
#include "cli/report/request.h"
#include "common/tool/save.h"
#include "report/capture/capture.h"
#include "report/print/ci.h"
#include "report/print/comparison.h"
#include "report/print/html.h"

#include <stdlib.h>

#define EXIT_OVER_BUDGET 3

static void print_warnings(const struct gg_log *log, size_t first)
{
    for (size_t i = first; i < json_array_size(log->warnings); i++)
        gg_message("warning: %s: %s", log->path,
                   json_string_value(json_array_get(log->warnings, i)));
}

static bool load_runs(struct gg_report *report, const struct gg_report_request *request)
{
    for (guint i = 0; i < request->paths->len; i++) {
        struct gg_log *log = gg_log_read(request->paths->pdata[i], request->process);
        if (!log)
            return false;
        const bool usable = gg_run_init(&report->runs[report->run_count++], log, request->span);
        print_warnings(log, 0);
        if (!usable)
            return false;
    }
    gg_report_prepare(report);
    for (struct gg_run *run = report->runs; run < report->runs + report->run_count; run++) {
        const size_t printed = json_array_size(run->log->warnings);
        gg_report_warn_of_differences(report, run);
        print_warnings(run->log, printed);
    }
    return true;
}

static int print_last_error(void)
{
    gg_message("%s", gpugauge_last_error());
    return EXIT_FAILURE;
}

static bool write_page(const struct gg_report *report, const char *path)
{
    struct gpugauge_catalog *catalog = gg_load_catalog(NULL);
    if (!catalog)
        return false;
    json_t *document = gg_report_json(report);
    gg_report_add_plots(report, catalog, document);
    gpugauge_catalog_destroy(catalog);
    const bool written = gg_html_write(path, document);
    json_decref(document);
    return written;
}

static bool write_file(const struct gg_report *report, enum gg_report_file file, const char *path)
{
    if (file == GG_REPORT_HTML)
        return write_page(report, path);
    struct gg_save save;
    if (gg_save_begin_named(&save, path) < 0)
        return false;
    (file == GG_REPORT_JUNIT ? gg_report_print_junit : gg_report_print_markdown)(report,
                                                                                 save.stream);
    return gg_save_commit(&save, true) == 0;
}

static int show_report(struct gg_report *report, const struct gg_report_request *request)
{
    static const int statuses[] = {
        [GG_OUTCOME_PASSED] = EXIT_SUCCESS,
        [GG_OUTCOME_UNKNOWN] = EXIT_FAILURE,
        [GG_OUTCOME_FAILED] = EXIT_OVER_BUDGET,
    };
    enum gg_budget_outcome worst = GG_OUTCOME_PASSED;
    for (guint i = 0; i < request->budgets->len; i++) {
        enum gg_budget_outcome outcome = gg_budget_evaluate(request->budgets->pdata[i], report);
        worst = GG_MAX(worst, outcome);
    }

    if (request->json) {
        json_t *document = gg_report_json(report);
        gg_print_json(document);
        json_decref(document);
    } else {
        gg_report_print(report, stdout);
    }
    fflush(stdout);
    for (size_t i = 0; i < json_array_size(report->budgets); i++) {
        fputs("gpugauge: ", stderr);
        gg_print_budget(stderr, json_array_get(report->budgets, i));
    }
    int status = statuses[worst];
    for (enum gg_report_file file = 0; file < GG_REPORT_FILE_COUNT; file++) {
        if (request->files[file] && !write_file(report, file, request->files[file]))
            status = print_last_error();
    }
    return status;
}

/* Prints the last error, and puts it in the files for CI too. */
static int fail_report(const struct gg_report_request *request)
{
    static void (*const print_error[GG_REPORT_FILE_COUNT])(const char *error, FILE *stream) = {
        [GG_REPORT_MARKDOWN] = gg_print_markdown_error, [GG_REPORT_JUNIT] = gg_print_junit_error};
    g_autofree char *error = g_strdup(gpugauge_last_error());
    gg_message("%s", error);
    for (enum gg_report_file file = 0; file < GG_REPORT_FILE_COUNT; file++) {
        struct gg_save save;
        if (!request->files[file] || !print_error[file] ||
            gg_save_begin_named(&save, request->files[file]) < 0)
            continue;
        print_error[file](error, save.stream);
        gg_save_commit(&save, true);
    }
    return EXIT_FAILURE;
}

static int report_logs(const struct gg_report_request *request)
{
    bool first_is_baseline = request->baseline_count == 0 && request->paths->len > 1;
    struct gg_report report = {
        .runs = g_new0(struct gg_run, request->paths->len),
        .baseline_count = first_is_baseline ? 1 : request->baseline_count,
        .budgets_cover_baselines = first_is_baseline,
        .budgets = json_array(),
    };
    int status = load_runs(&report, request) ? show_report(&report, request) : fail_report(request);
    gg_report_finish(&report);
    return status;
}

/* The rankings of nodes are left out, because the page derives them from the capture's tree. */
static bool write_capture_page(json_t *capture, const char *path)
{
    json_t *page = json_copy(capture);
    json_object_del(page, "passes");
    json_object_del(page, "transfers");
    json_object_del(page, "draws");
    json_object_del(page, "labels");
    json_object_set_new(page, "fields", gg_describe_fields());
    bool written = gg_html_write(path, page);
    json_decref(page);
    return written;
}

static int report_capture(const struct gg_report_request *request)
{
    const char *page = request->files[GG_REPORT_HTML];
    json_t *capture = gg_capture_read(request->capture);
    bool done = capture && gg_capture_rank(capture) && (!page || write_capture_page(capture, page));
    gg_capture_drop_pictures(capture);
    if (done && request->json)
        gg_print_json(capture);
    else if (done)
        gg_capture_print(capture, stdout);
    json_decref(capture);
    return done ? EXIT_SUCCESS : print_last_error();
}

static int run(int argc, char **argv)
{
    struct gg_report_request request;
    int status = gg_report_request_parse(&request, argc, argv);
    if (status == EXIT_FAILURE)
        fail_report(&request);
    else if (status == 0)
        status = request.capture ? report_capture(&request) : report_logs(&request);
    gg_report_request_finish(&request);
    return status;
}

const struct gg_command gg_command_report = {
    "report", "figures, comparisons and pages from logs and captures", run};
