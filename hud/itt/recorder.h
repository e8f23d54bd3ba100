/* Records markers, both for ITT and for gpugauge-markers.h. These functions are thread-safe, and
 * only gg_recorder_open() takes a lock. Without a live link they do nothing. Names and domains are
 * ids from gg_name_intern(). */
#pragma once

#include "hud/common/link.h"

#include <stddef.h>

#define GG_EXPORT __attribute__((visibility("default")))

/* True if a monitor wants this process's markers. */
bool gg_recorder_open(void);
/* While paused, new tasks, spans and other markers are not recorded. Frames still reach the log. */
void gg_recorder_pause(bool paused);
bool gg_recorder_is_paused(void);

static inline struct gg_markers *gg_recorder_markers(void)
{
    struct gg_shared *shared = gg_link_shared();
    return shared ? &shared->markers : NULL;
}

/* Returns the same id for the same text. Long text is truncated. */
uint32_t gg_name_intern(const char *text);
/* The text stays valid until the process ends. */
const char *gg_name_text(uint32_t name);

/* If `record->thread` is 0, it is set to the calling thread. */
void gg_record(struct gg_marker_record *record);
void gg_record_instant(uint32_t domain, uint32_t name, enum gg_marker_scope scope);
void gg_record_counter(uint32_t domain, uint32_t name, double value);
void gg_record_thread_name(uint32_t name);

void gg_task_begin(uint32_t domain, uint32_t name);
/* Ends this thread's innermost task of that domain. */
void gg_task_end(uint32_t domain);

/* Spans and frames are paired by a key, so that they may end on another thread. */
uint64_t gg_span_key(uint32_t domain, const uint64_t *words, size_t count);
void gg_span_begin(uint64_t key, uint32_t domain, uint32_t name);
void gg_span_end(uint64_t key);
void gg_marked_frame_begin(uint64_t key, uint32_t domain);
/* A key of 0 ends the frame that this domain began last. */
void gg_marked_frame_end(uint64_t key, uint32_t domain);
/* `begin_ns` is 0 if only the end is known. */
void gg_marked_frame_submit(uint32_t domain, uint64_t begin_ns, uint64_t end_ns);

static inline uint64_t gg_hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}
