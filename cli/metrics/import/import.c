#include "cli/metrics/import/import.h"

#include "cli/common/common.h"
#include "cli/metrics/import/convert.h"
#include "common/base/error.h"
#include "common/base/ini.h"
#include "common/base/path.h"
#include "common/base/text.h"
#include "common/tool/files.h"
#include "common/tool/save.h"
#include "common/tool/terminal.h"
#include "counters/catalog/metric.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define HEADING                                                                                    \
    "# Made by `gpugauge metrics import` from Intel's XML, which is under the MIT licence.\n"
#define MAX_CHOSEN 64

static const char synopsis[] =
    "usage: gpugauge metrics import [OPTION...] XML\n\n"
    "Turns Intel's catalogue of hardware counters for one GPU into a metric file. Its sets can\n"
    "then be used as `--set oa-render-basic`; `gpugauge metrics list` names them.\n";

static const struct gg_option set_option = {
    .flag = "set",
    .argument = "NAME,...",
    .help = "only these sets, by Intel's names: RenderBasic,ComputeBasic"};
static const struct gg_option output_option = {
    .flag = "output",
    .argument = "FILE",
    .help = "in place of ~/.config/gpugauge/metrics/intel-CHIPSET.ini; - prints it"};

static const char notes[] =
    "The files, such as oa-tglgt2.xml, are in the sources of IGT (lib/i915/perf-configs and\n"
    "lib/xe/oa-configs) and of Mesa (src/intel/perf).\n";

struct import {
    struct gg_conversion conversion;
    const char *output;
    struct {
        const char *name;
        bool found;
    } chosen[MAX_CHOSEN];
    size_t chosen_count;
};

static void on_set(void *context, const struct gg_xml_element *set)
{
    struct import *import = context;
    bool wanted = import->chosen_count == 0;
    for (size_t i = 0; i < import->chosen_count; i++) {
        if (strcasecmp(import->chosen[i].name, gg_xml_attribute(set, "symbol_name")) == 0)
            wanted = import->chosen[i].found = true;
    }
    if (wanted && ftell(import->conversion.out) <= GG_INI_MAX_SIZE)
        gg_convert_set(&import->conversion, set);
}

static bool convert_file(struct import *import)
{
    struct gg_conversion *conversion = &import->conversion;
    fprintf(conversion->out, HEADING "[file]\nversion = %d\n", GG_METRIC_FILE_VERSION);
    if (!gg_xml_read_sets(conversion->path, on_set, import))
        return false;
    if (fflush(conversion->out) != 0 || ferror(conversion->out)) {
        gg_fail_memory();
        return false;
    }
    if (ftell(conversion->out) > GG_INI_MAX_SIZE) {
        gg_fail(EFBIG, "%s would make a metric file of over %d MiB: choose sets with --set",
                conversion->path, GG_INI_MAX_SIZE >> 20);
        return false;
    }
    for (size_t i = 0; i < import->chosen_count; i++) {
        if (!import->chosen[i].found) {
            gg_fail(ENOENT, "%s has no set %s", conversion->path, import->chosen[i].name);
            return false;
        }
    }
    if (!conversion->metrics) {
        gg_fail(EINVAL, "%s holds no usable metric set", conversion->path);
        return false;
    }
    return true;
}

/* Never overwrites a file that an import did not write. */
static bool may_replace(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    char line[sizeof HEADING] = "";
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool allowed = file && (!fgets(line, sizeof line, file) || strcmp(line, HEADING) == 0);
    if (file)
        fclose(file);
    if (!allowed) {
        gg_fail(EEXIST, "%s is not from an earlier import, and is left as it is", path);
        return false;
    }
    return true;
}

static bool save(const char *path, const char *text, size_t size)
{
    struct gg_save file;
    return may_replace(path) && gg_save_begin_named(&file, path) == 0 &&
           gg_save_commit(&file, fwrite(text, 1, size, file.stream) == size) == 0;
}

static bool print_output(const char *text, size_t size)
{
    if (fwrite(text, 1, size, stdout) != size || fflush(stdout) != 0) {
        gg_fail(errno, "cannot write the output: %s", strerror(errno));
        return false;
    }
    return true;
}

static bool write_output(const struct import *import, const char *text, size_t size)
{
    const struct gg_conversion *conversion = &import->conversion;
    const char *path = import->output;
    char default_path[PATH_MAX];
    if (path && strcmp(path, "-") == 0)
        return print_output(text, size);
    if (!path) {
        char name[64];
        snprintf(name, sizeof name, "metrics/intel-%s.ini", conversion->chipset);
        if (!gg_config_path(name, default_path, sizeof default_path)) {
            gg_fail(ENOENT, "there is no home folder to save in: use --output");
            return false;
        }
        gg_make_parent_folders(default_path);
        path = default_path;
    }
    if (!save(path, text, size))
        return false;
    gg_printf(stdout, "Wrote %zu sets with %zu metrics for %s to %s.\n", conversion->sets,
              conversion->metrics, conversion->chipset, path);
    if (conversion->query_only)
        printf("%zu counters exist only in a program's own queries, and are left out.\n",
               conversion->query_only);
    return true;
}

static int parse_sets(const struct gg_flag *flag, char *names)
{
    struct import *import = flag->context;
    for (char *name; (name = gg_next_item(&names, ", "));) {
        if (import->chosen_count == MAX_CHOSEN)
            return gg_fail(E2BIG, "takes at most %d sets", MAX_CHOSEN);
        import->chosen[import->chosen_count++].name = name;
    }
    return 0;
}

int gg_metrics_import(int argc, char **argv)
{
    struct import import = {0};
    const struct gg_flag flags[] = {
        {&set_option, .parse = parse_sets, .context = &import},
        {&output_option, .text = &import.output},
        {0},
    };
    const struct gg_usage usage = {synopsis, flags, .notes = notes};
    char **operands = gg_parse_flags(&usage, argc, argv);
    if (!operands[0] || operands[1]) {
        gg_print_usage(&usage, stderr);
        return GG_EXIT_USAGE;
    }
    import.conversion.path = operands[0];
    struct gg_conversion *conversion = &import.conversion;
    char *text = NULL;
    size_t size = 0;
    conversion->out = open_memstream(&text, &size);
    conversion->names = json_object();
    if (!conversion->out)
        gg_fail_memory();
    bool done = conversion->out && convert_file(&import) && write_output(&import, text, size);
    if (!done)
        gg_message("%s", gpugauge_last_error());
    else if (conversion->problems)
        gg_message("%zu counters or sets could not be imported", conversion->problems);
    if (conversion->out)
        fclose(conversion->out);
    json_decref(conversion->names);
    free(text);
    return done && !conversion->problems ? EXIT_SUCCESS : EXIT_FAILURE;
}
