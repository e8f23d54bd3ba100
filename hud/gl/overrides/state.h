/* What the overrides keep for one context. Only the thread where it is current uses it. */
#pragma once

#include "hud/gl/draws.h"
#include "hud/gl/overrides/table.h"

enum {
    GG_GL_MAX_VIEWPORTS = 32,
    GG_GL_MAX_UNITS = 192,
    GG_GL_PIPELINE_STAGES = 5, /* the last is the fragment stage */
};

/* The parts of the game's state that we track, or that an override changes. */
enum gg_gl_part {
    GG_GL_PART_SCISSOR = 1 << 0,
    GG_GL_PART_PROGRAM = 1 << 1,
    GG_GL_PART_UNIFORMS = 1 << 2,
    GG_GL_PART_TEXTURES = 1 << 3,
    GG_GL_PART_FRAMEBUFFER = 1 << 4,
    GG_GL_PART_POLYGON_MODE = 1 << 5,
    GG_GL_PART_CONDITION = 1 << 6,
    GG_GL_ALL_PARTS = (1 << 7) - 1,
};

/* The texture targets that can have mipmaps. */
enum gg_gl_texture_kind {
    GG_GL_TEXTURE_2D,
    GG_GL_TEXTURE_CUBE,
    GG_GL_TEXTURE_3D,
    GG_GL_TEXTURE_1D,
    GG_GL_TEXTURE_1D_ARRAY,
    GG_GL_TEXTURE_2D_ARRAY,
    GG_GL_TEXTURE_CUBE_ARRAY,
    GG_GL_TEXTURE_KINDS
};

struct gg_gl_attached {
    GLenum point;
    GLuint object;
    GLint level;
    GLuint layer; /* or the face, or what kind of object it is */
};

struct gg_gl_scissor {
    GLuint count;     /* 1 if all viewports have the first box and bit */
    uint32_t enabled; /* a bit for each viewport */
    GLint boxes[GG_GL_MAX_VIEWPORTS][4];
};

struct gg_gl_unit {
    uint32_t known; /* a bit for each texture kind, and then one for the sampler */
    GLuint textures[GG_GL_TEXTURE_KINDS], sampler;
};

/* The game's bindings. Read them through tracking.h. */
struct gg_gl_bindings {
    uint32_t known;             /* gg_gl_part bits */
    uint32_t doubts, deletions; /* tracking.c's counts, as last seen */
    /* These grow when changes to uniforms or to pipelines may have gone unseen. */
    uint32_t uniform_generation, pipeline_generation;
    GLuint program, pipeline, draw_framebuffer, read_framebuffer, active_unit;
    struct gg_gl_scissor scissor;
    struct gg_gl_unit units[GG_GL_MAX_UNITS];
};

struct gg_gl_program;
struct gg_gl_small_sampler;

struct gg_gl_overrides {
    const struct gg_gl *gl;
    const void *handle;        /* the context's */
    enum gg_override override; /* of the context's latest draw */
    uint32_t frame;            /* of that draw */
    GLuint viewport_count, unit_count;
    struct gg_gl_bindings bindings;

    struct gg_gl_table programs, pipelines, framebuffers, targets, textures, samplers;
    uint32_t program_changes; /* programs.c's count, as last seen */
    struct gg_gl_small_sampler *small_samplers;
    GLuint failed_query, flat_program; /* ours, made at their first use */
    bool flat_program_was_tried;

    /* The draw in progress. */
    struct gg_gl_program *stages[GG_GL_PIPELINE_STAGES]; /* a whole program is the first */
    bool skips_draw;
    union {
        GLint polygon_modes[2];
        struct {
            GLuint count;
            uint8_t units[GG_GL_MAX_UNITS];
        } samplers;
    } changed;
};
