/* Our end of one hooking library's link. Whatever is read from `shared` is copied, then checked. */
#pragma once

#include "common/protocol/protocol.h"
#include "monitor/frames/assembler.h"

#include <stddef.h>

struct gg_game;

struct gg_link {
    struct gg_link *next;
    struct gg_game *game;
    int socket;
    bool closed;           /* the game's end is gone, and all its events are taken */
    struct gg_hello hello; /* `program` is a file's name without control characters */
    struct gg_shared *shared;
    uint32_t events_read;
    bool has_device; /* false for a link that only marks frames */
    uint32_t device_sequence;
    struct gg_device device; /* its strings are NUL-terminated */
    struct gg_assembler *assembler;
    bool has_zink_batches; /* OpenGL on Zink, whose Vulkan batches are timed */
};

/* Owns the socket on success; the caller always keeps the memfd. Failure is through gg_fail(). */
struct gg_link *gg_link_create(int socket, const struct gg_hello *hello, int memfd);
/* Tells the game to stop sending. */
void gg_link_destroy(struct gg_link *link);
void gg_link_answer(struct gg_link *link, enum gg_link_state state, uint32_t features);
const char *gg_link_api_name(const struct gg_link *link);

/* False if the ring is empty. */
bool gg_link_take_event(struct gg_link *link, struct gg_event *event);
/* Steps over an event that a killed thread left half written. False if no complete event follows.
 */
bool gg_link_skip_hole(struct gg_link *link);
/* True if the device changed. */
bool gg_link_refresh_device(struct gg_link *link);
