/* What a game's hooks and the monitor share. The layout is the same for 32 and 64 bits.
 *
 * Each hooking library makes one link: it creates a sealed memfd that holds struct gg_shared,
 * connects to the monitor's abstract SOCK_SEQPACKET socket, checks the peer's uid, and sends
 * struct gg_hello with the memfd. The monitor fills in `control` and answers with one byte. The
 * game waits for that byte once, for at most GG_ANSWER_TIMEOUT_MS, and then goes on regardless.
 * After that the socket only tells each side of the other's death.
 *
 * Neither side trusts what the other wrote: copy it, then check the copy.
 */
#pragma once

#include "hud/protocol-capture.h"
#include "hud/protocol-markers.h"
#include "hud/protocol-queries.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#define GG_PROTOCOL_MAGIC 0x47554147u
#define GG_PROTOCOL_VERSION 1u
#define GG_ANSWER_TIMEOUT_MS 250

/* The socket's name, without the leading NUL. Unset, it is the default, with the uid. */
#define GG_SOCKET_VARIABLE "GPUGAUGE_SOCKET"
#define GG_DEFAULT_SOCKET_FORMAT "gpugauge-%u"
/* Set to 1, it makes the Vulkan loader add the implicit layer. */
#define GG_ENABLE_VARIABLE "GPUGAUGE"
/* Set to anything, it keeps the hooks from measuring. */
#define GG_DISABLE_VARIABLE "GPUGAUGE_DISABLE"

enum gg_api {
    GG_API_VULKAN = 1,
    GG_API_OPENGL = 2,
    GG_API_MARKERS = 3,
};

struct gg_hello {
    uint32_t magic;
    uint32_t version;
    uint32_t api;
    uint32_t pointer_bits;
    char program[112]; /* the last part of argv[0] */
};

/* Written by the monitor. */

enum gg_link_state {
    GG_LINK_PENDING = 0, /* not answered yet: send events */
    GG_LINK_ACCEPTED = 1,
    GG_LINK_CLOSED = 2, /* skipped or finished: do nothing from now on */
};

enum gg_feature {
    GG_FEATURE_HUD = 1u << 0, /* the HUD may be shown at some time */
    GG_FEATURE_MARKERS = 1u << 4,
    GG_FEATURE_STATISTICS = 1u << 8,
    GG_FEATURE_COUNTERS = 1u << 9,
    GG_FEATURE_CAPTURE = 1u << 10,
};

struct gg_control {
    _Atomic uint32_t state;
    _Atomic uint32_t features;
    _Atomic uint32_t events_read; /* how many the monitor has taken, wrapping */
};

/* Written by the game. */

/* The GPU that presents. */
struct gg_device {
    uint32_t vendor_id;
    uint32_t device_id;
    char pci_address[16]; /* "0000:03:00.0", or empty if the driver does not say */
    char drm_node[16];    /* "renderD128" or "card0", or empty likewise */
    char name[128];
    char driver[128];
    uint32_t flags;
    uint32_t reserved;
};

enum gg_device_flag {
    GG_DEVICE_SOFTWARE = 1u << 0,
    GG_DEVICE_TIMESTAMPS = 1u << 1,
    GG_DEVICE_CALIBRATED = 1u << 2,   /* batch times are on CLOCK_MONOTONIC, not the GPU's clock */
    GG_DEVICE_SPANS_ONLY = 1u << 3,   /* a frame's one batch may hold idle time */
    GG_DEVICE_OVER_VULKAN = 1u << 4,  /* its presents may come again on the Vulkan link */
    GG_DEVICE_HIDDEN_WAITS = 1u << 5, /* its engine waits on threads that do not present */
};

/* Why the HUD is not drawn. */
enum gg_hud_problem {
    GG_HUD_FINE = 0,
    GG_HUD_SURFACE_USAGE = 1,
    GG_HUD_FORMAT = 2,
    GG_HUD_QUEUE = 3,
    GG_HUD_RESOURCES = 4,
    GG_HUD_OLD_API = 5,
    GG_HUD_GAME_STATE = 6,
};

struct gg_status {
    _Atomic uint32_t events_dropped;
    _Atomic uint32_t frames_presented; /* wrapping; tells of frames dropped at the very end */
    _Atomic uint32_t hud_problem;
    /* Odd while `device` is being written; it is written before the present that it concerns. */
    _Atomic uint32_t device_sequence;
    struct gg_device device;
    _Atomic uint32_t exited; /* by exit(), which tells an orderly end from a crash */
};

enum gg_event_type {
    GG_EVENT_PRESENT = 1,
    GG_EVENT_BATCH = 2,
    GG_EVENT_COUNTS = 32,
};

