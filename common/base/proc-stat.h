/* Parses the text of /proc/PID/stat or /proc/PID/task/TID/stat. */
#pragma once

#include "common/base/macros.h"

/* Field numbers, as in proc(5). */
enum gg_proc_stat_field {
    GG_PROC_STAT_STATE = 3,
    GG_PROC_STAT_PARENT = 4,
    GG_PROC_STAT_FLAGS = 9,
    GG_PROC_STAT_MINOR_FAULTS = 10,
    GG_PROC_STAT_MAJOR_FAULTS = 12,
    GG_PROC_STAT_USER_TICKS = 14,
    GG_PROC_STAT_SYSTEM_TICKS = 15,
    GG_PROC_STAT_NICE = 19,
    GG_PROC_STAT_THREADS = 20,
    GG_PROC_STAT_START_TICKS = 22,
    GG_PROC_STAT_POLICY = 41,
    GG_PROC_STAT_EXIT_CODE = 52,
};

/* Points into the parsed text. Numbers are converted on demand, since callers need only a few. */
struct gg_proc_stat {
    const char *name; /* not terminated; may hold spaces, parentheses and line breaks */
    size_t name_length;
    char state;                                     /* 'R', 'S', 'Z' and so on */
    const char *fields[GG_PROC_STAT_EXIT_CODE + 1]; /* by field number; NULL if missing */
};

/* False unless the text has a name and all fields up to the start time. */
bool gg_proc_stat_parse(const char *text, struct gg_proc_stat *stat);
/* 0 if the text ends before the field. */
int64_t gg_proc_stat_number(const struct gg_proc_stat *stat, enum gg_proc_stat_field field);
