/* The overrides' SPIR-V rewriting, on glslang's output, judged by spirv-val and spirv-dis. */
#include "hud/vulkan/overrides/spirv-module.h"
#include "hud/vulkan/overrides/spirv.h"
#include "tests/support/process.h"

#include <stdio.h>
#include <stdlib.h>

struct shader {
    uint32_t *code;
    size_t size;
    const char *environment;
};

typedef uint32_t *rewrite_function(const uint32_t *, size_t, const char *, size_t *);

static const struct target {
    const char *flags, *environment;
} targets[] = {
    {"--target-env vulkan1.0", "vulkan1.0"},
    {"--target-env spirv1.1 -g", "vulkan1.1"},
    {"--target-env spirv1.2 -g0", "vulkan1.1"},
    {"--target-env vulkan1.1", "vulkan1.1"},
    {"--target-env vulkan1.1 --target-env spirv1.4", "vulkan1.1spv1.4"},
    {"--target-env vulkan1.2 -g", "vulkan1.2"},
    {"--target-env vulkan1.3", "vulkan1.3"},
};
static const struct target *const oldest = &targets[0];
static const struct target *const newest = &targets[GG_COUNT(targets) - 1];

static struct shader load(const char *environment)
{
    const size_t limit = 1 << 16;
    struct shader shader = {test_allocate(limit), 0, environment};
    FILE *file = fopen("in.spv", "re");
    REQUIRE(file);
    shader.size = fread(shader.code, 1, limit, file);
    fclose(file);
    REQUIRE(shader.size < limit);
    return shader;
}

static struct shader compile(const char *stage, const struct target *target, const char *source)
{
    require_program("spirv-val");
    test_write("in.glsl", test_format("#version 460\n%s\n", source));
    REQUIRE(CHECK_EXIT(process_run("glslangValidator -V -S %s %s -o in.spv in.glsl >&2 && "
                                   "spirv-val --target-env %s in.spv",
                                   stage, target->flags, target->environment),
                       0));
    return load(target->environment);
}

/* Rewrites a shader, which must stay valid. */
static struct shader rewrite(rewrite_function *function, struct shader shader, const char *entry)
{
    shader.code = test_defer(free, function(shader.code, shader.size, entry, &shader.size));
    REQUIRE(shader.code);
    test_write_bytes("out.spv", shader.code, shader.size);
    CHECK_EXIT(process_run("spirv-val --target-env %s out.spv", shader.environment), 0);
    return shader;
}

/* Of the last rewritten shader, without what its entry point does not reach. */
static const char *disassembly(void)
{
    struct process *run = process_run("spirv-opt --eliminate-dead-functions out.spv -o live.spv && "
                                      "spirv-dis --no-indent live.spv");
    CHECK_EXIT(run, 0);
    return run->out;
}

/* A constant, through conversions, and through a selection whose condition holds. */
static double value_of(const struct gg_spirv_module *module, uint32_t id)
{
    struct gg_spirv_instruction in = gg_spirv_definition(module, id);
    while (in.opcode != SpvOpConstant) {
        REQUIRE(in.length);
        in = gg_spirv_definition(module, gg_spirv_word(in, in.opcode == SpvOpSelect ? 4 : 3));
    }
    float number;
    memcpy(&number, &in.words[3], sizeof number);
    return gg_spirv_definition(module, in.words[1]).opcode == SpvOpTypeFloat ? (double)number
                                                                             : in.words[3];
}

/* What the entry point stores, such as "a[0]=1 a[1]=0 ". */
static const char *stores(struct shader shader, const char *entry)
{
    enum {
        OP_NAME = 5
    };
    struct gg_spirv_module module;
    REQUIRE(gg_spirv_open(&module, shader.code, shader.size));
    const char **names = test_allocate(module.bound * sizeof *names);
    struct gg_spirv_instruction in;
    for (in = gg_spirv_first(&module); in.length; in = gg_spirv_next(&module, in))
        if (in.opcode == OP_NAME)
            names[in.words[1]] = (const char *)&in.words[2];

    const char *text = "";
    in = gg_spirv_definition(&module, gg_spirv_word(gg_spirv_fragment_entry(&module, entry), 2));
    for (; in.length && in.opcode != SpvOpFunctionEnd; in = gg_spirv_next(&module, in)) {
        if (in.opcode != SpvOpStore)
            continue;
        struct gg_spirv_instruction to = gg_spirv_definition(&module, in.words[1]);
        bool is_chain = to.opcode == SpvOpAccessChain;
        text = test_format("%s%s", text, names[is_chain ? to.words[3] : in.words[1]]);
        for (uint32_t i = 4; is_chain && i < to.length; i++)
            text = test_format("%s[%g]", text, value_of(&module, to.words[i]));
        text = test_format("%s=%g ", text, value_of(&module, in.words[2]));
    }
    gg_spirv_close(&module);
    return text;
}

