#version 450
// One triangle that covers the viewport's top left quarter, and that clipping does not split.
void main()
{
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0, 0.0, 1.0);
}
