#include "report/analyse/threads.h"

#include <math.h>
#include <stdlib.h>

bool gg_find_busiest_threads(struct gg_busiest_threads *busiest, const struct gg_log *log)
{
    const size_t last_thread = json_array_size(log->threads);
    size_t *frames = calloc(last_thread + 1, sizeof *frames), total = 0;
    if (!frames)
        return false;
    for (const struct gg_row *row = log->rows; row < log->rows + log->row_count; row++) {
        if (row->limit == GG_LIMIT_CPU && !isnan(row->frame_ms)) {
            frames[row->thread]++;
            total++;
        }
    }
    frames[0] = 0; /* index 0 stands for an unknown thread */
    for (busiest->count = 0; busiest->count < GG_MAX_BUSIEST_THREADS; busiest->count++) {
        size_t best = 0;
        for (size_t thread = 1; thread <= last_thread; thread++) {
            if (frames[thread] > frames[best])
                best = thread;
        }
        if (best == 0)
            break;
        busiest->threads[busiest->count] =
            (struct gg_thread_share){gg_log_thread_name(log, best), frames[best],
                                     100 * (double)frames[best] / (double)total};
        frames[best] = 0;
    }
    free(frames);
    return true;
}