static const char busy_shader[] =
    "#extension GL_ARB_shader_stencil_export : require\n"
    "layout(binding = 0) uniform sampler2D image;\n"
    "layout(binding = 1) buffer Counts { uint count; };\n"
    "layout(location = 0) in vec2 place;\n"
    "layout(location = 0) out vec4 c;\n"
    "layout(depth_greater) out float gl_FragDepth;\n"
    "vec4 look(vec2 at) { return texture(image, at); }\n"
    "void main() {\n"
    "    c = look(place);\n"
    "    if (c.a < 0.5) discard;\n"
    "    atomicAdd(count, 1u);\n"
    "    gl_FragDepth = c.r; gl_FragStencilRefARB = 3; gl_SampleMask[0] = gl_SampleID;\n"
    "}";

static void check_flat(struct shader shader)
{
    static const char *const gone[] = {"OpImageSample",  "OpKill",       "OpTerminate", "OpAtomic",
                                       "DepthReplacing", "DepthGreater", "RefReplacing"};
    rewrite(gg_spirv_flatten, shader, "main");
    const char *text = disassembly();
    for (size_t i = 0; i < GG_COUNT(gone); i++)
        CHECK_THAT(!strstr(text, gone[i]), "%s is left", gone[i]);
    CHECK_CONTAINS(text, "OriginUpperLeft");
}

TEST(a_flat_shader_only_writes_its_colour_in_every_version)
{
    for (size_t i = 0; i < GG_COUNT(targets); i++)
        check_flat(compile("frag", &targets[i], busy_shader));
    struct shader flat = rewrite(gg_spirv_flatten, compile("frag", newest, busy_shader), "main");
    CHECK_TEXT(stores(flat, "main"), "c[0]=1 c[1]=0 c[2]=1 c[3]=1 ");
    CHECK_CONTAINS(disassembly(), "\"main\" %c %place\n");
}

TEST(debugging_information_stays_valid)
{
    const struct target debug = {"--target-env vulkan1.2 -gVS", "vulkan1.2"};
    struct shader shader = compile("frag", &debug,
                                   "layout(binding = 0) uniform sampler2D image;\n"
                                   "layout(location = 0) out vec4 c;\n"
                                   "void main() { vec2 at = vec2(0.5); c = texture(image, at); }");
    CHECK_CONTAINS(stores(rewrite(gg_spirv_flatten, shader, "main"), "main"), "c[3]=1 ");
    CHECK_EQUAL(gg_spirv_inspect(shader.code, shader.size), GG_SPIRV_SAMPLES);
    rewrite(gg_spirv_use_smallest_mips, shader, "main");
}

TEST(every_kind_of_output_gets_the_colour)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"layout(location = 0) out float a;", "a=1 "},
        {"layout(location = 0) out ivec2 a;", "a[0]=1 a[1]=0 "},
        {"layout(location = 0) out uvec3 a;", "a[0]=1 a[1]=0 a[2]=1 "},
        {"layout(location = 1) out vec2 a[2];", "a[0][0]=1 a[0][1]=0 a[1][0]=1 a[1][1]=0 "},
        {"layout(location = 0, component = 1) out vec3 a;", "a[0]=0 a[1]=1 a[2]=1 "},
        {"layout(location = 0, index = 0) out float a; layout(location = 0, index = 1) out vec2 b;",
         "a=1 b[0]=1 b[1]=0 "},
        {"#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
         "layout(location = 0) out f16vec2 a; layout(location = 1) out i16vec2 b;"
         "layout(location = 2) out uint16_t c;",
         "a[0]=1 a[1]=0 b[0]=1 b[1]=0 c=1 "},
        {"layout(constant_id = 0) const int n = 2; layout(location = 0) out float a[n];",
         "a[0]=1 a[1]=1 a[2]=1 a[3]=1 a[4]=1 a[5]=1 a[6]=1 a[7]=1 "},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct shader shader =
            compile("frag", i % 2 ? oldest : newest, test_format("%s void main() {}", cases[i][0]));
        CHECK_TEXT(stores(rewrite(gg_spirv_flatten, shader, "main"), "main"), cases[i][1]);
    }
    CHECK_CONTAINS(disassembly(), "OpULessThan %bool %uint_7 %n");
}

/* glslang cannot write this: a block, a decoration group, and 16 bits with no arithmetic on them.
 */
