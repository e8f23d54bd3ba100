/* The memory and the handshake that a game's hooks share with the monitor. The layout is the same
 * for 32 and 64 bits.
 *
 * Each hooking library opens one "link": it creates a sealed memfd that holds struct gg_shared,
 * connects to the monitor's abstract SOCK_SEQPACKET socket, checks the peer's uid, and sends struct
 * gg_hello with the memfd. The monitor fills in `control` and answers with one byte. The game waits
 * for that byte once, for at most GG_ANSWER_TIMEOUT_MS, and then continues regardless. After that
 * the socket serves only to detect the other side's death. The link is the memory, so it goes on
 * if the game closes the socket along with all its descriptors.
 *
 * Neither side trusts what the other wrote: copy it, then check the copy. */
#pragma once

#include "common/protocol/calls.h"
#include "common/protocol/capture.h"
#include "common/protocol/fields.h"
#include "common/protocol/markers.h"
#include "common/protocol/overrides.h"
#include "common/protocol/panel.h"
#include "common/protocol/queries.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#define GG_PROTOCOL_MAGIC 0x47554147u
#define GG_PROTOCOL_VERSION 4u
#define GG_ANSWER_TIMEOUT_MS 1000

/* The socket's name, without the leading NUL. If unset, GG_DEFAULT_SOCKET_FORMAT with the uid. */
#define GG_SOCKET_VARIABLE "GPUGAUGE_SOCKET"
#define GG_DEFAULT_SOCKET_FORMAT "gpugauge-%u"
/* Set to 1, it makes the Vulkan loader add the implicit layer. */
#define GG_ENABLE_VARIABLE "GPUGAUGE"
/* Set to anything, it keeps the hooks from measuring. */
#define GG_DISABLE_VARIABLE "GPUGAUGE_DISABLE"
/* Set to anything, it spares the OpenGL hook from preparing for overrides before its link opens. */
#define GG_NO_OVERRIDES_VARIABLE "GPUGAUGE_NO_OVERRIDES"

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
    char program[112]; /* from gg_program_name() */
    char engine[32];   /* Vulkan's pEngineName, or empty */
};

/* Written by the monitor. */

enum gg_link_state {
    GG_LINK_PENDING = 0, /* not answered yet: send events */
    GG_LINK_ACCEPTED = 1,
    GG_LINK_CLOSED = 2, /* skipped or finished: do nothing from now on */
};

enum gg_feature {
    GG_FEATURE_HUD = 1u << 0,     /* the HUD may be shown at some time */
    GG_FEATURE_DISPLAY = 1u << 1, /* screen times */
    GG_FEATURE_MARKERS = 1u << 4,
    GG_FEATURE_STATISTICS = 1u << 8,
    GG_FEATURE_COUNTERS = 1u << 9,
    GG_FEATURE_CAPTURE = 1u << 10,
    GG_FEATURE_CAPTURE_COUNTERS = 1u << 11, /* the driver's counters for each draw of a capture */
    GG_FEATURE_PASS_TIMES =
        1u << 12,                    /* every frame goes to gg_pass_ring; with GG_FEATURE_CAPTURE */
    GG_FEATURE_OVERRIDES = 1u << 13, /* an override may be switched on at some time */
};

#define GG_NOMINATED_THREADS 4
/* Set in a nominated id that names a whole process, such as wineserver, and not a thread. */
#define GG_WHOLE_PROCESS (UINT32_C(1) << 31)

struct gg_control {
    _Atomic uint32_t state;
    _Atomic uint32_t features;
    _Atomic uint32_t override;    /* enum gg_override */
    _Atomic uint32_t events_read; /* count of events consumed; wraps */
    /* The "nominated" threads, whose CPU clocks the game reads at each present. The ids are those
     * of the game's PID namespace, and 0 marks an unused entry. */
    _Atomic uint32_t threads[GG_NOMINATED_THREADS];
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
    uint32_t translator; /* enum gg_translator */
};

/* The library that turns the game's graphics API into the one that we hook. */
enum gg_translator {
    GG_TRANSLATOR_NONE = 0,
    GG_TRANSLATOR_DXVK = 1,
    GG_TRANSLATOR_VKD3D = 2,
    GG_TRANSLATOR_WINED3D = 3,
    GG_TRANSLATOR_ZINK = 4,
};

enum gg_device_flag {
    GG_DEVICE_SOFTWARE = 1u << 0,
    GG_DEVICE_TIMESTAMPS = 1u << 1,
    GG_DEVICE_CALIBRATED = 1u << 2,  /* batch times are on CLOCK_MONOTONIC, not the GPU's clock */
    GG_DEVICE_SPANS_ONLY = 1u << 3,  /* one batch per frame, which may include idle time */
    GG_DEVICE_OVER_VULKAN = 1u << 4, /* the Vulkan link may repeat its presents (Zink) */
    GG_DEVICE_BUSY_QUERY = 1u << 5,  /* with SPANS_ONLY: its batches can have GG_BATCH_HAS_BUSY */
};

/* Where GG_SCREEN_TIME comes from. */
enum gg_display_source {
    GG_DISPLAY_NONE = 0,
    GG_DISPLAY_PRESENT_TIMING = 1, /* VK_EXT_present_timing */
    GG_DISPLAY_GOOGLE_TIMING = 2,  /* VK_GOOGLE_display_timing */
    GG_DISPLAY_PRESENT_WAIT = 3,
    GG_DISPLAY_WAYLAND = 4, /* wp_presentation */
    GG_DISPLAY_X11 = 5,
};

