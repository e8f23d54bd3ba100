#include "tests/games/truth/stalls/stalls.h"
#include "tests/games/truth/windows/d3d11.h"

#include <stdio.h>
#include <tlhelp32.h>
#include <wchar.h>

enum {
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
static ID3D11Buffer *no_vertices, *dynamic_buffer;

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
 * The draws are indirect and empty, as if culled, because otherwise most of the time would go to
 * lavapipe's code generator, on the queue's thread. */
static void draw_variant(void)
{
    ID3D11PixelShader *usual_shader;
    ID3D11BlendState *usual_blend;
    ID3D11DeviceContext_PSGetShader(context, &usual_shader, NULL, NULL);
    ID3D11DeviceContext_OMGetBlendState(context, &usual_blend, NULL, NULL);
    ID3D11DeviceContext_PSSetShader(context, material, NULL, 0);
    ID3D11DeviceContext_RSSetState(context, wireframe);
    ID3D11DeviceContext_OMSetBlendState(context, create_blend_state(), NULL, UINT_MAX);
    ID3D11DeviceContext_DrawInstancedIndirect(context, no_vertices, 0);
    ID3D11DeviceContext_RSSetState(context, NULL);
    ID3D11DeviceContext_PSSetShader(context, usual_shader, NULL, 0);
    ID3D11DeviceContext_OMSetBlendState(context, usual_blend, NULL, UINT_MAX);
}

/* It waits for each variant, because a shared machine's speed varies too much to count them ahead.
 */
static void compile(int64_t ns)
{
    const int64_t end_ns = now_ns() + ns;
    do {
        draw_variant();
        renderer_set_fence();
        renderer_wait_for_fence();
    } while (now_ns() < end_ns);
}

/* Discarding gives the buffer new memory. Lavapipe allocates at once, where a kernel driver may
 * first clear or move memory. */
static void allocate(int64_t ns)
{
    ID3D11Resource *buffer = (ID3D11Resource *)dynamic_buffer;
    D3D11_MAPPED_SUBRESOURCE mapped;
    stage->delay_us[STAGE_ALLOCATE] = (uint32_t)(ns / 1000);
    MUST(ID3D11DeviceContext_Map(context, buffer, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    ID3D11DeviceContext_Unmap(context, buffer, 0);
    stage->delay_us[STAGE_ALLOCATE] = 0;
}

/* So that a decoy's compiles leave the game's CPU alone. */
static void pin_dxvk_workers(void)
{
    static const WCHAR prefix[] = L"dxvk-shader";
    HRESULT(*read_name)
    (HANDLE, PWSTR *) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32.dll"), "GetThreadDescription");
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    for (BOOL more = Thread32First(threads, &entry); more; more = Thread32Next(threads, &entry)) {
        if (entry.th32OwnerProcessID != GetCurrentProcessId())
            continue;
        HANDLE thread = OpenThread(THREAD_ALL_ACCESS, FALSE, entry.th32ThreadID);
        WCHAR *name;
        if (SUCCEEDED(read_name(thread, &name)) && wcsncmp(name, prefix, wcslen(prefix)) == 0)
            SetThreadAffinityMask(thread, (DWORD_PTR)1 << stage->other_cpu);
        CloseHandle(thread);
    }
    CloseHandle(threads);
}

static void init(void)
{
    const D3D11_BUFFER_DESC dynamic = {.ByteWidth = BUFFER_SIZE,
                                       .Usage = D3D11_USAGE_DYNAMIC,
                                       .BindFlags = D3D11_BIND_VERTEX_BUFFER,
                                       .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE};
    MUST(ID3D11Device_CreateBuffer(device, &dynamic, NULL, &dynamic_buffer));
    allocate(0); /* frees the first memory, which DXVK cleared and which is slow to free */

    const D3D11_DRAW_INSTANCED_INDIRECT_ARGS nothing = {0};
    const D3D11_BUFFER_DESC arguments = {.ByteWidth = sizeof nothing,
                                         .MiscFlags = D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS};
    MUST(ID3D11Device_CreateBuffer(device, &arguments,
                                   &(D3D11_SUBRESOURCE_DATA){.pSysMem = &nothing}, &no_vertices));
    const D3D11_RASTERIZER_DESC lines = {
        .FillMode = D3D11_FILL_WIREFRAME, .CullMode = D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    MUST(ID3D11Device_CreateRasterizerState(device, &lines, &wireframe));
    material = create_shader();
    compile(0); /* to warm up */
    pin_dxvk_workers();
}

const struct content content = {.init = init,
                                .compile = compile,
                                .compile_thread = "dxvk-cs",
                                .compile_unused = compile_unused,
                                .allocate = allocate,
                                .acquires = true};
