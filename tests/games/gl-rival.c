/* Another overlay, to be preloaded beside ours. At exit it prints how many swaps it saw. It finds
 * the real function with RTLD_NEXT, or in libGL if RIVAL_LOOKS_UP is set. */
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
