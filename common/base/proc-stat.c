#include "common/base/proc-stat.h"

#include <stdlib.h>
#include <string.h>

bool gg_proc_stat_parse(const char *text, struct gg_proc_stat *stat)
{
    /* The kernel does not escape the name, so only the last ')' is sure to end it. */
    const char *open = strchr(text, '(');
    const char *close = open ? strrchr(open, ')') : NULL;
    if (!close || close[1] != ' ')
        return false;
    *stat = (struct gg_proc_stat){
        .name = open + 1, .name_length = (size_t)(close - open - 1), .state = close[2]};
    const char *space = close + 1;
    for (size_t field = GG_PROC_STAT_STATE; space && field < GG_COUNT(stat->fields); field++) {
        stat->fields[field] = space + 1;
        space = strchr(space + 1, ' ');
    }
    return stat->fields[GG_PROC_STAT_START_TICKS] != NULL;
}

int64_t gg_proc_stat_number(const struct gg_proc_stat *stat, enum gg_proc_stat_field field)
{
    return stat->fields[field] ? strtoll(stat->fields[field], NULL, 10) : 0;
}
