#include "hud/gl/overrides/overrides.h"

#include "common/base/macros.h"
#include "hud/common/override.h"
#include "hud/gl/overrides/effects/effects.h"
#include "hud/gl/overrides/effects/small-textures.h"
#include "hud/gl/overrides/glsl.h"
#include "hud/gl/overrides/programs.h"
#include "hud/gl/overrides/sources.h"
#include "hud/gl/overrides/targets.h"
#include "hud/gl/overrides/tracking.h"

#include <stdlib.h>

enum {
    SWEEP_FRAMES = 256
};

static const struct gg_gl_effect *const effects[GG_OVERRIDES] = {
    [GG_OVERRIDE_NO_DRAWS] = &gg_gl_no_draws,
    [GG_OVERRIDE_SCISSOR] = &gg_gl_scissor,
    [GG_OVERRIDE_FLAT_SHADER] = &gg_gl_flat_shader,
    [GG_OVERRIDE_SMALL_TEXTURES] = &gg_gl_small_textures,
    [GG_OVERRIDE_WIREFRAME] = &gg_gl_wireframe,
};

/* These change only at a swap, and hold for the draws of all contexts. */
static _Atomic enum gg_override latched;
static _Atomic uint32_t frame;
static atomic_bool bypassed; /* the game can draw or change state unseen */

static _Atomic uint32_t counts[GG_OVERRIDES][GG_DRAW_OUTCOMES];

static GG_THREAD_LOCAL struct {
    struct gg_gl_overrides *self;
    const struct gg_gl_effect *effect; /* NULL unless it has state to restore */
    uint32_t parts;                    /* that the draw may change */
} current_draw;

/* NULL if memory ran out. */
static struct gg_gl_overrides *state_of(struct gg_gl_context *context)
{
    if (context->overrides)
        return context->overrides;
    const struct gg_gl *gl = &context->gl;
    struct gg_gl_overrides *self = context->overrides = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->gl = gl;
    self->handle = context->handle;
    self->bindings.uniform_generation = 1;
    self->viewport_count =
        gl->has[GG_GL_VIEWPORTS] ? (GLuint)gg_gl_integer(gl, GL_MAX_VIEWPORTS) : 1;
    const GLint units =
        gl->has[GG_GL_SHADERS] ? gg_gl_integer(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS) : 0;
    self->unit_count = (GLuint)GG_MIN(units, GG_GL_MAX_UNITS);
    return self;
}

/* A display list may begin feedback itself. */
static bool feeds_back(const struct gg_gl *gl, const struct gg_gl_draw *draw)
{
    return draw->kind == GG_GL_LIST || !gl->has[GG_GL_TRANSFORM_FEEDBACK] ||
           gg_gl_integer(gl, GL_TRANSFORM_FEEDBACK_ACTIVE);
}

static bool writes_memory(const struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        const struct gg_gl_program *program = self->stages[i];
        if (program && (program->traits & GG_GLSL_WRITES_MEMORY ||
                        (program->has_feedback && feeds_back(self->gl, draw))))
            return true;
    }
    return false;
}

/* We do not know a pipeline's task and mesh stages. */
static bool has_unknown_stages(const struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    return !self->bindings.program && self->bindings.pipeline && draw->kind == GG_GL_DRAW &&
           draw->mode == GG_GL_NO_MODE;
}

static enum gg_draw_outcome begin_effect(struct gg_gl_overrides *self,
                                         const struct gg_gl_draw *draw)
{
    const struct gg_gl_effect *effect = effects[self->override];
    if (effect && bypassed) {
        /* A display list that was begun past our hooks would keep the override for good. */
        if (gg_gl_is_listing_or_selecting(self->gl))
            return GG_DRAW_MISSED;
        gg_gl_forget(self, GG_GL_ALL_PARTS);
        gg_gl_recheck_stages(self);
    }
    const bool is_redrawn = gg_gl_target_is_redrawn(self);
    if (!effect)
        return GG_DRAW_UNAFFECTED;
    if (current_draw.parts & (effect->needs | GG_GL_PART_PROGRAM) || !gg_gl_find_stages(self) ||
        has_unknown_stages(self, draw))
        return GG_DRAW_MISSED;
    if (!is_redrawn || writes_memory(self, draw))
        return GG_DRAW_SPARED;
    const enum gg_draw_outcome outcome = effect->begin(self, draw);
    if (outcome == GG_DRAW_OVERRIDDEN && !self->skips_draw)
        current_draw.effect = effect;
    return outcome;
}

