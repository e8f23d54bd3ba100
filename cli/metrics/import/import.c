/* The command: which GPUs' sets are wanted, and where they come from. */
#include "cli/metrics/import/import.h"

#include "cli/common/common.h"
#include "cli/metrics/import/file.h"
#include "cli/metrics/import/mesa.h"
#include "common/base/error.h"
#include "common/base/ini.h"
#include "common/base/text.h"
#include "common/tool/files.h"
#include "common/tool/terminal.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>

static const char synopsis[] =
    "usage: gpugauge metrics import [OPTION...] [SOURCE]\n\n"
    "Gets Intel's sets of hardware counters for this machine's GPUs. They can then be used as\n"
    "`--set oa-render-basic`; `gpugauge metrics list` names them.\n";

static const struct gg_option set_option = {
    .flag = "set",
    .argument = "NAME,...",
    .help = "only these sets, by Intel's names: RenderBasic,ComputeBasic"};
static const struct gg_option output_option = {
    .flag = "output",
    .argument = "FILE",
    .help = "in place of ~/.config/gpugauge/metrics/intel-CHIPSET.ini; - prints it"};
static const struct gg_option package_option = {
    .flag = "package",
    .argument = "FOLDER",
    .help = "write the sets of all Intel GPUs there, for share/gpugauge/intel-sets"};

static const char notes[] =
    "Intel publishes the sets in Mesa's source. With no SOURCE, apt or dnf fetches the\n"
    "distribution's source package, without root. SOURCE is a folder or tar archive of Mesa's\n"
    "source, or one file such as oa-tglgt2.xml, from Mesa or IGT.\n";

#define NOBODY_HAS_THEM "Intel publishes none"
#define IGT_HAS_IT(folder) "import its file from " folder " in the source of igt-gpu-tools"

/* No newer Mesa will help these, so nothing is fetched for them. */
static const struct {
    const char *chipset;
    const char *advice;
} not_in_mesa[] = {
    {"sklgt1", NOBODY_HAS_THEM},
    {"kblgt1", NOBODY_HAS_THEM},
    {"kblgt4", NOBODY_HAS_THEM},
    {"cflgt1", NOBODY_HAS_THEM},
    {"cnl", IGT_HAS_IT("lib/i915/perf-configs")},
    {"pvc", IGT_HAS_IT("lib/xe/oa-configs")},
};

struct import_options {
    struct gg_import_request request;
    const char *source;
    const char *gpu;
    const char *package;
};

static const char *why_not_in_mesa(const char *chipset)
{
    for (size_t i = 0; i < GG_COUNT(not_in_mesa); i++) {
        if (strcmp(not_in_mesa[i].chipset, chipset) == 0)
            return not_in_mesa[i].advice;
    }
    return NULL;
}

struct contents {
    size_t sets, metrics;
    char first_set[128];
};

static void count_section(void *context, const char *kind, const char *name, unsigned line)
{
    (void)line;
    struct contents *contents = context;
    contents->metrics += strcmp(kind, "metric") == 0;
    if (strcmp(kind, "set") == 0 && contents->sets++ == 0)
        g_strlcpy(contents->first_set, name, sizeof contents->first_set);
}

static void skip_entry(void *context, const char *key, const char *value, unsigned line)
{
    (void)context, (void)key, (void)value, (void)line;
}

static void skip_problem(void *context, const char *cause, unsigned line)
{
    (void)context, (void)cause, (void)line;
}

/* Finds the file that is loaded for a chipset. False if there is none, or it holds no set. */
static bool read_contents(const char *chipset, char path[PATH_MAX], struct contents *contents)
{
    static const struct gg_ini_handler handler = {count_section, skip_entry, skip_problem};
    *contents = (struct contents){0};
    return (gg_find_imported_sets(chipset, path) || gg_find_installed_sets(chipset, path)) &&
           gg_ini_read_file(path, &handler, contents) && contents->sets;
}

static const char *chipset_of(const struct gpugauge_gpu *gpu)
{
    struct gg_chipsets chipsets = {0};
    gg_chipsets_add_gpu(&chipsets, gpu);
    return chipsets.names[0];
}

