#version 450
// Loops that the driver unrolls and folds to one constant while it creates the pipeline. So little
// is left for lavapipe's code generator, which runs later, on the queue's thread.
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint seed = 0;
layout(binding = 0) buffer Result { uint result; };

#define LOOP for (uint i = 0; i < 24; i++) value = (value ^ (value >> 15)) * 2654435761u + i;
#define FOUR(code) code code code code

void main()
{
    uint value = seed;
    FOUR(FOUR(LOOP LOOP))
    result = value;
}
