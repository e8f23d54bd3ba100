/* What captures and screenshots keep for each context. Initialise with zeros. */
#pragma once

#include "hud/gl/capture/groups.h"
#include "hud/gl/capture/recording.h"
#include "hud/gl/capture/screenshot.h"

enum {
    GG_GL_KNOWN_FRAMEBUFFERS = 64
};

/* Reading these from the driver would wait for its thread in every pass of every frame. */
struct gg_gl_known_framebuffer {
    GLuint framebuffer;
    uint32_t generation; /* 0 in an unused entry */
    struct gg_gl_size size;
    char name[GG_GL_NAME_SIZE];
};

struct gg_gl_capture {
    struct gg_gl_screenshot screenshot;
    struct gg_gl_groups groups;
    bool is_conditional; /* between glBeginConditionalRender and its end */
    bool may_miss_calls; /* as of the last swap */

    /* Each recording goes with the span of the same index. */
    struct gg_gl_recording recordings[GG_GL_SPAN_COUNT];
    struct gg_gl_recording *recording; /* of the open frame, or NULL */
    uint32_t worked_frame;             /* one more than the last frame with work in this context */
    uint32_t pass_count, last_pass_count;

    /* These are of the open recording. A node is given by its index plus one, or 0. */
    bool in_pass;
    GLuint framebuffer;
    uint32_t pass, command;
    uint32_t command_end;      /* the stamp after the last command, if that had a node */
    uint32_t suspension;       /* the stamp where the pass's work ends so far, if it is suspended */
    uint32_t suspension_count; /* in this pass, since the game last really waited */
    struct gg_gl_statistics *statistics; /* while they are being counted */
    uint32_t label_count;                /* how many groups are open among the nodes */
    uint64_t program;
    char program_name[GG_GL_NAME_SIZE];

    struct gg_gl_known_framebuffer known[GG_GL_KNOWN_FRAMEBUFFERS];
};