static void print_how_to_try(const struct gpugauge_machine *machine, const char *chipset)
{
    char path[PATH_MAX];
    struct contents contents;
    const struct gpugauge_gpu *gpu;
    for (size_t i = 0; (gpu = gpugauge_machine_gpu_at(machine, i)); i++) {
        if (g_strcmp0(chipset_of(gpu), chipset) == 0 && read_contents(chipset, path, &contents)) {
            gg_printf(stdout, "Try: gpugauge sample %s%s%s--set %s\n", i ? "--gpu " : "",
                      i ? gpu->id : "", i ? " " : "", contents.first_set);
            return;
        }
    }
    printf("This machine has no %s GPU, so the file is loaded only for a recording of one.\n",
           chipset);
}

static bool import_xml(const struct gpugauge_machine *machine, const char *xml,
                       const struct gg_import_request *request)
{
    char chipset[GG_CHIPSET_SIZE];
    bool imported = gg_import_file(xml, request, chipset);
    if (imported && !request->output)
        print_how_to_try(machine, chipset);
    return imported;
}

/* The chipsets of the machine's Intel GPUs, or of the one that is named. Says why one has none. */
static struct gg_chipsets choose_chipsets(const struct gpugauge_machine *machine, const char *name)
{
    struct gg_chipsets chipsets = {0};
    const struct gpugauge_gpu *named = NULL, *gpu;
    if (name && !gg_choose_gpu(machine, name, &named))
        return chipsets;
    bool has_intel = false;
    for (size_t i = 0; (gpu = gpugauge_machine_gpu_at(machine, i)); i++) {
        if ((named && gpu != named) || gpu->vendor_id != GG_VENDOR_INTEL)
            continue;
        has_intel = true;
        const char *chipset = chipset_of(gpu);
        if (!chipset)
            gg_message("%s (%s): sets exist from Haswell to Panther Lake, and device %04x is not "
                       "among them",
                       gpu->id, gpu->name, gpu->device_id);
        else if (why_not_in_mesa(chipset))
            gg_message("%s (%s): Mesa has no sets for %s; %s", gpu->id, gpu->name, chipset,
                       why_not_in_mesa(chipset));
        else
            gg_chipsets_add_gpu(&chipsets, gpu);
    }
    if (!has_intel && named)
        gg_message("%s (%s) is no Intel GPU", named->id, named->name);
    else if (!has_intel)
        gg_message("this machine has no Intel GPU; for another machine, name its oa-CHIPSET.xml");
    return chipsets;
}

/* Reports the chipsets whose sets are here already, and returns the others. */
static struct gg_chipsets drop_present(const struct gpugauge_machine *machine,
                                       const struct gg_chipsets *chipsets)
{
    struct gg_chipsets missing = {0};
    for (size_t i = 0; i < chipsets->count; i++) {
        const char *chipset = chipsets->names[i];
        char path[PATH_MAX];
        struct contents contents;
        if (!read_contents(chipset, path, &contents)) {
            missing.names[missing.count++] = chipset;
            continue;
        }
        gg_printf(stdout, "%zu sets with %zu metrics for %s are already in %s.\n", contents.sets,
                  contents.metrics, chipset, path);
        if (gg_find_imported_sets(chipset, path))
            puts("To import them anew, remove that file first.");
        print_how_to_try(machine, chipset);
    }
    return missing;
}

/* False if this Mesa lacks the chipset's file, which is then reported. */
static bool find_xml(const struct gg_mesa *mesa, const struct import_options *options,
                     const char *chipset, char xml[PATH_MAX])
{
    if (gg_format_path(xml, "%s/oa-%s.xml", mesa->folder, chipset) == 0 && access(xml, F_OK) == 0)
        return true;
    gg_message("%s has no src/intel/perf/oa-%s.xml: %s too old for that GPU", mesa->name, chipset,
               options->source ? "it is not Mesa's source, or is"
                               : "the newest Mesa in the distribution's repositories is");
    return false;
}

