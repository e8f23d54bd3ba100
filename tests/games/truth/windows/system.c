#include "tests/games/truth/windows/system.h"

#include <d3dcompiler.h>

static const char vertex_source[] =
    "void main(uint id : SV_VertexID, out float4 seed : TEXCOORD, out float4 at : SV_Position) {\n"
    "    at = float4(id == 2 ? 3 : -1, id == 1 ? 3 : -1, 0, 1);\n"
    "    seed = at.xyyx;\n"
    "}\n";
/* Unrolled, because Wine's compiler has no loops for Shader Model 3. */
static const char pixel_source[] = "float4 main(float4 seed : TEXCOORD) : SV_Target {\n"
                                   "    [unroll] for (int i = 0; i < 100; i++)\n"
                                   "        seed = frac(seed * seed.yzwx + 0.37);\n"
                                   "    return seed;\n"
                                   "}\n";

void name_this_thread(const char *name)
{
    WCHAR wide[64];
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, ARRAYSIZE(wide));
    HRESULT(*describe)
    (HANDLE, PCWSTR) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32.dll"), "SetThreadDescription");
    require(describe && SUCCEEDED(describe(GetCurrentThread(), wide)), "SetThreadDescription");
}

HWND open_window(unsigned side)
{
    HWND window = CreateWindowA("static", "", WS_POPUP | WS_VISIBLE, 0, 0, (int)side, (int)side,
                                NULL, NULL, NULL, NULL);
    require(window, "CreateWindow");
    return window;
}

void handle_messages(void)
{
    for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
        DispatchMessageA(&message);
}

struct code compile_source(const char *source, const char *profile)
{
    ID3DBlob *code = NULL, *errors = NULL;
    D3DCompile(source, strlen(source), NULL, NULL, NULL, "main", profile, 0, 0, &code, &errors);
    require(code, errors ? ID3D10Blob_GetBufferPointer(errors) : "D3DCompile");
    return (struct code){ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code)};
}

struct code compile_shader(const char *profile)
{
    return compile_source(profile[0] == 'v' ? vertex_source : pixel_source, profile);
}
