#version 450
// A rectangle that fills the viewport.
layout(push_constant) uniform Constants { uvec2 shown; };
layout(location = 0) noperspective out vec2 position;

void main()
{
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    position = corner * vec2(shown);
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
