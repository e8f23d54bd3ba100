/* Probes for OpenGL as engines do before choosing a renderer, and prints what it finds. The output
 * must be the same with and without our hook. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>

static void *probe(const char *where, void *handle, const char *name)
{
    void *found = dlsym(handle, name);
    printf("%s in %s: %s, %s\n", name, where, found ? "found" : "absent",
           dlerror() ? "error" : "no error");
    return found;
}

static unsigned count_entries(const char *path)
{
    unsigned count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

int main(void)
{
    printf("%zu bits\n", sizeof(void *) * 8);
    probe("default", RTLD_DEFAULT, "glXSwapBuffers");
    probe("the program", dlopen(NULL, RTLD_LAZY), "eglGetProcAddress");
    probe("libm", dlopen("libm.so.6", RTLD_LAZY), "eglSwapBuffers");
    probe("next", RTLD_NEXT, "puts");
    probe("default", RTLD_DEFAULT, "glNothing");
    /* SDL unloads OpenGL whenever its last window closes. */
    for (int round = 0; round < 6; round++) {
        void *library = dlopen("libEGL.so.1", RTLD_LAZY);
        if (!library)
            break;
        void *(*look_up)(const char *) = probe("libEGL", library, "eglGetProcAddress");
        unsigned (*swap)(void *, void *) = look_up("eglSwapBuffers");
        printf("eglNothing %s\n", look_up("eglNothing") ? "found" : "absent");
        probe("libEGL", library, "eglSwapBuffersWithDamageKHR");
        printf("same twice: %d\n", swap == look_up("eglSwapBuffers"));
        dlclose(library);
    }
    printf("%u threads, %u descriptors\n", count_entries("/proc/self/task"),
           count_entries("/proc/self/fd"));
    return 0;
}
