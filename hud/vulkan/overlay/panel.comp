#version 450
// Blends the panel into a buffer that holds a copy of the image's pixels under the panel.
#extension GL_GOOGLE_include_directive : require
#include "panel.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) buffer Rectangle { uint words[]; };
const uint RGBA8 = 0, BGRA8 = 1, RGB10A2 = 2, BGR10A2 = 3, RGBA16F = 4; // enum gg_pixel_format

void main()
{
    uvec2 position = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(position, shown)))
        return;
    uint i = position.y * shown.x + position.x;
    vec4 colour = panel_colour(position);
    if (pixel_format == BGRA8 || pixel_format == BGR10A2)
        colour = colour.bgra;
    float inv_alpha = 1.0 - colour.a;

    if (pixel_format == RGBA16F) {
        words[2 * i] = packHalf2x16(colour.rg + inv_alpha * unpackHalf2x16(words[2 * i]));
        words[2 * i + 1] = packHalf2x16(colour.ba + inv_alpha * unpackHalf2x16(words[2 * i + 1]));
        return;
    }
    bool ten_bits = pixel_format == RGB10A2 || pixel_format == BGR10A2;
    uvec4 shifts = uvec4(0, 1, 2, 3) * (ten_bits ? 10u : 8u);
    uvec4 masks = ten_bits ? uvec4(1023, 1023, 1023, 3) : uvec4(255);
    vec4 background = vec4(uvec4(words[i]) >> shifts & masks);
    uvec4 blended =
        min(uvec4(colour * vec4(masks) + inv_alpha * background + 0.5), masks) << shifts;
    words[i] = blended.r | blended.g | blended.b | blended.a;
}
