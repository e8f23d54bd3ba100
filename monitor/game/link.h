/* The monitor's end of a link. The game can write to `shared` at any time, so values are copied out
 * of it before they are validated. */
#pragma once

#include "common/protocol/protocol.h"
#include "monitor/frames/assembler.h"

#include <stddef.h>
#include <sys/types.h>

struct gg_game;

struct gg_link {
    struct gg_link *next;
    struct gg_game *game;
    int socket;            /* -1 once the game's end of it has closed */
    ino_t memory_inode;    /* identifies `shared` among the game's mappings */
    uint64_t alive_ns;     /* when the game was last seen to run with this link */
    bool closed;           /* the link has ended, and all its events have been read */
    struct gg_hello hello; /* `program` is a base name without control characters */
    struct gg_shared *shared;
    bool answered;
    uint32_t first_features; /* in the answer; they decide which hooks the game has */
    uint32_t events_read;
    bool has_device; /* false for a link that only marks frames */
    uint32_t device_sequence;
    struct gg_device device; /* its strings are NUL-terminated */
    struct gg_assembler *assembler;
    bool has_zink_batches; /* OpenGL on Zink, whose Vulkan batches are timed */
};

/* Takes ownership of the socket on success, but never of the memfd. NULL on failure, with the
 * cause in gpugauge_last_error(). */
struct gg_link *gg_link_create(int socket, const struct gg_hello *hello, int memfd);
/* Also tells the game to stop sending. */
void gg_link_destroy(struct gg_link *link);
void gg_link_answer(struct gg_link *link, enum gg_link_state state, uint32_t features);
const char *gg_link_api_name(const struct gg_link *link);

/* False if the ring is empty. */
bool gg_link_take_event(struct gg_link *link, struct gg_event *event);
/* Skips an event that a killed thread left half written. False if no complete event follows. */
bool gg_link_skip_hole(struct gg_link *link);
/* True if the device changed. */
bool gg_link_refresh_device(struct gg_link *link);
