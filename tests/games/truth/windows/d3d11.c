#include "tests/games/truth/windows/d3d11.h"

ID3D11Device *device;
ID3D11DeviceContext *context;
static IDXGISwapChain *swapchain;
static ID3D11RenderTargetView *target;
static ID3D11Query *fence;

static void set_pipeline(void)
{
    const struct code vertex_code = compile_shader("vs_4_0");
    const struct code pixel_code = compile_shader("ps_4_0");
    const D3D11_BLEND_DESC add = {.RenderTarget[0] = {TRUE, D3D11_BLEND_ONE, D3D11_BLEND_ONE,
                                                      D3D11_BLEND_OP_ADD, D3D11_BLEND_ONE,
                                                      D3D11_BLEND_ONE, D3D11_BLEND_OP_ADD,
                                                      D3D11_COLOR_WRITE_ENABLE_ALL}};
    const D3D11_VIEWPORT viewport = {0, 0, LAYER_SIDE, LAYER_SIDE, 0, 1};
    ID3D11VertexShader *vertex;
    ID3D11PixelShader *pixel;
    ID3D11BlendState *blend;
    MUST(ID3D11Device_CreateVertexShader(device, vertex_code.bytes, vertex_code.size, NULL,
                                         &vertex));
    MUST(ID3D11Device_CreatePixelShader(device, pixel_code.bytes, pixel_code.size, NULL, &pixel));
    MUST(ID3D11Device_CreateBlendState(device, &add, &blend));
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(context, vertex, NULL, 0);
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
    ID3D11DeviceContext_PSSetShader(context, pixel, NULL, 0);
    ID3D11DeviceContext_OMSetBlendState(context, blend, NULL, UINT_MAX);
}

void renderer_init(unsigned side)
{
    const DXGI_SWAP_CHAIN_DESC description = {
        .BufferDesc = {.Width = side, .Height = side, .Format = DXGI_FORMAT_R8G8B8A8_UNORM},
        .SampleDesc.Count = 1,
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = 1,
        .OutputWindow = open_window(side),
        .Windowed = TRUE};
    MUST(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                       D3D11_SDK_VERSION, &description, &swapchain, &device, NULL,
                                       &context));
    ID3D11Resource *buffer;
    MUST(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Resource, (void **)&buffer));
    MUST(ID3D11Device_CreateRenderTargetView(device, buffer, NULL, &target));
    const D3D11_QUERY_DESC event = {.Query = D3D11_QUERY_EVENT};
    MUST(ID3D11Device_CreateQuery(device, &event, &fence));
    set_pipeline();
}

void renderer_begin_frame(void)
{
    static const float colour[] = {0, 0, 0.125F, 1};
    handle_messages();
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &target, NULL);
    ID3D11DeviceContext_ClearRenderTargetView(context, target, colour);
}

void renderer_draw(unsigned layers)
{
    ID3D11DeviceContext_DrawInstanced(context, 3, layers, 0, 0);
    ID3D11DeviceContext_Flush(context);
}

void renderer_set_fence(void)
{
    ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)fence);
    ID3D11DeviceContext_Flush(context);
}

void renderer_wait_for_fence(void)
{
    while (ID3D11DeviceContext_GetData(context, (ID3D11Asynchronous *)fence, NULL, 0, 0) == S_FALSE)
        Sleep(1);
}

void renderer_present(void)
{
    MUST(IDXGISwapChain_Present(swapchain, 0, 0));
}
