#include "hud/gl/overrides/tracking.h"

#include "common/base/macros.h"
#include "hud/gl/overrides/effects/small-textures.h"
#include "hud/gl/overrides/programs.h"
#include "hud/gl/overrides/targets.h"

#include <string.h>

enum {
    SAMPLER_KNOWN = 1 << GG_GL_TEXTURE_KINDS,
    /* The groups of glPushAttrib. */
    POLYGON_BIT = 0x8,
    ENABLE_BIT = 0x2000,
    TEXTURE_BIT = 0x40000,
    SCISSOR_BIT = 0x80000,
};

static const struct {
    GLenum target, binding;
} texture_kinds[GG_GL_TEXTURE_KINDS] = {
    [GG_GL_TEXTURE_2D] = {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
    [GG_GL_TEXTURE_CUBE] = {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    [GG_GL_TEXTURE_3D] = {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
    [GG_GL_TEXTURE_1D] = {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
    [GG_GL_TEXTURE_1D_ARRAY] = {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY},
    [GG_GL_TEXTURE_2D_ARRAY] = {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
    [GG_GL_TEXTURE_CUBE_ARRAY] = {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
};

/* Before the first swap neither is set, and only display lists are followed. */
static atomic_bool started, stopped;
/* These two tell of all contexts, from the start of the process. */
static _Atomic uint32_t parts_in_lists, pushed_parts;
static atomic_bool has_indexed_scissors;
/* Each context forgets all its state when `doubts` grows, and its samplers when `deletions` does.
 */
static _Atomic uint32_t doubts, deletions;

bool gg_gl_tracking_is_on(void)
{
    return !atomic_load_explicit(&stopped, memory_order_relaxed) && gg_hook_tracks_state();
}

void gg_gl_tracking_set(bool on)
{
    if (on && !started)
        started = true;
    if (on == !stopped)
        return;
    stopped = !on;
    parts_in_lists = pushed_parts = GG_GL_ALL_PARTS;
    has_indexed_scissors = true;
    doubts++;
}

#define NAME(X, aliases, result, name, ...) #name,
/* Each matches all names that begin with it. */
static const char hook_names[][32] = {GG_GL_TRACKED_CALLS(NAME, ) "glBindFramebuffer",
                                      "glFramebuffer",
                                      "glNamedFramebuffer",
                                      "glBeginConditionalRender",
                                      "glNewList",
                                      "glRenderMode"};

bool gg_gl_tracking_is_bypassed(void)
{
    static _Atomic uint32_t checked_count;
    static atomic_bool bypassed;
    const uint32_t count = gg_hook_bypass_count();
    for (size_t i = 0; count != checked_count && !bypassed && i < GG_COUNT(hook_names); i++)
        bypassed = gg_hook_was_bypassed(hook_names[i]);
    checked_count = count;
    return bypassed || !gg_hook_tracks_state();
}

uint32_t gg_gl_parts_in_lists(void)
{
    return parts_in_lists;
}

void gg_gl_forget_everywhere(void)
{
    doubts++;
}

void gg_gl_forget(struct gg_gl_overrides *self, uint32_t parts)
{
    struct gg_gl_bindings *bindings = &self->bindings;
    bindings->known &= ~parts;
    if (parts & GG_GL_PART_UNIFORMS)
        bindings->uniform_generation++;
    if (parts & GG_GL_PART_PROGRAM)
        bindings->pipeline_generation++;
}

static GLuint read_name(const struct gg_gl *gl, GLenum name)
{
    return (GLuint)gg_gl_integer(gl, name);
}

static void read_scissor(struct gg_gl_overrides *self)
{
    const struct gg_gl *gl = self->gl;
    struct gg_gl_scissor *scissor = &self->bindings.scissor;
    scissor->count =
        has_indexed_scissors || gg_gl_tracking_is_bypassed() ? self->viewport_count : 1;
    scissor->enabled = gl->IsEnabled(GL_SCISSOR_TEST);
    gl->GetIntegerv(GL_SCISSOR_BOX, scissor->boxes[0]);
    for (GLuint i = 1; i < scissor->count; i++) {
        scissor->enabled |= (uint32_t)gl->IsEnabledi(GL_SCISSOR_TEST, i) << i;
        gl->GetIntegeri_v(GL_SCISSOR_BOX, i, scissor->boxes[i]);
    }
}

static void read_parts(struct gg_gl_overrides *self, uint32_t parts)
{
    const struct gg_gl *gl = self->gl;
    struct gg_gl_bindings *bindings = &self->bindings;
    if (parts & GG_GL_PART_SCISSOR)
        read_scissor(self);
    if (parts & GG_GL_PART_PROGRAM && gl->has[GG_GL_SHADERS])
        bindings->program = read_name(gl, GL_CURRENT_PROGRAM);
    if (parts & GG_GL_PART_PROGRAM && gl->has[GG_GL_PIPELINES])
        bindings->pipeline = read_name(gl, GL_PROGRAM_PIPELINE_BINDING);
    if (parts & GG_GL_PART_FRAMEBUFFER && gl->has[GG_GL_FRAMEBUFFERS])
        bindings->draw_framebuffer = bindings->read_framebuffer =
            read_name(gl, GL_DRAW_FRAMEBUFFER_BINDING);
    if (parts & GG_GL_PART_FRAMEBUFFER && gl->has[GG_GL_DRAW_FRAMEBUFFER])
        bindings->read_framebuffer = read_name(gl, GL_READ_FRAMEBUFFER_BINDING);
    if (parts & GG_GL_PART_TEXTURES) {
        bindings->active_unit = read_name(gl, GL_ACTIVE_TEXTURE) - GL_TEXTURE0;
        for (GLuint unit = 0; unit < self->unit_count; unit++)
            bindings->units[unit].known = 0;
    }
    bindings->known |= parts;
}

const struct gg_gl_bindings *gg_gl_know(struct gg_gl_overrides *self, uint32_t parts)
{
    struct gg_gl_bindings *bindings = &self->bindings;
    if (bindings->doubts != doubts) {
        bindings->doubts = doubts;
        gg_gl_forget(self, GG_GL_ALL_PARTS);
    }
    if (parts & GG_GL_PART_TEXTURES && bindings->deletions != deletions) {
        bindings->deletions = deletions;
        gg_gl_forget(self, GG_GL_PART_TEXTURES);
        gg_gl_table_sweep(&self->samplers, NULL, NULL);
    }
    if (parts & ~bindings->known)
        read_parts(self, parts & ~bindings->known);
    return bindings;
}

static GLuint read_unit(struct gg_gl_overrides *self, GLuint unit, GLenum binding)
{
    self->gl->ActiveTexture(GL_TEXTURE0 + unit);
    const GLuint name = read_name(self->gl, binding);
    self->gl->ActiveTexture(GL_TEXTURE0 + self->bindings.active_unit);
    return name;
}

GLuint gg_gl_texture_in_unit(struct gg_gl_overrides *self, GLuint unit,
                             enum gg_gl_texture_kind kind)
{
    struct gg_gl_unit *bound = &self->bindings.units[unit];
    if (!(bound->known >> kind & 1))
        bound->textures[kind] = read_unit(self, unit, texture_kinds[kind].binding);
    bound->known |= 1u << kind;
    return bound->textures[kind];
}

GLuint gg_gl_sampler_in_unit(struct gg_gl_overrides *self, GLuint unit)
{
    struct gg_gl_unit *bound = &self->bindings.units[unit];
    if (!(bound->known & SAMPLER_KNOWN))
        bound->sampler = read_unit(self, unit, GL_SAMPLER_BINDING);
    bound->known |= SAMPLER_KNOWN;
    return bound->sampler;
}

GLenum gg_gl_texture_target(enum gg_gl_texture_kind kind)
{
    return texture_kinds[kind].target;
}

/* Call when the game changes some state. `parts` is 0 for a call that display lists cannot hold.
 * Returns the state to update, or NULL. */
static struct gg_gl_overrides *changing(uint32_t parts)
{
    if (gg_gl_calls_are_ours || stopped)
        return NULL;
    if (!gg_gl_draws_allow_calls()) {
        if (gg_gl_draws_are_listed())
            parts_in_lists |= parts;
        doubts++;
        return NULL;
    }
    const struct gg_gl_context *context = started ? gg_gl_current_context() : NULL;
    return context ? context->overrides : NULL;
}

void gg_gl_track_program(GLuint program)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_PROGRAM);
    if (self)
        self->bindings.program = program;
}

void gg_gl_track_pipeline(GLuint pipeline)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_PROGRAM);
    if (self)
        self->bindings.pipeline = pipeline;
}

void gg_gl_track_stages(GLuint pipeline, GLbitfield stages, GLuint program)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_PROGRAM);
    if (self)
        gg_gl_pipeline_set_stages(self, pipeline, stages, program);
}

