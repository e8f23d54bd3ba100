#include "backends/intel/forcewake.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gg_forcewake *holders;
/* Shows a hold that came and went between two looks. It counts those of any GPU, which at worst
 * costs another GPU one sample. It starts above a new mark. */
static uint64_t releases[GG_INTEL_GTS] = {1, 1};

void gg_forcewake_hold(struct gg_forcewake *hold, const struct gpugauge_gpu *gpu, size_t gt)
{
    if (gt >= GG_INTEL_GTS)
        return;
    pthread_mutex_lock(&lock);
    if (!hold->gpu) {
        *hold = (struct gg_forcewake){.gpu = gpu, .next = holders};
        holders = hold;
    }
    hold->holds[gt] = true;
    pthread_mutex_unlock(&lock);
}

void gg_forcewake_release(struct gg_forcewake *hold)
{
    pthread_mutex_lock(&lock);
    for (struct gg_forcewake **link = &holders; *link; link = &(*link)->next) {
        if (*link == hold) {
            *link = hold->next;
            break;
        }
    }
    for (size_t gt = 0; gt < GG_INTEL_GTS; gt++)
        releases[gt] += hold->holds[gt];
    *hold = (struct gg_forcewake){0};
    pthread_mutex_unlock(&lock);
}

bool gg_forcewake_was_held(const struct gpugauge_gpu *gpu, enum gg_intel_gt gt, uint64_t *mark)
{
    pthread_mutex_lock(&lock);
    bool was_held = *mark && *mark != releases[gt];
    *mark = releases[gt];
    for (const struct gg_forcewake *hold = holders; hold; hold = hold->next)
        was_held |= hold->holds[gt] && strcmp(hold->gpu->id, gpu->id) == 0;
    pthread_mutex_unlock(&lock);
    return was_held;
}
