/* Keeps serial numbers, user names and other programs' names out of a recording. */
#include "common/base/text.h"
#include "counters/recording/format.h"

#include <fnmatch.h>
#include <stdlib.h>

/* In these files, only lines that start with one of the listed prefixes are kept. */
static const struct scrub_filter {
    const char *pattern;
    const char *prefixes[10];
} filters[] = {
    {"/proc/cpuinfo", {"model name"}},
    {"/proc/stat", {"cpu"}},
    {"/proc/*/status", {"VmRSS", "CapEff"}},
    {"/proc/*/comm", {"kthreadd"}},
    {"/proc/*/fd/*", {"/dev/dri/"}},
    {"/proc/*/fdinfo/*",
     {"drm-driver", "drm-pdev", "drm-client-id", "drm-engine-", "drm-cycles-", "drm-total-",
      "drm-resident-", "drm-memory-"}},
    {"/proc/driver/nvidia/gpus/*", {"Model"}},
    {"/proc/driver/nvidia/version", {NULL}},
    {"*/os-release", {"PRETTY_NAME"}},
    {"*/uevent", {"DRIVER", "PCI_", "OF_COMPATIBLE"}},
    {"*/unique_id", {NULL}},
    {"*serial*", {NULL}},
};

static size_t keep_lines(const struct scrub_filter *filter, char *text)
{
    char *end = text;
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n' ? 1 : 0;
        const char *const *prefix = filter->prefixes;
        while (*prefix && !gg_starts_with(line, *prefix))
            prefix++;
        if (*prefix)
            end = (char *)memmove(end, line, length) + length;
        line += length;
    }
    return (size_t)(end - text);
}

/* "77 (name) S 1 ..." becomes "77 () S 1 ...". */
static size_t drop_program_name(char *text)
{
    char *open = strchr(text, '(');
    const char *close = strrchr(text, ')');
    if (open && close > open)
        memmove(open + 1, close, strlen(close) + 1);
    return strlen(text);
}

void gg_recording_line_write_scrubbed(FILE *stream, const struct gg_io_reply *reply)
{
    struct gg_recording_line line = {reply->operation, reply->key,   reply->result,
                                     reply->error,     reply->bytes, reply->length};
    bool is_text =
        line.length > 0 && (reply->operation == GG_IO_READ || reply->operation == GG_IO_LINK);
    const struct scrub_filter *filter = NULL;
    for (size_t i = 0; is_text && !filter && i < GG_COUNT(filters); i++) {
        if (fnmatch(filters[i].pattern, line.key, 0) == 0)
            filter = &filters[i];
    }
    char *copy = NULL;
    if (filter || (is_text && fnmatch("/proc/*/stat", line.key, 0) == 0)) {
        line.bytes = copy = strndup(line.bytes, line.length);
        line.length = !copy ? 0 : filter ? keep_lines(filter, copy) : drop_program_name(copy);
    }
    gg_recording_line_write(stream, &line);
    free(copy);
}