TEST(outputs_of_other_compilers_get_the_colour)
{
    require_program("spirv-as");
    test_write(
        "in.asm",
        "OpCapability Shader OpCapability StorageInputOutput16 OpMemoryModel Logical GLSL450 "
        "OpEntryPoint Fragment %main \"main\" %a %b OpExecutionMode %main OriginUpperLeft "
        "OpName %a \"a\" OpName %b \"b\" OpDecorate %a Location 0 OpDecorate %b Location 2 "
        "OpDecorate %group Component 1 %group = OpDecorationGroup OpGroupDecorate %group %b "
        "%void = OpTypeVoid %signature = OpTypeFunction %void %half = OpTypeFloat 16 "
        "%pair = OpTypeVector %half 2 %block = OpTypeStruct %half %pair "
        "%to_block = OpTypePointer Output %block %to_half = OpTypePointer Output %half "
        "%a = OpVariable %to_block Output %b = OpVariable %to_half Output "
        "%main = OpFunction %void None %signature %start = OpLabel OpReturn OpFunctionEnd");
    CHECK_EXIT(process_run("spirv-as --target-env vulkan1.1 in.asm -o in.spv"), 0);
    CHECK_TEXT(stores(rewrite(gg_spirv_flatten, load("vulkan1.1"), "main"), "main"),
               "a[0]=1 a[1][0]=1 a[1][1]=0 b=0 ");
}

TEST(early_tests_stay_and_interlocks_go)
{
    rewrite(gg_spirv_flatten,
            compile("frag", newest,
                    "#extension GL_ARB_fragment_shader_interlock : require\n"
                    "layout(early_fragment_tests, pixel_interlock_ordered) in;\n"
                    "layout(binding = 0, r32ui) uniform uimage2D image;\n"
                    "void main() { beginInvocationInterlockARB();\n"
                    "    imageStore(image, ivec2(0), uvec4(1)); endInvocationInterlockARB(); }"),
            "main");
    const char *text = disassembly();
    CHECK_CONTAINS(text, "EarlyFragmentTests");
    CHECK(!strstr(text, "InterlockOrdered") && !strstr(text, "OpBeginInvocationInterlock"));
}

TEST(the_named_entry_point_is_chosen_among_several)
{
    require_program("spirv-link");
    test_write("a.vert", "#version 460\nvoid main() { gl_Position = vec4(0); }");
    test_write("b.frag", "#version 460\nlayout(location = 0) out float b; void main() { b = 2; }");
    test_write("c.frag", "#version 460\nlayout(location = 0) out int c; void main() { c = 2; }");
    CHECK_EXIT(process_run("one() { glslangValidator -V --sep main -e $2 -o $1.spv $1; }; "
                           "one a.vert four && one b.frag fourth && one c.frag four && "
                           "spirv-link --target-env vulkan1.0 *.*.spv -o in.spv"),
               0);
    struct shader shader = load("vulkan1.0");
    CHECK_TEXT(stores(rewrite(gg_spirv_flatten, shader, "fourth"), "fourth"), "b=1 ");
    CHECK_TEXT(stores(rewrite(gg_spirv_flatten, shader, "four"), "four"), "c=1 ");
    CHECK(!gg_spirv_flatten(shader.code, shader.size, "fou", &shader.size));
    CHECK(!gg_spirv_use_smallest_mips(shader.code, shader.size, "main", &shader.size));
}

static struct shader sampler(const struct target *target, const char *expression)
{
    return compile("frag", target,
                   test_format("#extension GL_ARB_sparse_texture2 : require\n"
                               "#extension GL_ARB_sparse_texture_clamp : require\n"
                               "layout(binding = 0) uniform sampler2D s;\n"
                               "layout(binding = 1) uniform sampler2DShadow d;\n"
                               "layout(binding = 2) uniform samplerCubeArrayShadow cubes;\n"
                               "layout(binding = 3) uniform texture3D volumes[2];\n"
                               "layout(binding = 4) uniform sampler alone;\n"
                               "layout(binding = 5) uniform sampler2DMS multi;\n"
                               "layout(binding = 6) uniform samplerBuffer texels;\n"
                               "layout(location = 0) in vec4 p; layout(location = 0) out vec4 c;\n"
                               "const ivec2 o = ivec2(1, 2);\n"
                               "void main() { vec4 t; float f; c = vec4(%s); }",
                               expression));
}

