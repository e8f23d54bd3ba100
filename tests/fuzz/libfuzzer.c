/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, all names are printed. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct fuzz_target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (target = fuzz_targets; target; target = target->next) {
        if (!name) {
            puts(target->name);
        } else if (strcmp(name, target->name) == 0) {
            fuzz_isolate();
            return 0;
        }
    }
    if (name)
        fprintf(stderr, "there is no fuzz target %s\n", name);
    exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->feed((struct fuzz_input){bytes, size});
    return 0;
}
