/* A frame, as the monitor hands it to its modules. */
#pragma once

#include "common/frame/cause.h"
#include "common/frame/fields.h"
#include "common/protocol/overrides.h"

#include <stdbool.h>
#include <stdint.h>

enum gg_limit {
    GG_LIMIT_UNKNOWN,
    GG_LIMIT_CPU,
    GG_LIMIT_GPU,
    GG_LIMIT_WAIT, /* neither: vsync, the compositor or a limiter */
};

/* "cpu", "gpu", "wait", or "" for unknown. */
const char *gg_limit_name(enum gg_limit limit);

/* As in GG_OVERRIDE_NAMES: "none", "no-draws" and so on. */
const char *gg_override_name(enum gg_override override);

#define GG_OVERRIDES_TEXT_SIZE 64
/* The names in a gg_frame.overrides, joined by "+". Returns `text`. */
char *gg_format_overrides(uint32_t overrides, char text[GG_OVERRIDES_TEXT_SIZE]);

enum gg_frame_flag {
    GG_FRAME_CAPTURE = 1u << 0,    /* a capture or screenshot slowed it */
    GG_FRAME_HUD_SETUP = 1u << 1,  /* building the HUD's shaders slowed it */
    GG_FRAME_GENERATION = 1u << 2, /* the game was presenting generated frames */
    GG_FRAME_UNFINISHED = 1u << 3, /* no present has ended it; its time is the time so far */
    GG_FRAME_OVERRIDE = 1u << 4,   /* it has `overrides`, or closely follows a frame that has */
};

/* Frames whose time includes work of ours. */
#define GG_FRAME_OVERHEAD (GG_FRAME_CAPTURE | GG_FRAME_HUD_SETUP)
/* Frames whose time is not the game's own. They stay out of triggers, figures and stutters. */
#define GG_FRAME_SLOWED (GG_FRAME_OVERHEAD | GG_FRAME_OVERRIDE)
/* After an override, the queue of frames takes this many to fill or drain to its usual length. */
#define GG_SETTLING_FRAMES 3

#define GG_THREAD_NAME_SIZE 16 /* the kernel's limit */

#define GG_FIELD_MEMBER(id, name, ...) double name;

/* One present to a game's main window. Unknown fields are NaN. */
struct gg_frame {
    uint64_t number;
    uint64_t begin_ns; /* the previous present; the same as end_ns if there was none */
    uint64_t end_ns;
    /* Each field is accessible by name, such as frame_ms, and as fields[enum gg_field]. */
    union {
        struct {
            GG_FRAME_FIELDS(GG_FIELD_MEMBER)
        };
        double fields[GG_FIELD_COUNT];
    };
    char cpu_thread[GG_THREAD_NAME_SIZE]; /* the thread that cpu_busy_ms measures, or empty */
    enum gg_limit limit;
    uint32_t flags;      /* enum gg_frame_flag */
    uint32_t overrides;  /* 1 << each gg_override that its draws had, but for GG_OVERRIDE_NONE */
    uint32_t link_frame; /* the frame number in its link's events */
    /* How many preceding link frames are merged into this frame: other windows' presents, and
     * failed ones. */
    uint32_t merged_before;
    uint32_t lost_before; /* presents between the previous frame and this one that were dropped */
    uint32_t overhead_ns; /* spent in our hooks */
    uint16_t width;
    uint16_t height;
    struct gg_stutter stutter; /* final only in a module's `frame` hook */
};

/* Makes every field unknown. */
void gg_frame_clear_fields(struct gg_frame *frame);