void gg_gl_track_framebuffer(GLenum target, GLuint framebuffer)
{
    struct gg_gl_overrides *self = changing(0);
    if (self && target != GL_READ_FRAMEBUFFER)
        self->bindings.draw_framebuffer = framebuffer;
    if (self && target != GL_DRAW_FRAMEBUFFER)
        self->bindings.read_framebuffer = framebuffer;
}

void gg_gl_track_deleted_framebuffers(int count, const GLuint *names)
{
    struct gg_gl_overrides *self = changing(0);
    for (int i = 0; self && names && i < count; i++) {
        gg_gl_target_forget(self, names[i]);
        if (names[i] == self->bindings.draw_framebuffer)
            self->bindings.draw_framebuffer = 0;
        if (names[i] == self->bindings.read_framebuffer)
            self->bindings.read_framebuffer = 0;
    }
}

void gg_gl_track_attachment(GLenum target, GLuint framebuffer, struct gg_gl_attached image)
{
    struct gg_gl_overrides *self = changing(0);
    if (!self)
        return;
    const struct gg_gl_bindings *bindings = gg_gl_know(self, GG_GL_PART_FRAMEBUFFER);
    if (target)
        framebuffer =
            target == GL_READ_FRAMEBUFFER ? bindings->read_framebuffer : bindings->draw_framebuffer;
    gg_gl_target_attach(self, framebuffer, image);
}

