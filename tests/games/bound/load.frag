#version 450
#ifdef VULKAN
layout(push_constant) uniform Load { ivec4 load; };
#else
layout(location = 0) uniform ivec4 load;
#endif
layout(binding = 0) uniform sampler2D noise;
layout(location = 0) out vec4 colour;

void main()
{
    colour = gl_FragCoord.xyxy / 97;
    for (int i = 0; i < load.y; i++)
        colour = fract(colour * colour.yzwx + 0.37);
    /* Each address depends on the texel before and on the frame, so that no cache helps. */
    uint seed = uint(gl_FragCoord.x) + 64u * uint(gl_FragCoord.y) + 4096u * uint(load.w);
    for (int i = 0; i < load.z; i++) {
        seed = seed * 747796405u + 2891336453u;
        const vec2 place = vec2(seed >> 16, (seed >> 3) & 0xffffu) / 65536;
        colour.x = textureLod(noise, place, 0).x;
        seed += uint(int(colour.x * 255));
    }
}
