/* What the OpenGL overrides read from a shader's text. */
#include "hud/gl/overrides/glsl.h"
#include "tests/support/test.h"

static bool writes(const char *text)
{
    return gg_glsl_scan(text).traits & GG_GLSL_WRITES_MEMORY;
}

TEST(a_storage_block_is_written_unless_it_is_certainly_read_only)
{
    CHECK(!writes("layout(std430) readonly restrict\nbuffer A { int a; };"));
    CHECK(!writes("uniform samplerBuffer my_buffer; // buffer\n/* buffer *//* buffer */"));
    CHECK(writes("buffer A { int a; };"));
    CHECK(writes("readonly buffer A { int a; }; buffer B { int b; };"));
    CHECK(writes("/* readonly */ buffer A { int a; };"));
    CHECK(writes("#if 0\nreadonly\n#endif\nbuffer A { int a; };"));
    CHECK(writes("#define IN readonly\nbuffer A { int a; };"));
}

TEST(an_image_is_written_by_stores_and_atomics)
{
    CHECK(!writes("uniform image2D a; void main() { imageLoad(a, at); }"));
    CHECK(writes("void main() { imageStore(a, at, value); }"));
    CHECK(writes("void main() { imageAtomicAdd(a, at, 1); }"));
    CHECK(writes("void main() { atomicCounterIncrement(a); }"));
}

TEST(the_version_is_the_directives)
{
    CHECK_EQUAL(gg_glsl_scan("// #version 120\n # version\t310 es\n").version, 310);
    CHECK_EQUAL(gg_glsl_scan("int version = 3; /* #version 330").version, 0);
}
