#version 450
layout(push_constant) uniform Load { uint rounds; };
layout(location = 0) out vec4 colour;

void main()
{
    uint value = uint(gl_FragCoord.x) + 1;
    for (uint i = 0; i < rounds; i++)
        value = (value ^ (value >> 15)) * 2654435761u;
    colour = unpackUnorm4x8(value);
}
