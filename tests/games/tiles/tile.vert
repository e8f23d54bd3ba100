#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_ARB_shader_viewport_layer_array : require
#include "tile.glsl"

#if defined(WRITES)
layout(binding = 1) buffer Counts { uint fragments, vertices; };
#elif defined(FEEDS)
layout(xfb_buffer = 0, xfb_offset = 0, location = 1) out float fed;
#endif
layout(location = 0) out vec2 corner;

void main()
{
    corner = corner_of(gl_VertexIndex);
    gl_Position = position_of(gl_VertexIndex);
    gl_ViewportIndex = min(gl_VertexIndex / 12, 1);
#if defined(WRITES)
    atomicMax(vertices, gl_VertexIndex % 12 + 1);
#elif defined(FEEDS)
    fed = 1;
#endif
}
