#version 450
// Each round needs the one before, so that no compiler can shorten the loop.
layout(local_size_x = 64) in;
layout(push_constant) uniform Load { uint rounds; };
layout(binding = 0) buffer Results { uint results[]; };

void main()
{
    uint value = gl_GlobalInvocationID.x + 1;
    for (uint i = 0; i < rounds; i++)
        value = (value ^ (value >> 15)) * 2654435761u;
    results[gl_GlobalInvocationID.x] = value;
}
