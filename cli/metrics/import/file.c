#include "cli/metrics/import/file.h"

#include "common/base/error.h"
#include "common/base/ini.h"
#include "common/base/path.h"
#include "common/base/text.h"
#include "common/tool/files.h"
#include "common/tool/message.h"
#include "common/tool/save.h"
#include "common/tool/terminal.h"
#include "counters/catalog/intel-sets.h"
#include "counters/catalog/metric.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

struct import {
    const struct gg_import_request *request;
    struct gg_conversion conversion;
    bool found[GG_IMPORT_MAX_SETS];
    size_t skipped;
};

static void on_set(void *context, const struct gg_xml_element *set)
{
    struct import *import = context;
    const char *symbol = gg_xml_attribute(set, "symbol_name");
    bool wanted = import->request->set_count == 0;
    if (wanted && import->request->skips_extended && gg_starts_with(symbol, "Ext")) {
        import->skipped++;
        return;
    }
    for (size_t i = 0; i < import->request->set_count; i++) {
        if (strcasecmp(import->request->sets[i], symbol) == 0)
            wanted = import->found[i] = true;
    }
    if (wanted && ftell(import->conversion.out) <= GG_INI_MAX_SIZE)
        gg_convert_set(&import->conversion, set);
}

static bool convert_file(struct import *import)
{
    struct gg_conversion *conversion = &import->conversion;
    fprintf(conversion->out, GG_IMPORT_HEADING "[file]\nversion = %d\n", GG_METRIC_FILE_VERSION);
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
    for (size_t i = 0; i < import->request->set_count; i++) {
        if (!import->found[i]) {
            gg_fail(ENOENT, "%s has no set %s", conversion->path, import->request->sets[i]);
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
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0) ||
        gg_is_imported(path))
        return true;
    gg_fail(EEXIST, "%s is not from an earlier import, and is left as it is", path);
    return false;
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
    const char *path = import->request->output;
    char default_path[PATH_MAX];
    if (path && strcmp(path, "-") == 0)
        return print_output(text, size);
    if (!path) {
        char name[64];
        snprintf(name, sizeof name, "metrics/" GG_INTEL_SETS_NAME, conversion->chipset);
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
    if (import->skipped)
        printf("%zu extended sets (Ext1 and so on) are left out, unless --set names them.\n",
               import->skipped);
    return true;
}

bool gg_import_file(const char *xml, const struct gg_import_request *request,
                    char chipset[GG_CHIPSET_SIZE])
{
    struct import import = {request, .conversion.path = xml};
    struct gg_conversion *conversion = &import.conversion;
    conversion->config_suffix = request->is_for_package ? ".installed" : "";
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
    memcpy(chipset, conversion->chipset, GG_CHIPSET_SIZE);
    return done && !conversion->problems;
}
