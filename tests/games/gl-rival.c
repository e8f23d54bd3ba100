/* Another overlay, to be preloaded beside ours. At exit it prints the swaps that it saw. With
 * RIVAL_LOOKS_UP set it finds the real function in libGL, and else with RTLD_NEXT. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

typedef void swap_function(void *display, unsigned long drawable);

EXPORT swap_function glXSwapBuffers;
static unsigned swaps;

static void count_swap(void *display, unsigned long drawable)
{
    static swap_function *next;
    if (!next)
        next = (swap_function *)dlsym(getenv("RIVAL_LOOKS_UP") ? dlopen("libGL.so.1", RTLD_LAZY)
                                                               : RTLD_NEXT,
                                      "glXSwapBuffers");
    swaps++;
    next(display, drawable);
}

void glXSwapBuffers(void *display, unsigned long drawable)
{
    count_swap(display, drawable);
}

__attribute__((destructor)) static void report(void)
{
    if (swaps)
        printf("the rival saw %u swaps\n", swaps);
}
