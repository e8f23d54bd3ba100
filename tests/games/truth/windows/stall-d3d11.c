#include "tests/games/truth/stalls/stalls.h"
#include "tests/games/truth/windows/d3d11.h"

#include <stdio.h>

enum {
    CALIBRATION_VARIANTS = 3,
    /* Too large for one of DXVK's chunks, so that it calls vkAllocateMemory. */
    BUFFER_SIZE = 300 * MIB,
};

/* Loops that the driver unrolls and folds to one constant while it creates the pipeline. */
static const char folding_body[] =
    "#define LOOP [loop] for (i = 0; i < 24; i++) v = (v ^ (v >> 15)) * 1664525 + i;\n"
    "#define FOUR(code) code code code code\n"
    "    FOUR(FOUR(LOOP LOOP))\n";

static ID3D11PixelShader *material;
static ID3D11RasterizerState *wireframe;
static int64_t variant_ns;
static ID3D11Buffer *allocated;

static ID3D11PixelShader *create_shader(void)
{
    static _Atomic unsigned seeds;
    char source[512];
    snprintf(source, sizeof source,
             "float4 main() : SV_Target {\n    uint i, v = %u;\n%s    return v / 1e12;\n}\n",
             ++seeds, folding_body);
    const struct code code = compile_source(source, "ps_4_0");
    ID3D11PixelShader *shader;
    MUST(ID3D11Device_CreatePixelShader(device, code.bytes, code.size, NULL, &shader));
    return shader;
}

/* DXVK hands the new shader to its own workers, which make a pipeline library of it. */
static void compile_unused(void)
{
    ID3D11PixelShader_Release(create_shader());
}

/* A blend state that no earlier draw had. */
static ID3D11BlendState *create_blend_state(void)
{
    static unsigned states;
    D3D11_BLEND factors[4];
    for (unsigned i = 0, digits = states++; i < 4; i++, digits /= 4)
        factors[i] = D3D11_BLEND_SRC_ALPHA + digits % 4;
    const D3D11_BLEND_OP operation = D3D11_BLEND_OP_ADD + states / 256 % 3;
    const D3D11_BLEND_OP alpha_operation = D3D11_BLEND_OP_ADD + states / 768 % 3;
    const D3D11_BLEND_DESC description = {
        .RenderTarget[0] = {TRUE, factors[0], factors[1], operation, factors[2], factors[3],
                            alpha_operation, D3D11_COLOR_WRITE_ENABLE_ALL}};
    ID3D11BlendState *state;
    MUST(ID3D11Device_CreateBlendState(device, &description, &state));
    return state;
}

/* DXVK cannot link a wireframe pipeline from libraries, so dxvk-cs compiles each variant whole.
 * Only the last draw has vertices, because lavapipe would generate code for each. */
static void draw_variants(int64_t count)
{
    ID3D11PixelShader *usual_shader;
    ID3D11BlendState *usual_blend;
    ID3D11DeviceContext_PSGetShader(context, &usual_shader, NULL, NULL);
    ID3D11DeviceContext_OMGetBlendState(context, &usual_blend, NULL, NULL);
    ID3D11DeviceContext_PSSetShader(context, material, NULL, 0);
    ID3D11DeviceContext_RSSetState(context, wireframe);
    while (count--) {
        ID3D11DeviceContext_OMSetBlendState(context, create_blend_state(), NULL, UINT_MAX);
        ID3D11DeviceContext_Draw(context, count ? 0 : 3, 0);
    }
    ID3D11DeviceContext_RSSetState(context, NULL);
    ID3D11DeviceContext_PSSetShader(context, usual_shader, NULL, 0);
    ID3D11DeviceContext_OMSetBlendState(context, usual_blend, NULL, UINT_MAX);
}

static void compile(int64_t ns)
{
    draw_variants(ns / variant_ns + 1);
}

static int64_t time_variants_ns(int64_t count)
{
    const int64_t start_ns = now_ns();
    draw_variants(count);
    renderer_set_fence();
    renderer_wait_for_fence();
    return now_ns() - start_ns;
}

/* Lavapipe allocates at once, where a kernel driver may first clear or move memory. */
static void allocate(int64_t ns)
{
    const D3D11_BUFFER_DESC description = {.ByteWidth = BUFFER_SIZE,
                                           .BindFlags = D3D11_BIND_VERTEX_BUFFER};
    stage->delay_us[STAGE_ALLOCATE] = (uint32_t)(ns / 1000);
    MUST(ID3D11Device_CreateBuffer(device, &description, NULL, &allocated));
    stage->delay_us[STAGE_ALLOCATE] = 0;
}

static bool free_some(void)
{
    if (!allocated)
        return false;
    ID3D11Buffer_Release(allocated);
    allocated = NULL;
    return true;
}

static void init(void)
{
    const D3D11_RASTERIZER_DESC lines = {
        .FillMode = D3D11_FILL_WIREFRAME, .CullMode = D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    MUST(ID3D11Device_CreateRasterizerState(device, &lines, &wireframe));
    material = create_shader();
    time_variants_ns(CALIBRATION_VARIANTS); /* while DXVK's workers still compile */
    const int64_t one_ns = time_variants_ns(1);
    variant_ns = (time_variants_ns(1 + CALIBRATION_VARIANTS) - one_ns) / CALIBRATION_VARIANTS;
    if (variant_ns < MILLISECOND)
        variant_ns = MILLISECOND;
    fprintf(stderr, "DEBUG one %lld variant %lld\n", one_ns, variant_ns);
}

const struct content content = {.init = init,
                                .compile = compile,
                                .compile_thread = "dxvk-cs",
                                .compile_unused = compile_unused,
                                .allocate = allocate,
                                .free_some = free_some,
                                .acquires = true};
