/* A game that is bound by what its argument names. It draws until it is ended. */
#include "common/base/macros.h"
#include "tests/games/bound/scene.h"
#include "tests/games/truth/helpers.h"

#include <stdio.h>
#include <string.h>

/* Each takes some 10 to 20 ms a frame on a software driver. */
static const struct scenario {
    const char *name;
    uint32_t triangles;
    struct shader_load load;
    int64_t spin_ms;
} scenarios[] = {
    {"vertices", 30000, {.vertex_rounds = 200, .fetches = 1}, 0},
    {"pixel-shading", 1, {.pixel_rounds = 4000, .fetches = 1}, 0},
    {"textures", 1, {.fetches = 80}, 0},
    {"cpu", 1, {.fetches = 1}, 15},
};

int main(int argc, char **argv)
{
    size_t index = 0;
    while (index < GG_COUNT(scenarios) && strcmp(argv[argc - 1], scenarios[index].name) != 0)
        index++;
    if (index == GG_COUNT(scenarios)) {
        fputs("the argument must be vertices, pixel-shading, textures or cpu\n", stderr);
        return 2;
    }
    const struct scenario *scenario = &scenarios[index];
    struct shader_load load = scenario->load;
    scene_init(load.fetches > 1 ? LARGE_TEXTURE_LEVELS : 4);
    for (;; load.frame = (load.frame + 1) % 100000) {
        spin_for(scenario->spin_ms * MILLISECOND);
        scene_draw(scenario->triangles, load);
    }
}
