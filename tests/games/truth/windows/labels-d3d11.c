/* A Direct3D 11 game that annotates its draws, and runs until it is ended. Inside "scene", each
 * frame has a cheap draw under "sky" and a costly one under "heavy", in one pass. */
#include "tests/games/truth/windows/d3d11.h"

#include <d3d11_1.h>

static ID3DUserDefinedAnnotation *annotation;

static void draw_under(const wchar_t *label, unsigned layers)
{
    annotation->lpVtbl->BeginEvent(annotation, label);
    ID3D11DeviceContext_DrawInstanced(context, 3, layers, 0, 0);
    annotation->lpVtbl->EndEvent(annotation);
}

int main(void)
{
    renderer_init(256);
    MUST(ID3D11DeviceContext_QueryInterface(context, &IID_ID3DUserDefinedAnnotation,
                                            (void **)&annotation));
    for (;;) {
        renderer_begin_frame();
        annotation->lpVtbl->BeginEvent(annotation, L"scene");
        draw_under(L"sky", 1);
        draw_under(L"heavy", 100);
        annotation->lpVtbl->EndEvent(annotation);
        renderer_present();
    }
}
