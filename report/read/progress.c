#include "report/read/progress.h"

#include "common/base/macros.h"

#include <gpugauge.h>
#include <stdio.h>
#include <unistd.h>

#define INITIAL_DELAY_NS (500 * GG_MILLISECOND)
#define UPDATE_INTERVAL_NS (100 * GG_MILLISECOND)
#define FULL_BAR "########################################"

struct gg_progress gg_progress_begin(void)
{
    return (struct gg_progress){
        .next_ns = isatty(STDERR_FILENO) ? gpugauge_now_ns() + INITIAL_DELAY_NS : UINT64_MAX};
}

void gg_progress_show(struct gg_progress *progress, uint64_t done, uint64_t total)
{
    uint64_t now = gpugauge_now_ns();
    if (now < progress->next_ns || total == 0)
        return;
    int width = (int)sizeof FULL_BAR - 1, percent = (int)(GG_MIN(done, total) * 100 / total);
    fprintf(stderr, "\rreading [%-*.*s] %3d%%", width, width * percent / 100, FULL_BAR, percent);
    *progress = (struct gg_progress){.next_ns = now + UPDATE_INTERVAL_NS, .shown = true};
}

void gg_progress_end(const struct gg_progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
}
