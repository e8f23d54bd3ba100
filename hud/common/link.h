/* A hooking library's one link to the monitor. It starts no thread, prints nothing and keeps errno.
 * A forked child starts without a link. Any thread may call these. */
#pragma once

#include "common/protocol/protocol.h"

#include <stdbool.h>

/* Connects, unless that was done before, and waits for the answer. True if there is a live link.
 * `engine` is the name that the game gave Vulkan for its engine, or ""; after a refusal, another
 * engine connects again. */
bool gg_link_open(enum gg_api api, const char *engine);
/* NULL unless there is a live link. The memory stays mapped for as long as the process lives. */
struct gg_shared *gg_link_shared(void);
/* NULL without a link, and in a 32-bit game unless the monitor asked for captures in time. */
struct gg_capture *gg_link_capture(void);
/* True if the monitor has asked for any of these gg_feature bits. */
bool gg_link_wants(uint32_t features);
/* Copies the event into the ring, or counts it as dropped. No lock, no system call. */
void gg_link_send(const struct gg_event *event);
/* Call now and then. Ends the link if the monitor has died, which it asks the kernel only after
 * the ring has gone unread for a while. */
void gg_link_watch(uint64_t now_ns);

uint64_t gg_clock_ns(void);
/* The kernel's id of this thread, without a system call after the first. Needs an open link. */
uint32_t gg_thread_id(void);