/* Conditions cannot nest, and lists are the only draws that get one from us. */
void gg_gl_track_condition(void)
{
    parts_in_lists |= GG_GL_PART_CONDITION;
}

/* The functions from here to the handlers are the last column of state-hooks.h. */

static void enable(GLenum name, bool on)
{
    struct gg_gl_overrides *self = name == GL_SCISSOR_TEST ? changing(GG_GL_PART_SCISSOR) : NULL;
    if (self)
        self->bindings.scissor.enabled = on ? UINT32_MAX : 0;
}

static void set_box(const GLint box[4])
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_SCISSOR);
    for (GLuint i = 0; self && box[2] >= 0 && box[3] >= 0 && i < self->bindings.scissor.count; i++)
        memcpy(self->bindings.scissor.boxes[i], box, sizeof(GLint[4]));
}

/* NULL if the scissors are not tracked, or the call has failed. */
static struct gg_gl_scissor *changing_scissors(GLuint first, int count)
{
    has_indexed_scissors = true;
    struct gg_gl_overrides *self = changing(GG_GL_PART_SCISSOR);
    if (!self || count < 0 || (uint64_t)first + (GLuint)count > self->viewport_count)
        return NULL;
    struct gg_gl_scissor *scissor = &self->bindings.scissor;
    if (scissor->count != self->viewport_count)
        gg_gl_forget(self, GG_GL_PART_SCISSOR);
    return scissor;
}

static void enable_one(GLenum name, GLuint index, bool on)
{
    struct gg_gl_scissor *scissor = name == GL_SCISSOR_TEST ? changing_scissors(index, 1) : NULL;
    if (scissor)
        scissor->enabled = (scissor->enabled & ~(1u << index)) | (uint32_t)on << index;
}

static void set_boxes(GLuint first, int count, const GLint *boxes)
{
    struct gg_gl_scissor *scissor = changing_scissors(first, count);
    for (size_t i = 0; scissor && i < (size_t)count; i++) {
        if (boxes[4 * i + 2] < 0 || boxes[4 * i + 3] < 0)
            return;
    }
    if (scissor && count)
        memcpy(scissor->boxes[first], boxes, (size_t)count * sizeof(GLint[4]));
}

static void activate_unit(GLenum unit)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_TEXTURES);
    if (self && unit - GL_TEXTURE0 < self->unit_count)
        self->bindings.active_unit = unit - GL_TEXTURE0;
    else if (self)
        gg_gl_forget(self, GG_GL_PART_TEXTURES);
}

static void set_texture(struct gg_gl_overrides *self, GLuint unit, enum gg_gl_texture_kind kind,
                        GLuint texture)
{
    self->bindings.units[unit].textures[kind] = texture;
    self->bindings.units[unit].known |= 1u << kind;
}

/* `unit_name` is 0 for the active unit. */
static void bind_texture(GLenum unit_name, GLenum target, GLuint texture)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_TEXTURES);
    if (!self)
        return;
    const GLuint unit = unit_name ? unit_name - GL_TEXTURE0 : self->bindings.active_unit;
    for (enum gg_gl_texture_kind kind = 0; kind < GG_GL_TEXTURE_KINDS; kind++) {
        if (texture_kinds[kind].target == target && unit < self->unit_count)
            set_texture(self, unit, kind, texture);
    }
}