static void begin_frame(struct gg_gl_overrides *self, enum gg_override override)
{
    const uint32_t previous = self->frame;
    self->frame = frame;
    /* Uniforms are followed only under the overrides that need them. */
    if (self->override != override)
        gg_gl_forget(self, GG_GL_ALL_PARTS);
    self->override = override;
    gg_gl_programs_sweep(self);
    if (self->frame / SWEEP_FRAMES != previous / SWEEP_FRAMES)
        gg_gl_targets_sweep(self);
}

bool gg_gl_override_begin_draw(const struct gg_gl_draw *draw)
{
    current_draw.self = NULL;
    if (draw->kind == GG_GL_DISPATCH)
        return true;
    const enum gg_override override = latched;
    struct gg_gl_overrides *self = draw->context ? state_of(draw->context) : NULL;
    enum gg_draw_outcome outcome = override ? GG_DRAW_MISSED : GG_DRAW_UNAFFECTED;
    const uint32_t list_parts = bypassed ? GG_GL_ALL_PARTS : gg_gl_parts_in_lists();
    if (self) {
        if (self->frame != frame || self->override != override)
            begin_frame(self, override);
        self->skips_draw = false;
        current_draw.self = self;
        current_draw.effect = NULL;
        current_draw.parts = draw->kind == GG_GL_LIST ? list_parts : 0;
        outcome = begin_effect(self, draw);
    } else if (draw->kind == GG_GL_LIST) {
        gg_gl_forget_everywhere();
    }
    atomic_fetch_add_explicit(&counts[override][outcome], 1, memory_order_relaxed);
    return !self || !self->skips_draw;
}

void gg_gl_override_end_draw(void)
{
    struct gg_gl_overrides *self = current_draw.self;
    if (!self)
        return;
    if (current_draw.effect)
        current_draw.effect->end(self);
    /* No list binds a framebuffer. */
    gg_gl_forget(self, current_draw.parts & ~(uint32_t)GG_GL_PART_FRAMEBUFFER);
    current_draw.self = NULL;
}

/* True if the frame's picture has changed. */
static bool report_draws(void)
{
    bool changed = false;
    for (enum gg_override override = 0; override < GG_OVERRIDES; override++) {
        uint32_t seen[GG_DRAW_OUTCOMES], missed[GG_DRAW_OUTCOMES] = {0};
        for (size_t outcome = 0; outcome < GG_DRAW_OUTCOMES; outcome++) {
            seen[outcome] = atomic_exchange(&counts[override][outcome], 0);
            missed[GG_DRAW_MISSED] += seen[outcome];
        }
        changed |= seen[GG_DRAW_OVERRIDDEN] > 0;
        /* The draws that we have not seen may be the costly ones, and may be the only ones. */
        if (override == latched && !missed[GG_DRAW_MISSED])
            missed[GG_DRAW_MISSED] = 1;
        gg_override_note_draws(override, bypassed ? missed : seen);
    }
    return changed;
}

bool gg_gl_override_swap(bool sees_draws)
{
    gg_gl_tracking_set(true);
    bypassed = !sees_draws || gg_gl_tracking_is_bypassed();
    const bool changed = frame && report_draws();
    latched = gg_override_wanted();
    frame++;
    return changed;
}

void gg_gl_override_stop(void)
{
    latched = GG_OVERRIDE_NONE;
    const bool has_sources = gg_gl_tracking_is_on();
    gg_gl_tracking_set(false);
    if (has_sources)
        gg_gl_sources_drop_all();
}

void gg_gl_override_finish(struct gg_gl_context *context)
{
    struct gg_gl_overrides *self = context->overrides;
    if (!self)
        return;
    gg_gl_programs_finish(self);
    gg_gl_small_textures_finish(self);
    gg_gl_table_sweep(&self->framebuffers, NULL, NULL);
    gg_gl_table_sweep(&self->targets, NULL, NULL);
    free(self);
}
