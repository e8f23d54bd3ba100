/* Binds sampler objects of ours, which have the game's settings and a high minimum level of detail.
 * The game's textures and samplers never change, so other contexts cannot see the override, and a
 * setting that we read too long ago does no harm. */
#include "hud/gl/overrides/effects/small-textures.h"

#include "common/base/macros.h"
#include "hud/gl/overrides/effects/effects.h"
#include "hud/gl/overrides/glsl.h"
#include "hud/gl/overrides/programs.h"
#include "hud/gl/overrides/tracking.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Settings are read again once in this many frames, all in the same frame. */
    REFRESH_FRAMES = 64,
    FIXED_FUNCTION_UNITS = 16,
    SMALLEST_LOD = 1000,
};

static const GLenum setting_names[] = {
    GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER,   GL_TEXTURE_WRAP_S,       GL_TEXTURE_WRAP_T,
    GL_TEXTURE_WRAP_R,     GL_TEXTURE_COMPARE_MODE, GL_TEXTURE_COMPARE_FUNC,
};

struct gg_gl_small_sampler {
    struct gg_gl_small_sampler *next;
    GLint settings[GG_COUNT(setting_names)];
    GLuint name;
};

/* A texture or a sampler object of the game's. */
struct object {
    struct gg_gl_entry entry;
    uint32_t period; /* in which it was read; 0 if it was not */
    GLuint small;    /* our sampler for it; 0 if its filter uses no mipmaps */
    enum gg_gl_texture_kind kind;
    bool has_levels;
    bool is_deleted; /* a sampler that another context has deleted cannot be bound again */
};

enum gg_gl_texture_kind gg_gl_kind_of_texture(const struct gg_gl_overrides *self, GLuint texture)
{
    const struct object *object = gg_gl_table_find(&self->textures, texture);
    return object && object->period ? object->kind : GG_GL_TEXTURE_KINDS;
}

void gg_gl_forget_texture(struct gg_gl_overrides *self, GLuint texture)
{
    struct object *object = gg_gl_table_find(&self->textures, texture);
    if (object)
        object->period = 0;
    for (GLuint unit = 0; texture && unit < self->unit_count; unit++) {
        GLuint *bound = self->bindings.units[unit].textures;
        for (size_t kind = 0; kind < GG_GL_TEXTURE_KINDS; kind++)
            bound[kind] = bound[kind] == texture ? 0 : bound[kind];
    }
}

static GLuint small_sampler_for(struct gg_gl_overrides *self, const GLint *settings)
{
    const struct gg_gl *gl = self->gl;
    if (settings[0] == GL_NEAREST || settings[0] == GL_LINEAR)
        return 0;
    struct gg_gl_small_sampler *sampler = self->small_samplers;
    while (sampler && memcmp(sampler->settings, settings, sizeof sampler->settings) != 0)
        sampler = sampler->next;
    if (sampler || !(sampler = calloc(1, sizeof *sampler)))
        return sampler ? sampler->name : 0;
    memcpy(sampler->settings, settings, sizeof sampler->settings);
    sampler->next = self->small_samplers;
    self->small_samplers = sampler;
    gl->GenSamplers(1, &sampler->name);
    for (size_t i = 0; i < GG_COUNT(setting_names); i++)
        gl->SamplerParameteri(sampler->name, setting_names[i], settings[i]);
    gl->SamplerParameteri(sampler->name, GL_TEXTURE_MIN_LOD, SMALLEST_LOD);
    return sampler->name;
}

/* Of the texture in the active unit. */
static bool has_levels(const struct gg_gl *gl, GLenum target)
{
    GLint base = 0, last = 0, width = 1;
    gl->GetTexParameteriv(target, GL_TEXTURE_BASE_LEVEL, &base);
    gl->GetTexParameteriv(target, GL_TEXTURE_MAX_LEVEL, &last);
    /* Every target has at least 9 levels; asking for one past its limit is an error. */
    if (gl->has[GG_GL_TEXTURE_SIZES] && base < 8)
        gl->GetTexLevelParameteriv(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X
                                                                 : target,
                                   base + 1, GL_TEXTURE_WIDTH, &width);
    return last > base && width;
}

static void read_texture(struct gg_gl_overrides *self, struct object *texture, GLuint unit)
{
    const struct gg_gl *gl = self->gl;
    const GLenum target = gg_gl_texture_target(texture->kind);
    GLint settings[GG_COUNT(setting_names)] = {0};
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    for (size_t i = 0; i < GG_COUNT(setting_names); i++)
        gl->GetTexParameteriv(target, setting_names[i], &settings[i]);
    texture->has_levels = has_levels(gl, target);
    gl->ActiveTexture(GL_TEXTURE0 + self->bindings.active_unit);
    texture->small = small_sampler_for(self, settings);
}

static void read_sampler(struct gg_gl_overrides *self, struct object *sampler)
{
    const struct gg_gl *gl = self->gl;
    GLint settings[GG_COUNT(setting_names)] = {0};
    sampler->is_deleted = !gl->IsSampler(sampler->entry.key);
    if (sampler->is_deleted)
        return;
    for (size_t i = 0; i < GG_COUNT(setting_names); i++)
        gl->GetSamplerParameteriv(sampler->entry.key, setting_names[i], &settings[i]);
    sampler->small = small_sampler_for(self, settings);
}

