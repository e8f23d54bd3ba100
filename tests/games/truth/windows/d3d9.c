#include "tests/games/truth/windows/system.h"

#include <d3d9.h>

struct vertex {
    float position[4], seed[4];
};

static IDirect3DDevice9 *device;
static IDirect3DQuery9 *fence, *flush;

static void create_triangles(void)
{
    static const struct vertex triangle[] = {{{0, 0, 0, 1}, {0, 0, 1, 1}},
                                             {{2 * LAYER_SIDE, 0, 0, 1}, {1, 0, 0, 1}},
                                             {{0, 2 * LAYER_SIDE, 0, 1}, {0, 1, 1, 0}}};
    const DWORD format = D3DFVF_XYZRHW | D3DFVF_TEX1 | D3DFVF_TEXCOORDSIZE4(0);
    IDirect3DVertexBuffer9 *buffer;
    struct vertex *vertices;
    MUST(IDirect3DDevice9_CreateVertexBuffer(device, MAX_LAYERS * sizeof triangle,
                                             D3DUSAGE_WRITEONLY, format, D3DPOOL_DEFAULT, &buffer,
                                             NULL));
    MUST(IDirect3DVertexBuffer9_Lock(buffer, 0, 0, (void **)&vertices, 0));
    for (size_t i = 0; i < 3 * MAX_LAYERS; i++)
        vertices[i] = triangle[i % 3];
    MUST(IDirect3DVertexBuffer9_Unlock(buffer));
    MUST(IDirect3DDevice9_SetStreamSource(device, 0, buffer, 0, sizeof *vertices));
    MUST(IDirect3DDevice9_SetFVF(device, format));
}

void renderer_init(unsigned side)
{
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    require(direct3d, "Direct3DCreate9");
    D3DPRESENT_PARAMETERS parameters = {.Windowed = TRUE,
                                        .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                        .PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE};
    MUST(IDirect3D9_CreateDevice(direct3d, D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, open_window(side),
                                 D3DCREATE_HARDWARE_VERTEXPROCESSING | D3DCREATE_MULTITHREADED |
                                     D3DCREATE_FPU_PRESERVE,
                                 &parameters, &device));
    IDirect3DPixelShader9 *shader;
    MUST(IDirect3DDevice9_CreatePixelShader(device, compile_shader("ps_3_0").bytes, &shader));
    MUST(IDirect3DDevice9_SetPixelShader(device, shader));
    create_triangles();
    MUST(IDirect3DDevice9_SetScissorRect(device, &((RECT){0, 0, LAYER_SIDE, LAYER_SIDE})));
    MUST(IDirect3DDevice9_SetRenderState(device, D3DRS_ALPHABLENDENABLE, TRUE));
    MUST(IDirect3DDevice9_SetRenderState(device, D3DRS_DESTBLEND, D3DBLEND_ONE));
    MUST(IDirect3DDevice9_CreateQuery(device, D3DQUERYTYPE_EVENT, &fence));
    MUST(IDirect3DDevice9_CreateQuery(device, D3DQUERYTYPE_EVENT, &flush));
}

void renderer_begin_frame(void)
{
    handle_messages();
    MUST(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0xff000020, 1, 0));
}

/* In Direct3D 9, polling an event query is the only way to flush. */
static void submit_with(IDirect3DQuery9 *query)
{
    MUST(IDirect3DQuery9_Issue(query, D3DISSUE_END));
    MUST(IDirect3DQuery9_GetData(query, NULL, 0, D3DGETDATA_FLUSH));
}

void renderer_draw(unsigned layers)
{
    MUST(IDirect3DDevice9_BeginScene(device));
    MUST(IDirect3DDevice9_SetRenderState(device, D3DRS_SCISSORTESTENABLE, TRUE));
    MUST(IDirect3DDevice9_DrawPrimitive(device, D3DPT_TRIANGLELIST, 0, layers));
    MUST(IDirect3DDevice9_SetRenderState(device, D3DRS_SCISSORTESTENABLE, FALSE));
    MUST(IDirect3DDevice9_EndScene(device));
    submit_with(flush);
}

void renderer_set_fence(void)
{
    submit_with(fence);
}

void renderer_wait_for_fence(void)
{
    while (IDirect3DQuery9_GetData(fence, NULL, 0, D3DGETDATA_FLUSH) == S_FALSE)
        Sleep(1);
}

void renderer_present(void)
{
    MUST(IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL));
}
