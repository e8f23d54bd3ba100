#include "tests/games/truth/windows/system.h"

#include <d3d12.h>
#include <dxgi1_4.h>

enum {
    BUFFER_COUNT = 2,
    SLOT_COUNT = 8,
};

static const DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM;

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static IDXGISwapChain3 *swapchain;
static ID3D12RootSignature *signature;
static ID3D12PipelineState *pipeline;
static ID3D12GraphicsCommandList *list;
static struct buffer {
    ID3D12Resource *resource;
    D3D12_CPU_DESCRIPTOR_HANDLE view;
} buffers[BUFFER_COUNT], *back;
/* A ring of allocators, so that a command list is recorded while earlier ones run. */
static ID3D12CommandAllocator *allocators[SLOT_COUNT];
/* Each submission signals its number. */
static ID3D12Fence *progress;
static UINT64 submitted, fenced;
static HANDLE reached;

static void create_swapchain(unsigned side)
{
    const DXGI_SWAP_CHAIN_DESC1 description = {.Width = side,
                                               .Height = side,
                                               .Format = format,
                                               .SampleDesc.Count = 1,
                                               .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                               .BufferCount = BUFFER_COUNT,
                                               .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    IDXGIFactory4 *factory;
    IDXGISwapChain1 *created;
    MUST(CreateDXGIFactory1(&IID_IDXGIFactory4, (void **)&factory));
    MUST(IDXGIFactory4_CreateSwapChainForHwnd(factory, (IUnknown *)queue, open_window(side),
                                              &description, NULL, NULL, &created));
    MUST(IDXGISwapChain1_QueryInterface(created, &IID_IDXGISwapChain3, (void **)&swapchain));

    const D3D12_DESCRIPTOR_HEAP_DESC views = {.Type = D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
                                              .NumDescriptors = BUFFER_COUNT};
    ID3D12DescriptorHeap *heap;
    MUST(ID3D12Device_CreateDescriptorHeap(device, &views, &IID_ID3D12DescriptorHeap,
                                           (void **)&heap));
    D3D12_CPU_DESCRIPTOR_HANDLE view;
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &view);
    for (UINT i = 0; i < BUFFER_COUNT; i++) {
        MUST(IDXGISwapChain3_GetBuffer(swapchain, i, &IID_ID3D12Resource,
                                       (void **)&buffers[i].resource));
        ID3D12Device_CreateRenderTargetView(device, buffers[i].resource, NULL, view);
        buffers[i].view = view;
        view.ptr += ID3D12Device_GetDescriptorHandleIncrementSize(device, views.Type);
    }
}

static void create_pipeline(void)
{
    const D3D12_ROOT_SIGNATURE_DESC no_parameters = {0};
    ID3DBlob *serialized;
    MUST(D3D12SerializeRootSignature(&no_parameters, D3D_ROOT_SIGNATURE_VERSION_1, &serialized,
                                     NULL));
    MUST(ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(serialized),
                                          ID3D10Blob_GetBufferSize(serialized),
                                          &IID_ID3D12RootSignature, (void **)&signature));
    const struct code vertex_code = compile_shader("vs_5_0");
    const struct code pixel_code = compile_shader("ps_5_0");
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC description = {
        .pRootSignature = signature,
        .VS = {vertex_code.bytes, vertex_code.size},
        .PS = {pixel_code.bytes, pixel_code.size},
        .BlendState.RenderTarget[0] = {TRUE, FALSE, D3D12_BLEND_ONE, D3D12_BLEND_ONE,
                                       D3D12_BLEND_OP_ADD, D3D12_BLEND_ONE, D3D12_BLEND_ONE,
                                       D3D12_BLEND_OP_ADD, D3D12_LOGIC_OP_NOOP,
                                       D3D12_COLOR_WRITE_ENABLE_ALL},
        .SampleMask = UINT_MAX,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                            .CullMode = D3D12_CULL_MODE_NONE,
                            .DepthClipEnable = TRUE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats[0] = format,
        .SampleDesc.Count = 1};
    MUST(ID3D12Device_CreateGraphicsPipelineState(device, &description, &IID_ID3D12PipelineState,
                                                  (void **)&pipeline));
}

void renderer_init(unsigned side)
{
    const D3D12_COMMAND_QUEUE_DESC direct = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    MUST(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    MUST(
        ID3D12Device_CreateCommandQueue(device, &direct, &IID_ID3D12CommandQueue, (void **)&queue));
    for (size_t i = 0; i < SLOT_COUNT; i++)
        MUST(ID3D12Device_CreateCommandAllocator(device, direct.Type, &IID_ID3D12CommandAllocator,
                                                 (void **)&allocators[i]));
    MUST(ID3D12Device_CreateCommandList(device, 0, direct.Type, allocators[0], NULL,
                                        &IID_ID3D12GraphicsCommandList, (void **)&list));
    MUST(ID3D12GraphicsCommandList_Close(list));
    MUST(ID3D12Device_CreateFence(device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                  (void **)&progress));
    reached = CreateEventA(NULL, FALSE, FALSE, NULL);
    create_swapchain(side);
    create_pipeline();
}

static void wait_for_submission(UINT64 number)
{
    if (ID3D12Fence_GetCompletedValue(progress) >= number)
        return;
    MUST(ID3D12Fence_SetEventOnCompletion(progress, number, reached));
    WaitForSingleObject(reached, INFINITE);
}

static void begin_commands(void)
{
    if (submitted >= SLOT_COUNT)
        wait_for_submission(submitted + 1 - SLOT_COUNT);
    ID3D12CommandAllocator *allocator = allocators[submitted % SLOT_COUNT];
    MUST(ID3D12CommandAllocator_Reset(allocator));
    MUST(ID3D12GraphicsCommandList_Reset(list, allocator, pipeline));
}

static void submit_commands(void)
{
    MUST(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    MUST(ID3D12CommandQueue_Signal(queue, progress, ++submitted));
}

static void change_state(D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    const D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {back->resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after}};
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
}

void renderer_begin_frame(void)
{
    static const float colour[] = {0, 0, 0.125F, 1};
    handle_messages();
    /* One frame in flight. With more, Wine's presents come in bursts and frame times are uneven. */
    wait_for_submission(submitted);
    back = &buffers[IDXGISwapChain3_GetCurrentBackBufferIndex(swapchain)];
    begin_commands();
    change_state(D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, back->view, colour, 0, NULL);
    submit_commands();
}

void renderer_draw(unsigned layers)
{
    const D3D12_VIEWPORT viewport = {0, 0, LAYER_SIDE, LAYER_SIDE, 0, 1};
    const D3D12_RECT scissor = {0, 0, LAYER_SIDE, LAYER_SIDE};
    begin_commands();
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, signature);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &back->view, FALSE, NULL);
    ID3D12GraphicsCommandList_DrawInstanced(list, 3, layers, 0, 0);
    submit_commands();
}

void renderer_set_fence(void)
{
    fenced = submitted;
}

void renderer_wait_for_fence(void)
{
    wait_for_submission(fenced);
}

void renderer_present(void)
{
    begin_commands();
    change_state(D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
    submit_commands();
    MUST(IDXGISwapChain3_Present(swapchain, 0, 0));
}
