#include "tests/games/truth/stalls/stalls.h"

static void compile(void)
{
    content.compile_unused();
}

static void keep_busy(void)
{
    spin_for(MILLISECOND);
}

static void stream_music(void)
{
    static int file = -1;
    static unsigned pieces_read;
    if (file < 0)
        file = system_open(stage->paths[STAGE_MUSIC_FILE], false);
    read_next_piece(file, &pieces_read);
}

const struct decoy decoys[] = {
    {.name = "none"},
    {"shader-thread", "dxvk-shader-l", .step = compile},
    {"worker-compile", "worker", .step = compile},
    {"audio-burst", "audio-decoder", .step = keep_busy},
    {"streaming", "streamer", stream_music, .reads_disk = true},
    {"mimic", "job-1", keep_busy, .mimics = true},
    {"audio-busy", "audio-mixer", keep_busy, .constant = true},
    {0},
};

struct worker *decoy_start(const struct decoy *decoy)
{
    return decoy->step ? worker_start(decoy->thread, stage->other_cpu, decoy->step) : NULL;
}
