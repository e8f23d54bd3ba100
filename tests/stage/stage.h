/* The memory that `stage` shares with a game of tests/games/truth/stalls/ and with the slow driver.
 * It is a file, which a Windows game can map too. The game sets a request, and whoever serves it
 * puts it back to 0. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* The variable holds the path of the shared file. */
#define STAGE_VARIABLE "STAGE_FILE"

enum stage_file {
    STAGE_LEVEL_FILE, /* for the main thread */
    STAGE_MUSIC_FILE, /* for a background thread */
    STAGE_FILES
};

enum stage_call {
    STAGE_ALLOCATE,
    STAGE_ACQUIRE,
    STAGE_PRESENT,
    STAGE_UNFLUSHED_SWAP,
    STAGE_CALLS
};

enum {
    STAGE_FILE_SIZE = 256 << 20,
    STAGE_PATH_SIZE = 1024,
};

struct stage {
    uint32_t game_cpu, other_cpu;
    uint32_t has_disk; /* the files can be evicted, which those on tmpfs cannot */
    char paths[STAGE_FILES][STAGE_PATH_SIZE];

    _Atomic uint32_t evict;                 /* the files, from the page cache */
    _Atomic uint32_t compete_us;            /* other processes take game_cpu for this long */
    _Atomic uint32_t delay_us[STAGE_CALLS]; /* the next such call sleeps below our hooks */
};
