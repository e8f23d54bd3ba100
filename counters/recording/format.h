/* The lines of a recording (docs/user/recordings.md). */
#pragma once

#include "backends/core/io-intercept.h"

#include <stdio.h>

#define GG_RECORDING_MAGIC "gpugauge recording "
#define GG_RECORDING_VERSION 1
#define GG_RECORDING_MAX_BYTES ((size_t)1 << 30)

/* A line's kind is either the gg_io_operation of a reply, or one of these. */
enum gg_recording_line_kind {
    GG_LINE_SETTING = GG_IO_OPERATION_COUNT,
    /* Each kind from here on ends the previous block of lines, and begins a new block. */
    GG_LINE_SECTION,
    GG_LINE_OPEN,
    GG_LINE_SAMPLE,
    GG_LINE_SUSPEND,
    GG_LINE_COMMIT,
    GG_LINE_ASLEEP,
    GG_LINE_ROW,
    GG_LINE_END,
    GG_LINE_KIND_COUNT,
};

struct gg_recording_line {
    unsigned kind;
    const char *key;
    int64_t number;
    int error;
    const char *bytes;
    size_t length;
};

void gg_recording_line_write(FILE *stream, const struct gg_recording_line *line);
/* Decodes `text` in place, and terminates the key and the bytes. Returns NULL, or what is wrong. */
const char *gg_recording_line_parse(char *text, struct gg_recording_line *line);

/* The name of the section that holds a GPU's probe or its samples. `gpu` is an id, or NULL. */
#define GG_SECTION_NAME_SIZE 64
char *gg_recording_section_name(char name[GG_SECTION_NAME_SIZE], const char *what, const char *gpu);

/* Writes a reply, without any data that could identify the user or the machine. */
void gg_recording_line_write_scrubbed(FILE *stream, const struct gg_io_reply *reply);
