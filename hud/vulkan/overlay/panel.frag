#version 450
#extension GL_GOOGLE_include_directive : require
#include "panel.glsl"

layout(location = 0) noperspective in vec2 position;
layout(location = 0) out vec4 colour;

void main()
{
    // Helper invocations lie outside the rectangle, and must not read outside the buffer.
    colour = panel_colour(uvec2(clamp(position, vec2(0.0), vec2(shown - 1u))));
}
