#version 450

layout(push_constant) uniform Constants { uint red; };
layout(binding = 0) uniform Uniforms { uint green; };
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(red, green, 0, 255) / 255;
}
