#version 450
/* Slow arithmetic, as a compute or a fragment shader. The store almost never runs, but keeps the
 * compiler from removing the loop. */
#ifdef STAGE_comp
layout(local_size_x = 64) in;
#define POSITION gl_GlobalInvocationID
#else
#define POSITION gl_FragCoord
#endif
layout(binding = 0) buffer Sink { vec4 sink; };

void main()
{
    vec4 value = vec4(POSITION.xyxy) * 1e-6;
    for (int i = 0; i < 512; i++)
        value = fract(value.yzwx * 1.37 + value * value + 0.1);
    if (value.x + value.y + value.z + value.w > 3.9999999 && value.x == value.w)
        sink = value;
}