struct gg_status {
    _Atomic uint32_t events_dropped;
    _Atomic uint32_t frames_presented; /* wraps; reveals presents dropped at the very end */
    _Atomic uint32_t hud_problem;
    _Atomic uint32_t display_source; /* set before the first present that it times */
    /* Seqlock: odd while `device` is written, which precedes that device's first present. */
    _Atomic uint32_t device_sequence;
    struct gg_device device;
    _Atomic uint32_t exited;          /* set in exit(), to distinguish that from a crash */
    _Atomic uint32_t exit_status;     /* the argument of exit(); written before `exited` */
    _Atomic uint32_t abandoned;       /* the hooks took the monitor for dead, and send no more */
    _Atomic uint32_t profiling_locks; /* how many devices hold Vulkan's profiling lock */
    _Atomic uint32_t override_draws[GG_OVERRIDES][GG_DRAW_OUTCOMES]; /* running counts; wrap */
    /* The open frame. A present sets its time first, and then clears the other two. */
    alignas(8) _Atomic uint64_t presented_ns;
    _Atomic uint64_t closed_ns;     /* when the game closed its window or called exit(), or 0 */
    _Atomic uint64_t windowless_ns; /* from closing a window to opening another, summed */
};

enum gg_event_type {
    GG_EVENT_PRESENT = 1,
    GG_EVENT_BATCH = 2,
    GG_EVENT_FIELD = 3,
    GG_EVENT_THREAD_CLOCKS = 4,
    GG_EVENT_CALL = 5,
    GG_EVENT_COUNTS = 32,
};

enum gg_present_flag {
    GG_PRESENT_UNTIMED_WORK = 1u << 0, /* some batch went untimed, so GPU times are unknown */
    GG_PRESENT_CPU_UNKNOWN = 1u << 1,
    GG_PRESENT_CAPTURE = 1u << 2,    /* a capture or its screenshot slowed this frame */
    GG_PRESENT_HUD_SETUP = 1u << 3,  /* building the HUD's shaders slowed this frame */
    GG_PRESENT_GENERATION = 1u << 4, /* the game is presenting generated frames */
    /* Bits 8 and up are GG_PRESENT_OVERRIDE(). */
};

/* Sent before the real present call. It closes `frame`: all work since the previous present. */
struct gg_present {
    uint64_t time_ns;      /* when the game called present */
    uint64_t cpu_clock_ns; /* the presenting thread's total CPU time */
    uint32_t batch_count;  /* batch events that belong to this frame, sent earlier or later */
    uint32_t flags;
    uint32_t overhead_ns; /* spent in our hooks since the previous present */
    uint32_t surface;     /* id of the largest window in this present */
    uint16_t width;
    uint16_t height;
    uint32_t hud_cpu_ns;      /* CPU time spent on the HUD in the previous present */
    uint32_t promised_fields; /* by GG_FIELD_BIT(); the frame waits for a GG_EVENT_FIELD of each */
    uint32_t zero_fields;     /* promised fields that are 0, and so need no event */
};

/* Sent before a present's own event, if a thread other than the presenting one is nominated. */
struct gg_thread_clocks {
    uint64_t ran_ns[GG_NOMINATED_THREADS];
    uint32_t ids[GG_NOMINATED_THREADS]; /* 0 where nothing was read */
};

/* A value that a present promised. It may be sent before the present, or long after. */
struct gg_field_value {
    double number;  /* in the field's unit; NaN if it will never be known */
    uint32_t field; /* enum gg_field or gg_present_fact */
    uint32_t padding;
};

enum gg_batch_flag {
    GG_BATCH_LOST = 1u << 0, /* its times will never be known */
    /* The HUD's drawing, timed in some frames only. Not counted in batch_count or GPU busy time. */
    GG_BATCH_HUD = 1u << 1,
    /* On a transfer or video queue. Not counted in batch_count or GPU busy time. */
    GG_BATCH_SIDE_QUEUE = 1u << 2,
    GG_BATCH_HAS_BUSY = 1u << 3,
};

struct gg_batch {
    uint64_t submit_ns;
    uint64_t begin_ns;
    uint64_t end_ns;
    uint32_t queue; /* family << 16 | index */
    uint32_t flags;
    uint64_t busy_ns; /* with GG_BATCH_HAS_BUSY: the span without its idle gaps */
};

struct gg_event {
    /* The event's index in the stream plus one. Stored last, so it marks the event as complete. */
    alignas(8) _Atomic uint32_t sequence;
    uint32_t type;
    uint32_t thread;
    uint32_t frame; /* counts presents from 0, wrapping */
    union {
        struct gg_present present;
        struct gg_field_value value;
        struct gg_thread_clocks thread_clocks;
        struct gg_batch batch;
        struct gg_call call;
        struct gg_counts counts;
        uint8_t bytes[48];
    };
};

/* A ring with many writers. When it is full, events are dropped and counted. */
#define GG_EVENT_CAPACITY 16384u

/* This is large, but pages that are never touched take no memory. */
struct gg_shared {
    alignas(64) struct gg_control control;
    alignas(64) struct gg_status status;
    alignas(64) struct gg_event events[GG_EVENT_CAPACITY];
    union {
        alignas(64) struct gg_panel panel;
        struct gg_markers markers; /* on a GG_API_MARKERS link, which has no HUD */
    };
    alignas(64) struct gg_counter_request counter_requests[GG_COUNTER_LISTS];
    /* Must be last: a 32-bit game maps it only if the monitor's answer has GG_FEATURE_CAPTURE. */
    alignas(64) struct gg_capture capture;
};

_Static_assert(sizeof(struct gg_hello) == 160, "protocol layout");
_Static_assert(sizeof(struct gg_event) == 64, "protocol layout");
_Static_assert(sizeof(struct gg_shared) == 225833536, "protocol layout");
