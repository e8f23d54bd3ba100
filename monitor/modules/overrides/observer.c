#include "monitor/modules/overrides/observer.h"

#include "common/base/text.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#define COUNTING_NS (500 * GG_MILLISECOND)

void gg_override_observe(struct gg_override_observer *observer, const struct gg_frame *frame,
                         const struct gg_draw_counters *counters)
{
    const bool is_settling = !frame->overrides && frame->flags & GG_FRAME_OVERRIDE;
    if (!is_settling && frame->overrides != observer->overrides)
        *observer = (struct gg_override_observer){.overrides = frame->overrides};
    if (!observer->overrides)
        return;
    /* The first frames are mixed with earlier draws, which would count as missed. */
    const bool is_steady = observer->steady_frames == GG_SETTLING_FRAMES;
    if (is_steady && frame->end_ns < observer->counted_ns + COUNTING_NS)
        return;
    if (is_steady)
        observer->draws = gg_draws_between(&observer->counters, counters,
                                           (enum gg_override)(ffs((int)observer->overrides) - 1));
    else
        observer->steady_frames++;
    observer->counters = *counters;
    observer->counted_ns = frame->end_ns;
}

static void note_share(struct gg_banner *banner, double count, double all, const char *outcome)
{
    if (count > 0)
        gg_append(banner->note, sizeof banner->note, "%s%.0f%% %s%s", *banner->note ? ", " : "",
                  ceil(100 * count / all), *banner->note ? "" : "of draws ", outcome);
}

struct gg_banner gg_override_banner(const struct gg_override_observer *observer,
                                    enum gg_override asked)
{
    if (!observer->overrides && asked == GG_OVERRIDE_NONE)
        return (struct gg_banner){0};
    struct gg_banner banner = {.title = "OVERRIDE"};
    gg_format_overrides(observer->overrides ? observer->overrides : 1u << asked, banner.text);
    if (!observer->overrides)
        snprintf(banner.note, sizeof banner.note, "No draw has it yet");
    /* Around a switch, the counters are ahead of the frames. */
    if (observer->overrides == 1u << asked) {
        note_share(&banner, observer->draws.missed, observer->draws.all, "missed");
        note_share(&banner, observer->draws.spared, observer->draws.all, "spared");
    }
    return banner;
}
