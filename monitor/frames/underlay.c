#include "monitor/frames/underlay.h"

#include "common/base/macros.h"

void gg_underlay_add(struct gg_underlay *underlay, struct gg_interval batch)
{
    struct gg_interval *place = &underlay->batches[underlay->count++ % GG_UNDERLAY_BATCHES];
    underlay->known_from_ns =
        GG_MAX(underlay->known_from_ns, underlay->after_loss ? batch.begin_ns : place->end_ns);
    underlay->after_loss = false;
    /* A GPU may start a batch before the previous one ends; that time counts once. */
    *place = (struct gg_interval){GG_MAX(batch.begin_ns, underlay->known_until_ns),
                                  GG_MAX(batch.end_ns, underlay->known_until_ns)};
    underlay->known_until_ns = place->end_ns;
}

void gg_underlay_add_loss(struct gg_underlay *underlay)
{
    underlay->after_loss = true;
}

bool gg_underlay_busy_ns(const struct gg_underlay *underlay, struct gg_interval span,
                         uint64_t *busy_ns)
{
    *busy_ns = 0;
    for (uint64_t age = 1; age <= GG_MIN(underlay->count, GG_UNDERLAY_BATCHES); age++) {
        const struct gg_interval *batch =
            &underlay->batches[(underlay->count - age) % GG_UNDERLAY_BATCHES];
        if (batch->end_ns <= span.begin_ns)
            break;
        const struct gg_interval common = gg_interval_clip(*batch, span);
        *busy_ns += common.end_ns - common.begin_ns;
    }
    return span.begin_ns >= underlay->known_from_ns && span.end_ns <= underlay->known_until_ns;
}