/* True if the object needs to be read. */
static bool expire(const struct gg_gl_overrides *self, struct object *object)
{
    const uint32_t period = self->frame / REFRESH_FRAMES + 1, previous = object->period;
    object->period = period;
    return previous != period;
}

static enum gg_draw_outcome shrink(struct gg_gl_overrides *self, GLuint unit,
                                   enum gg_gl_texture_kind kind)
{
    if (unit >= self->unit_count)
        return GG_DRAW_MISSED;
    if (memchr(self->changed.samplers.units, (int)unit, self->changed.samplers.count))
        return GG_DRAW_OVERRIDDEN;
    const GLuint name = gg_gl_texture_in_unit(self, unit, kind);
    if (!name)
        return GG_DRAW_UNAFFECTED;
    struct object *object = gg_gl_table_get(&self->textures, name, sizeof *object);
    if (!object)
        return GG_DRAW_MISSED;
    object->kind = kind;
    if (expire(self, object))
        read_texture(self, object, unit);
    if (!object->has_levels)
        return GG_DRAW_UNAFFECTED;
    const GLuint sampler = gg_gl_sampler_in_unit(self, unit);
    if (sampler && (object = gg_gl_table_get(&self->samplers, sampler, sizeof *object)) &&
        expire(self, object))
        read_sampler(self, object);
    if (!object || object->is_deleted)
        return GG_DRAW_MISSED;
    if (!object->small)
        return GG_DRAW_UNAFFECTED;
    self->gl->BindSampler(unit, object->small);
    self->changed.samplers.units[self->changed.samplers.count++] = (uint8_t)unit;
    return GG_DRAW_OVERRIDDEN;
}

/* These two return false if a texture was missed. */
static bool shrink_for_program(struct gg_gl_overrides *self, struct gg_gl_program *program)
{
    struct gg_gl_uniforms *samplers = &program->samplers;
    if (!program->samplers_are_listed)
        program->has_unknown_samplers =
            !gg_gl_uniforms_list_samplers(samplers, self->gl, program->entry.key);
    program->samplers_are_listed = true;
    if (program->has_unknown_samplers || program->traits & GG_GLSL_BINDLESS)
        return false;
    gg_gl_uniforms_refresh(samplers, self, program->entry.key);
    bool complete = true;
    for (GLuint i = 0; i < samplers->count; i++) {
        const struct gg_gl_uniform *uniform = &samplers->items[i];
        for (GLuint element = 0; element < uniform->size; element++)
            complete &=
                shrink(self, (GLuint)uniform->values[element], uniform->kind) != GG_DRAW_MISSED;
    }
    return complete;
}

/* Fixed function and ARB programs do not tell which units they use, so all bound ones count. */
static bool shrink_for_fixed_function(struct gg_gl_overrides *self)
{
    bool complete = true;
    for (GLuint unit = 0; unit < GG_MIN(self->unit_count, FIXED_FUNCTION_UNITS); unit++) {
        enum gg_gl_texture_kind kind = 0;
        while (kind < GG_GL_TEXTURE_1D && !gg_gl_texture_in_unit(self, unit, kind))
            kind++;
        complete &= shrink(self, unit, kind) != GG_DRAW_MISSED;
    }
    return complete;
}

static void end(struct gg_gl_overrides *self)
{
    for (GLuint i = 0; i < self->changed.samplers.count; i++) {
        const GLuint unit = self->changed.samplers.units[i];
        self->gl->BindSampler(unit, self->bindings.units[unit].sampler);
    }
}

static enum gg_draw_outcome begin(struct gg_gl_overrides *self, const struct gg_gl_draw *draw)
{
    (void)draw;
    if (!self->gl->has[GG_GL_SAMPLERS] || !self->gl->has[GG_GL_SHADERS])
        return GG_DRAW_MISSED;
    gg_gl_know(self, GG_GL_PART_TEXTURES);
    self->changed.samplers.count = 0;
    bool complete = true, has_fragment_stage = false;
    for (size_t i = 0; i < GG_GL_PIPELINE_STAGES; i++) {
        if (!self->stages[i])
            continue;
        complete &= shrink_for_program(self, self->stages[i]);
        has_fragment_stage |= self->stages[i]->has_fragment_stage;
    }
    if (!has_fragment_stage && self->gl->has[GG_GL_COMPATIBILITY])
        complete &= shrink_for_fixed_function(self);
    if (complete)
        return self->changed.samplers.count ? GG_DRAW_OVERRIDDEN : GG_DRAW_UNAFFECTED;
    end(self);
    return GG_DRAW_MISSED;
}

const struct gg_gl_effect gg_gl_small_textures = {GG_GL_PART_TEXTURES | GG_GL_PART_UNIFORMS, begin,
                                                  end};

void gg_gl_small_textures_finish(struct gg_gl_overrides *self)
{
    gg_gl_table_sweep(&self->textures, NULL, NULL);
    gg_gl_table_sweep(&self->samplers, NULL, NULL);
    while (self->small_samplers) {
        struct gg_gl_small_sampler *sampler = self->small_samplers;
        self->small_samplers = sampler->next;
        free(sampler);
    }
}
