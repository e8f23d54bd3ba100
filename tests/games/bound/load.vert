#version 450
#ifdef VULKAN
layout(push_constant) uniform Load { ivec4 load; };
#define gl_VertexID gl_VertexIndex
#else
layout(location = 0) uniform ivec4 load;
#endif

/* The first triangle covers the target. The others have no area, which no compiler can know. */
void main()
{
    vec4 value = vec4(gl_VertexID / 3) / vec4(97, 89, 83, 79);
    for (int i = 0; i < load.x; i++)
        value = fract(value * value.yzwx + 0.37);
    gl_Position = gl_VertexID < 3
                      ? vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1)
                      : vec4(value.xy + 2, 0, 1);
}
