#include "hud/common/capture.h"

#include "common/base/macros.h"
#include "hud/common/frame.h"

#include <string.h>

enum {
    /* Engines record commands a frame or two before they submit them, and a few up to four. */
    LEAD_FRAMES = 2,
    NEAR_FRAMES = 4,
    /* Frames that are timed by pass, on each side of those that may have a time for each draw. */
    PASS_FRAMES = 4,
    /* How many frames unfinished capture work may flag as slowed. No game runs this far ahead of
     * its GPU, but the screenshot of a window that stops presenting never finishes. */
    MAX_SLOWED_FRAMES = 16,
};

static struct {
    _Atomic uint32_t seen; /* serial of the last request taken */
    _Atomic uint32_t serial, frame;
    _Atomic bool nodes;
    _Atomic uint32_t unfinished_work, last_work_frame;
} self;

void gg_capture_poll(void)
{
    struct gg_capture *capture = gg_link_capture();
    const uint32_t serial = capture ? capture->request.serial : 0;
    if (serial == self.seen || atomic_exchange(&self.seen, serial) == serial)
        return;
    self.serial = 0;
    if (!serial)
        return;
    const uint32_t flags = capture->request.flags, current_frame = gg_frame_number();
    const uint32_t lead = flags & GG_CAPTURE_NODES ? LEAD_FRAMES : 0;
    const uint32_t frame = flags & GG_CAPTURE_SOON ? current_frame + lead : capture->request.frame;
    self.frame = capture->frame = frame;
    self.nodes = flags & GG_CAPTURE_NODES;
    capture->node_count = capture->previews.count = capture->previews.bytes = 0;
    self.serial = serial;
    capture->accepted = serial;
    if ((int32_t)(frame - current_frame) < 0)
        gg_capture_send_image(serial, &(struct gg_image){.problem = GG_IMAGE_MISSED}, NULL, 0);
}

/* The level of a frame that comes `distance` frames before the requested one. */
static enum gg_capture_level level_at(int32_t distance, int32_t draws_distance)
{
    const bool requested = self.nodes && self.serial;
    if (requested && distance >= 0 && distance <= draws_distance)
        return GG_LEVEL_DRAWS;
    const bool is_near =
        distance >= -PASS_FRAMES - LEAD_FRAMES && distance <= NEAR_FRAMES + PASS_FRAMES;
    return (requested && is_near) || gg_link_wants(GG_FEATURE_PASS_TIMES) ? GG_LEVEL_PASSES
                                                                          : GG_LEVEL_NONE;
}

enum gg_capture_level gg_capture_level_of(uint32_t frame)
{
    return level_at((int32_t)(self.frame - frame), 0);
}

enum gg_capture_level gg_capture_level_ahead(void)
{
    return level_at((int32_t)(self.frame - gg_frame_number()), NEAR_FRAMES);
}

uint32_t gg_capture_wants_image(uint32_t frame)
{
    const uint32_t serial = self.serial;
    return frame == self.frame ? serial : 0;
}

uint32_t gg_capture_wants_nodes(uint32_t frame)
{
    return self.nodes ? gg_capture_wants_image(frame) : 0;
}

void gg_capture_begin_work(void)
{
    self.last_work_frame = gg_frame_number();
    self.unfinished_work++;
}

void gg_capture_end_work(void)
{
    gg_frame_add_flags(GG_PRESENT_CAPTURE);
    self.unfinished_work--;
}

uint32_t gg_capture_frame_flags(void)
{
    return self.unfinished_work && gg_frame_number() - self.last_work_frame < MAX_SLOWED_FRAMES
               ? GG_PRESENT_CAPTURE
               : 0;
}

/* NULL once the monitor has moved on to another request. */
static struct gg_capture *capture_for(uint32_t request)
{
    struct gg_capture *capture = gg_link_capture();
    return capture && request == capture->request.serial ? capture : NULL;
}

uint32_t gg_capture_node_count(uint32_t request)
{
    const struct gg_capture *capture = capture_for(request);
    const uint32_t count = capture ? capture->node_count : 0;
    return GG_MIN(count, GG_NODE_LIMIT);
}

struct gg_capture_node *gg_capture_add_nodes(uint32_t request, uint32_t *count)
{
    struct gg_capture *capture = capture_for(request);
    const uint32_t first = capture ? atomic_fetch_add(&capture->node_count, *count) : GG_NODE_LIMIT;
    *count = first < GG_NODE_LIMIT ? GG_MIN(*count, GG_NODE_LIMIT - first) : 0;
    return *count ? &capture->nodes[first] : NULL;
}

void gg_capture_send_passes(uint32_t frame, const struct gg_capture_node *nodes, uint32_t count)
{
    struct gg_capture *capture = gg_link_capture();
    if (!capture || !count || count > GG_PASS_RING_CAPACITY)
        return;
    struct gg_pass_ring *ring = &capture->passes;
    const uint32_t first = atomic_fetch_add(&ring->written, count);
    for (uint32_t i = 0; i < count; i++) {
        struct gg_pass_ring_entry *entry = &ring->entries[(first + i) % GG_PASS_RING_CAPACITY];
        entry->frame = frame;
        entry->count = count;
        entry->node = nodes[i];
    }
    ring->entries[first % GG_PASS_RING_CAPACITY].sequence = first + 1;
}

uint32_t gg_capture_send_preview(uint32_t request, const struct gg_preview *preview,
                                 const void *texels)
{
    struct gg_capture *capture = capture_for(request);
    struct gg_previews *previews = capture ? &capture->previews : NULL;
    const uint32_t index = previews ? atomic_fetch_add(&previews->count, 1) : GG_PREVIEW_LIMIT;
    if (index >= GG_PREVIEW_LIMIT)
        return GG_PREVIEW_LIMIT;
    struct gg_preview sent = *preview;
    if (!sent.problem) {
        const uint32_t size =
            sent.picture_width * sent.picture_height * gg_texel_size(sent.texel_format);
        sent.offset = atomic_fetch_add(&previews->bytes, size);
        if ((uint64_t)sent.offset + size <= GG_PREVIEW_BYTE_LIMIT)
            memcpy(previews->texels + sent.offset, texels, size);
        else
            sent.problem = GG_PREVIEW_NO_ROOM;
    }
    previews->items[index] = sent;
    return index;
}

void gg_capture_send_image(uint32_t request, const struct gg_image *image, const void *pixels,
                           size_t size)
{
    struct gg_capture *capture = capture_for(request);
    if (!capture)
        return;
    if (size)
        memcpy(capture->pixels, pixels, size);
    capture->image = *image;
    capture->image_done = request;
}
