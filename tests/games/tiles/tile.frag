#version 450

#if defined(SAMPLES)
layout(binding = 0) uniform sampler2D image;
#elif defined(WRITES)
layout(binding = 1) buffer Counts { uint fragments, vertices; };
#endif
layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(1, 1, 0, 1);
#if defined(SAMPLES)
    colour = texture(image, corner);
#elif defined(WRITES)
    atomicAdd(fragments, 1);
#endif
}