static bool import_for_gpus(const struct gpugauge_machine *machine,
                            const struct import_options *options)
{
    const struct gg_import_request *request = &options->request;
    struct gg_chipsets chipsets = choose_chipsets(machine, options->gpu);
    if (!chipsets.count)
        return false;
    if (request->output && chipsets.count > 1) {
        gg_message("--output takes the sets of one GPU: choose it with --gpu");
        return false;
    }
    if (!options->source && !request->output && !request->set_count)
        chipsets = drop_present(machine, &chipsets);
    if (!chipsets.count)
        return true;

    struct gg_mesa mesa;
    bool is_open = gg_mesa_open(&mesa, options->source, &chipsets);
    bool has_all = true, imported = is_open;
    for (size_t i = 0; is_open && i < chipsets.count; i++) {
        char xml[PATH_MAX];
        if (find_xml(&mesa, options, chipsets.names[i], xml))
            imported &= import_xml(machine, xml, request);
        else
            has_all = false;
    }
    if (!has_all)
        gg_message("%s", GG_MESA_DOWNLOAD_ADVICE);
    gg_mesa_close(&mesa);
    return imported && has_all;
}

/* A package may be made from a Mesa that lacks the newest GPUs. */
static bool import_for_package(const struct import_options *options)
{
    const struct gg_chipsets all = gg_chipsets_all();
    struct gg_chipsets chipsets = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!why_not_in_mesa(all.names[i]))
            chipsets.names[chipsets.count++] = all.names[i];
    }
    struct gg_import_request request = options->request;
    request.is_for_package = true;
    struct gg_mesa mesa;
    bool sound = gg_mesa_open(&mesa, options->source, &chipsets);
    size_t written = 0;
    for (size_t i = 0; sound && i < chipsets.count; i++) {
        char xml[PATH_MAX], chipset[GG_CHIPSET_SIZE];
        if (!find_xml(&mesa, options, chipsets.names[i], xml))
            continue;
        g_autofree char *output =
            g_strdup_printf("%s/" GG_INTEL_SETS_NAME, options->package, chipsets.names[i]);
        gg_make_parent_folders(output);
        request.output = output;
        sound = gg_import_file(xml, &request, chipset);
        written++;
    }
    gg_mesa_close(&mesa);
    return sound && written;
}

static bool import_for_machine(const struct import_options *options, bool is_xml)
{
    struct gpugauge_machine *machine = gpugauge_machine_create(NULL);
    if (!machine) {
        gg_message("%s", gpugauge_last_error());
        return false;
    }
    bool imported = is_xml ? import_xml(machine, options->source, &options->request)
                           : import_for_gpus(machine, options);
    gpugauge_machine_destroy(machine);
    return imported;
}

static int parse_sets(const struct gg_flag *flag, char *names)
{
    struct gg_import_request *request = flag->context;
    for (char *name; (name = gg_next_item(&names, ", "));) {
        if (request->set_count == GG_IMPORT_MAX_SETS)
            return gg_fail(E2BIG, "takes at most %d sets", GG_IMPORT_MAX_SETS);
        request->sets[request->set_count++] = name;
    }
    return 0;
}

/* What is wrong with the combination of options, or NULL. */
static const char *find_conflict(const struct import_options *options, bool is_xml)
{
    if (options->package && (options->gpu || options->request.output))
        return "--package goes with neither --gpu nor --output";
    if (is_xml && (options->package || options->gpu))
        return "--gpu and --package choose from Mesa's source: name its folder or tar archive";
    return NULL;
}

int gg_metrics_import(int argc, char **argv)
{
    struct import_options options = {0};
    const struct gg_flag flags[] = {
        {&gg_gpu_option, .text = &options.gpu},
        {&set_option, .parse = parse_sets, .context = &options.request},
        {&output_option, .text = &options.request.output},
        {&package_option, .text = &options.package},
        {0},
    };
    const struct gg_usage usage = {synopsis, flags, .notes = notes};
    char **operands = gg_parse_flags(&usage, argc, argv);
    if (operands[0] && operands[1]) {
        gg_print_usage(&usage, stderr);
        return GG_EXIT_USAGE;
    }
    options.source = operands[0];
    const bool is_xml = options.source && !gg_is_mesa_source(options.source);
    const char *conflict = find_conflict(&options, is_xml);
    if (conflict) {
        gg_message("%s", conflict);
        return GG_EXIT_USAGE;
    }
    options.request.skips_extended = !is_xml;
    bool done =
        options.package ? import_for_package(&options) : import_for_machine(&options, is_xml);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
