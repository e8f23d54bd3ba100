/* A Windows program for Wine: a triangle in Direct3D 9, until it is killed. Built with MinGW. */
#ifdef _WIN32
#include <d3d9.h>

enum {
    WIDTH = 640,
    HEIGHT = 480
};

struct vertex {
    float x, y, z, w;
    D3DCOLOR colour;
};

static IDirect3DDevice9 *create_device(void)
{
    HWND window = CreateWindowA("static", "", WS_POPUP | WS_VISIBLE, 0, 0, WIDTH, HEIGHT, NULL,
                                NULL, NULL, NULL);
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    D3DPRESENT_PARAMETERS parameters = {.Windowed = TRUE, .SwapEffect = D3DSWAPEFFECT_DISCARD};
    IDirect3DDevice9 *device = NULL;
    if (window && direct3d)
        IDirect3D9_CreateDevice(direct3d, D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window,
                                D3DCREATE_HARDWARE_VERTEXPROCESSING, &parameters, &device);
    return device;
}

int main(void)
{
    static const struct vertex triangle[] = {
        {430, 60, 0, 1, 0xffff0000}, {600, 420, 0, 1, 0xff00ff00}, {260, 420, 0, 1, 0xff0000ff}};
    IDirect3DDevice9 *device = create_device();
    if (!device)
        return 1;
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE);
    do {
        for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
            DispatchMessageA(&message);
        IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0xff336699, 1, 0);
        IDirect3DDevice9_BeginScene(device);
        IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, 1, triangle, sizeof *triangle);
        IDirect3DDevice9_EndScene(device);
        Sleep(5);
    } while (SUCCEEDED(IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL)));
    return 1;
}
#endif