enum gg_present_flag {
    GG_PRESENT_UNTIMED_WORK = 1u << 0, /* some batch went untimed, so GPU times are unknown */
    GG_PRESENT_CPU_UNKNOWN = 1u << 1,
};

/* Sent before the present is passed on. It closes `frame`: all work since the previous one. */
struct gg_present {
    uint64_t time_ns;     /* when the game called it */
    uint64_t cpu_busy_ns; /* the presenting thread's time outside presents and the API's waits */
    uint32_t batch_count; /* batch events that belong to this frame, sent earlier or later */
    uint32_t flags;
    uint32_t overhead_ns; /* spent in our hooks since the previous present */
    uint32_t surface;     /* tells windows apart; the largest of this present */
    uint16_t width;
    uint16_t height;
};

enum gg_batch_flag {
    GG_BATCH_LOST = 1u << 0, /* its times will never be known */
    /* Our own drawing, timed in some frames only: no part of batch_count or of GPU busy time. */
    GG_BATCH_HUD = 1u << 1,
};

struct gg_batch {
    uint64_t submit_ns;
    uint64_t begin_ns;
    uint64_t end_ns;
    uint32_t queue; /* family << 16 | index */
    uint32_t flags;
};

struct gg_event {
    /* The event's index in the stream plus one, stored last. */
    alignas(8) _Atomic uint32_t sequence;
    uint32_t type;
    uint32_t thread;
    uint32_t frame; /* counts presents from 0, wrapping */
    union {
        struct gg_present present;
        struct gg_batch batch;
        struct gg_counts counts;
        uint8_t bytes[48];
    };
};

/* A ring with many writers. When it is full, events are dropped and counted. */
#define GG_EVENT_CAPACITY 16384u

/* How the numbers in a game's image stand for colours. The HUD's shader knows these values. */

enum gg_transfer {
    GG_TRANSFER_SRGB = 0,
    GG_TRANSFER_LINEAR = 1, /* 1 is white */
    GG_TRANSFER_SCRGB = 2,  /* linear; 1 is 80 nits */
    GG_TRANSFER_PQ = 3,
};

enum gg_primaries {
    GG_PRIMARIES_BT709 = 0,
    GG_PRIMARIES_P3 = 1,
    GG_PRIMARIES_BT2020 = 2,
};

/* The HUD, painted by the monitor: premultiplied R, G, B, A bytes, sRGB-encoded, rows packed. */

#define GG_PANEL_MAX_WIDTH 1536u
#define GG_PANEL_MAX_HEIGHT 2048u
#define GG_PANEL_BAND_ROWS 16u
#define GG_PANEL_BANDS (GG_PANEL_MAX_HEIGHT / GG_PANEL_BAND_ROWS)

struct gg_panel_layout {
    uint32_t width; /* 0 hides the HUD */
    uint32_t height;
    /* Where it sits in the room left inside the margin: 0 left or top, 1 centre, 2 the far side. */
    uint32_t align_x;
    uint32_t align_y;
    uint32_t margin;
    uint32_t white_nits; /* on HDR swapchains */
};

/* The monitor writes the page that is not published, then publishes it. Page `version & 1` is
 * whole if `version` is the same after it was copied; otherwise the game keeps what it had. */
struct gg_panel_page {
    struct gg_panel_layout layout;
    uint32_t band_versions[GG_PANEL_BANDS]; /* the version in which each band last changed */
    alignas(64) uint8_t pixels[GG_PANEL_MAX_WIDTH * GG_PANEL_MAX_HEIGHT * 4];
};

struct gg_panel {
    _Atomic uint32_t version; /* 0 before the first page */
    struct gg_panel_page pages[2];
};

/* Pages that nobody touches cost no memory. */
struct gg_shared {
    alignas(64) struct gg_control control;
    alignas(64) struct gg_status status;
    alignas(64) struct gg_event events[GG_EVENT_CAPACITY];
    union {
        alignas(64) struct gg_panel panel;
        struct gg_markers markers; /* on a GG_API_MARKERS link, which has nowhere to draw */
    };
    alignas(64) struct gg_counter_request counter_request;
    /* Keep it last: a 32-bit game unmaps most of it, unless the answer has GG_FEATURE_CAPTURE. */
    alignas(64) struct gg_capture capture;
};

_Static_assert(sizeof(struct gg_hello) == 128, "protocol layout");
_Static_assert(sizeof(struct gg_event) == 64, "protocol layout");
_Static_assert(sizeof(struct gg_shared) == 118810304, "protocol layout");