static bool has_units(const struct gg_gl_overrides *self, GLuint first, int count)
{
    return self && count > 0 && (uint64_t)first + (GLuint)count <= self->unit_count;
}

/* These calls do not name the target, which we know only of textures that have been drawn with. */
static void bind_textures(GLuint first, int count, const GLuint *textures)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_TEXTURES);
    for (int i = 0; i < count && has_units(self, first, count); i++) {
        const GLuint unit = first + (GLuint)i, texture = textures ? textures[i] : 0;
        const enum gg_gl_texture_kind known = gg_gl_kind_of_texture(self, texture);
        for (enum gg_gl_texture_kind kind = 0; kind < GG_GL_TEXTURE_KINDS; kind++) {
            if (!texture || kind == known)
                set_texture(self, unit, kind, texture);
        }
        if (texture && known == GG_GL_TEXTURE_KINDS)
            self->bindings.units[unit].known &= SAMPLER_KNOWN;
    }
}

/* Binding a sampler that we have not met may have failed. */
static void bind_samplers(GLuint first, int count, const GLuint *samplers)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_TEXTURES);
    for (int i = 0; i < count && has_units(self, first, count); i++) {
        struct gg_gl_unit *unit = &self->bindings.units[first + (GLuint)i];
        unit->sampler = samplers ? samplers[i] : 0;
        unit->known &= ~(uint32_t)SAMPLER_KNOWN;
        if (!unit->sampler || gg_gl_table_find(&self->samplers, unit->sampler))
            unit->known |= SAMPLER_KNOWN;
    }
}

static void delete_textures(int count, const GLuint *textures)
{
    struct gg_gl_overrides *self = changing(0);
    for (int i = 0; self && textures && i < count; i++)
        gg_gl_forget_texture(self, textures[i]);
}

static void delete_samplers(void)
{
    if (!gg_gl_calls_are_ours)
        deletions++;
}

static void delete_pipelines(int count, const GLuint *names)
{
    struct gg_gl_overrides *self = changing(0);
    for (int i = 0; self && names && i < count; i++) {
        gg_gl_pipeline_forget(self, names[i]);
        if (names[i] == self->bindings.pipeline)
            self->bindings.pipeline = 0;
    }
}

static void bind_block(GLuint program, GLenum interface, GLuint block, GLuint point)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_UNIFORMS);
    if (self && self->override == GG_OVERRIDE_FLAT_SHADER)
        gg_gl_program_bind_block(self, program, interface, block, point);
}

static uint32_t parts_of_groups(GLbitfield mask)
{
    return (mask & (ENABLE_BIT | SCISSOR_BIT) ? GG_GL_PART_SCISSOR : 0u) |
           (mask & TEXTURE_BIT ? GG_GL_PART_TEXTURES : 0u) |
           (mask & POLYGON_BIT ? GG_GL_PART_POLYGON_MODE : 0u);
}

/* A push in a display list would save our changes, for a pop after we have undone them. */
static void push_attributes(GLbitfield mask)
{
    pushed_parts |= parts_of_groups(mask);
    changing(parts_of_groups(mask));
}

/* A pop in a display list may undo any later push. */
static void pop_attributes(void)
{
    struct gg_gl_overrides *self = changing(parts_of_groups(~0u));
    if (self)
        gg_gl_forget(self, pushed_parts | parts_in_lists);
}

/* `program` is 0 for the current one. */
static void set_uniform(GLuint program, GLint location, GLenum base, uint8_t rows, uint8_t columns,
                        int count, bool transposed, const void *values)
{
    struct gg_gl_overrides *self = changing(GG_GL_PART_UNIFORMS);
    if (!self || location < 0 || count <= 0 || !values)
        return;
    const struct gg_gl_uniform_call call = {
        location, {base, rows, columns}, (GLuint)count, transposed, values};
    gg_gl_program_set_uniform(self, program, &call);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HANDLER(X, aliases, result, name, parameters, arguments, note)                      \
    void gg_tracked_##name(void(*next) parameters GG_FOLLOWED_BY(parameters, arguments))           \
    {                                                                                              \
        next arguments;                                                                            \
        if (!atomic_load_explicit(&stopped, memory_order_relaxed))                                 \
            note;                                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GG_GL_TRACKED_CALLS(DEFINE_HANDLER, )
