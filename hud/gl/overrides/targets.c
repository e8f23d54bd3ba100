#include "hud/gl/overrides/targets.h"

#include "hud/common/hash.h"
#include "hud/common/redrawn.h"
#include "hud/gl/overrides/tracking.h"

#include <string.h>

enum {
    COLOUR_POINTS = 8
};

/* Games bake many textures through one framebuffer, so a target is known by its attachments. */
struct framebuffer {
    struct gg_gl_entry entry;
    /* Hashes of the colour and depth images; 0 if none, or attached before tracking began. */
    uint32_t images[COLOUR_POINTS + 1];
    uint32_t target; /* its key; 0 if not yet computed */
};

struct target {
    struct gg_gl_entry entry;
    struct gg_target_history history;
};

void gg_gl_target_attach(struct gg_gl_overrides *self, GLuint framebuffer,
                         struct gg_gl_attached image)
{
    const GLenum point = image.point;
    const bool is_depth = point == GL_DEPTH_ATTACHMENT || point == GL_DEPTH_STENCIL_ATTACHMENT;
    if (!is_depth && point - GL_COLOR_ATTACHMENT0 >= COLOUR_POINTS)
        return;
    struct framebuffer *record = gg_gl_table_get(&self->framebuffers, framebuffer, sizeof *record);
    if (!record)
        return;
    record->images[is_depth ? COLOUR_POINTS : point - GL_COLOR_ATTACHMENT0] =
        image.object ? gg_hash_id(&image, sizeof image) : 0;
    record->target = 0;
}

void gg_gl_target_forget(struct gg_gl_overrides *self, GLuint framebuffer)
{
    struct framebuffer *record = gg_gl_table_find(&self->framebuffers, framebuffer);
    if (record)
        *record = (struct framebuffer){.entry = record->entry};
}

/* The framebuffer's name stands for the attachments that we have not seen. */
static uint32_t key_of(struct framebuffer *record)
{
    if (!record->target)
        record->target = gg_hash_id(record->images, sizeof record->images) +
                         (record->images[0] ? 0 : record->entry.key);
    return record->target;
}

bool gg_gl_target_is_redrawn(struct gg_gl_overrides *self)
{
    const GLuint name = gg_gl_know(self, GG_GL_PART_FRAMEBUFFER)->draw_framebuffer;
    if (!name)
        return true;
    struct framebuffer *framebuffer =
        gg_gl_table_get(&self->framebuffers, name, sizeof *framebuffer);
    struct target *target =
        framebuffer ? gg_gl_table_get(&self->targets, key_of(framebuffer), sizeof *target) : NULL;
    if (!target)
        return false;
    gg_target_history_note(&target->history, self->frame);
    return gg_target_is_redrawn(target->history, self->frame, GG_OPENGL_RECENT_FRAMES);
}

static bool is_idle(void *record, void *data)
{
    const struct target *target = record;
    const struct gg_gl_overrides *self = data;
    return self->frame - target->history.frame > GG_OPENGL_RECENT_FRAMES;
}

static bool is_blank(void *record, void *data)
{
    (void)data;
    const struct framebuffer *framebuffer = record, blank = {0};
    return memcmp(framebuffer->images, blank.images, sizeof blank.images) == 0;
}

void gg_gl_targets_sweep(struct gg_gl_overrides *self)
{
    gg_gl_table_sweep(&self->targets, is_idle, self);
    gg_gl_table_sweep(&self->framebuffers, is_blank, NULL);
}