TEST(every_kind_of_sampling_reads_the_smallest_level)
{
    static const struct {
        const char *expression, *opcode;
        bool has_offset;
    } cases[] = {
        {"texture(s, p.xy)", "Sample", false},
        {"textureOffset(s, p.xy, o, p.z)", "Sample", true},
        {"textureLod(sampler3D(volumes[1], alone), p.xyz, 0)", "Sample", false},
        {"textureGradOffsetClampARB(s, p.xy, p.zw, p.wz, o, p.x)", "Sample", true},
        {"textureClampARB(s, p.xy, p.z)", "Sample", false},
        {"texture(cubes, p, p.x)", "SampleDref", false},
        {"textureProj(s, p)", "SampleProj", false},
        {"textureProjOffset(d, p, o)", "SampleProjDref", true},
        {"sparseTextureOffsetARB(s, p.xy, o, t)", "SparseSample", true},
        {"sparseTextureARB(d, p.xyz, f)", "SparseSampleDref", false},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct shader shader = sampler(&targets[i % GG_COUNT(targets)], cases[i].expression);
        CHECK_EQUAL(gg_spirv_inspect(shader.code, shader.size), GG_SPIRV_SAMPLES);
        rewrite(gg_spirv_use_smallest_mips, shader, "main");
        const char *text = disassembly();
        CHECK_CONTAINS(text, test_format("OpImage%sExplicitLod ", cases[i].opcode));
        CHECK_CONTAINS(text,
                       cases[i].has_offset ? " Lod|ConstOffset %float_64 %" : " Lod %float_64\n");
    }
}

TEST(fetches_and_gathers_stay)
{
    struct shader shader = sampler(newest, "texelFetch(s, o, 0) + textureGather(s, p.xy) + "
                                           "texelFetch(multi, o, 1) + texelFetch(texels, 1)");
    CHECK_EQUAL(gg_spirv_inspect(shader.code, shader.size), 0);
    rewrite(gg_spirv_use_smallest_mips, shader, "main");
    CHECK(!strstr(disassembly(), " %float_64"));
}

TEST(only_stores_that_outlast_the_shader_count)
{
    static const struct {
        const char *statement;
        bool writes;
    } cases[] = {
        {"local = n + imageLoad(image, ivec2(0)).x + far.n; atomicAdd(group, local)", false},
        {"float whole; local = uint(modf(f, whole) + whole)", false},
        {"n = 1", true},
        {"atomicMax(n, 1u)", true},
        {"modf(1.5 + f, f)", true},
        {"imageStore(image, ivec2(0), uvec4(1))", true},
        {"imageAtomicExchange(image, ivec2(0), 1u)", true},
        {"far.n = 1", true},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct shader shader =
            compile("comp", i % 2 ? newest : oldest,
                    test_format("#extension GL_EXT_buffer_reference : require\n"
                                "layout(buffer_reference) buffer Far { uint n; };\n"
                                "layout(push_constant) uniform Push { Far far; };\n"
                                "layout(binding = 0) buffer Near { uint n; float f; };\n"
                                "layout(binding = 1, r32ui) uniform uimage2D image;\n"
                                "shared uint group; uint local; void main() { %s; }",
                                cases[i].statement));
        CHECK_THAT(gg_spirv_inspect(shader.code, shader.size) ==
                       (cases[i].writes ? GG_SPIRV_WRITES_MEMORY : 0),
                   "%s", cases[i].statement);
    }
}

TEST(transform_feedback_is_found)
{
    struct shader shader = compile(
        "vert", oldest, "layout(location = 0, xfb_offset = 0) out float a; void main() { a = 1; }");
    CHECK_EQUAL(gg_spirv_inspect(shader.code, shader.size), GG_SPIRV_TRANSFORM_FEEDBACK);
    CHECK(!gg_spirv_flatten(shader.code, shader.size, "main", &shader.size));
}

/* Each copy has its exact size, so that the sanitizers see a read past its end. */
TEST(damaged_modules_are_survived)
{
    const struct shader shader = compile("frag", newest, busy_shader);
    const size_t length = shader.size / sizeof *shader.code;
    CHECK_EQUAL(gg_spirv_inspect(NULL, 0), GG_SPIRV_INVALID);
    CHECK_EQUAL(gg_spirv_inspect(shader.code, shader.size - 1), GG_SPIRV_INVALID);
    CHECK_EQUAL(gg_spirv_inspect(shader.code, shader.size - 4), GG_SPIRV_INVALID);
    size_t refused = 0, rewritten = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = round % 8 ? shader.size : 4 * (1 + test_random() % length);
        uint32_t *code = malloc(size);
        REQUIRE(code);
        memcpy(code, shader.code, size);
        for (int i = 0; i < 3; i++)
            code[test_random() % (size / 4)] ^= 1u << test_random() % (round % 2 ? 32 : 6);
        bool invalid = gg_spirv_inspect(code, size) == GG_SPIRV_INVALID;
        size_t new_size;
        uint32_t *flat = gg_spirv_flatten(code, size, "main", &new_size);
        uint32_t *small = gg_spirv_use_smallest_mips(code, size, "main", &new_size);
        refused += invalid;
        rewritten += flat && small;
        if (invalid && (flat || small))
            CHECK_THAT(false, "round %d rewrote an invalid module", round);
        free(small);
        free(flat);
        free(code);
    }
    CHECK(refused > 1000 && rewritten > 1000);
}
