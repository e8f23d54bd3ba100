/* What the Direct3D programs share. */
#pragma once

#define COBJMACROS
#include "tests/games/truth/renderer.h"

#include <windows.h>

#define MUST(call) require(SUCCEEDED(call), #call)

struct code {
    const void *bytes;
    size_t size;
};

/* Wine passes the name on to the kernel. */
void name_this_thread(const char *name);
HWND open_window(unsigned side);
void handle_messages(void);
struct code compile_source(const char *source, const char *profile);
/* Compiles the layer's shader for a profile such as "ps_3_0". The vertex shader, which needs
 * Shader Model 4, covers the viewport with three vertices and no buffer. */
struct code compile_shader(const char *profile);
