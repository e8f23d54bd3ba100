#include "monitor/frames/zink-batches.h"

#include "common/base/macros.h"

void gg_zink_batches_add(struct gg_zink_batches *zink, struct gg_interval batch)
{
    struct gg_interval *slot = &zink->batches[zink->count++ % GG_MAX_ZINK_BATCHES];
    zink->known_from_ns =
        GG_MAX(zink->known_from_ns, zink->after_loss ? batch.begin_ns : slot->end_ns);
    zink->after_loss = false;
    /* A GPU may start a batch before the previous one ends; that time counts once. */
    *slot = (struct gg_interval){GG_MAX(batch.begin_ns, zink->known_until_ns),
                                 GG_MAX(batch.end_ns, zink->known_until_ns)};
    zink->known_until_ns = slot->end_ns;
}

void gg_zink_batches_add_loss(struct gg_zink_batches *zink)
{
    zink->after_loss = true;
}

bool gg_zink_batches_busy_ns(const struct gg_zink_batches *zink, struct gg_interval span,
                             uint64_t *busy_ns)
{
    *busy_ns = 0;
    for (uint64_t age = 1; age <= GG_MIN(zink->count, GG_MAX_ZINK_BATCHES); age++) {
        const struct gg_interval *batch = &zink->batches[(zink->count - age) % GG_MAX_ZINK_BATCHES];
        if (batch->end_ns <= span.begin_ns)
            break;
        const struct gg_interval overlap = gg_interval_clip(*batch, span);
        *busy_ns += overlap.end_ns - overlap.begin_ns;
    }
    return span.begin_ns >= zink->known_from_ns && span.end_ns <= zink->known_until_ns;
}
