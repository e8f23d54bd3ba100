/* A Windows program that swaps once. With CHILD_COMMAND_LINE set, it starts itself with that
 * command line instead, which need not begin with its name. */
#ifdef _WIN32
#include <windows.h>

static int start_child(char *command_line)
{
    wchar_t path[1024];
    wchar_t wide_line[1024];
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    GetModuleFileNameW(NULL, path, ARRAYSIZE(path));
    MultiByteToWideChar(CP_ACP, 0, command_line, -1, wide_line, ARRAYSIZE(wide_line));
    SetEnvironmentVariableA("CHILD_COMMAND_LINE", NULL);
    return !CreateProcessW(path, wide_line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child) ||
           WaitForSingleObject(child.hProcess, INFINITE) != WAIT_OBJECT_0;
}

int main(void)
{
    char command_line[1024];
    if (GetEnvironmentVariableA("CHILD_COMMAND_LINE", command_line, sizeof command_line))
        return start_child(command_line);
    HDC surface = GetDC(
        CreateWindowA("static", "", WS_POPUP | WS_VISIBLE, 0, 0, 64, 64, NULL, NULL, NULL, NULL));
    const PIXELFORMATDESCRIPTOR format = {.nSize = sizeof format,
                                          .nVersion = 1,
                                          .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL |
                                                     PFD_DOUBLEBUFFER};
    return !(SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format) &&
             wglMakeCurrent(surface, wglCreateContext(surface)) && SwapBuffers(surface));
}
#endif
