/* The shaders that a game hands to the overrides. */
#include "hud/vulkan/overrides/spirv.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

FUZZ(spirv)
{
    uint32_t *code = malloc(input.size ? input.size : 1);
    EXPECT(code);
    memcpy(code, input.bytes, input.size);
    const uint32_t found = gg_spirv_inspect(code, input.size);
    for (int flatten = 0; flatten < 2; flatten++) {
        size_t size = 0;
        uint32_t *changed = (flatten ? gg_spirv_flatten
                                     : gg_spirv_use_smallest_mips)(code, input.size, "main", &size);
        EXPECT(!changed ||
               !((found | gg_spirv_inspect(changed, size)) & (uint32_t)GG_SPIRV_INVALID));
        free(changed);
    }
    free(code);
}
