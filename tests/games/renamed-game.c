/* Changes its argv as Wine or Chromium do, and opens the hooks' real link. Environment variables
 * control it, so that the arguments are free:
 *
 * - REWRITE: "wine" moves the arguments down over argv[0]; "title" joins them all into argv[0].
 * - MAP: colon-separated files to map, as Wine maps its own library and the program.
 * - ENGINES: colon-separated engine names, one for each attempt to link. Each answer is printed.
 */
#include "hud/common/link.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static char *variable(const char *name, char *fallback)
{
    char *value = getenv(name);
    return value ? value : fallback;
}

int main(int argc, char **argv)
{
    const char *rewrite = variable("REWRITE", "");
    char *end = strchr(argv[argc - 1], '\0') + 1;
    if (strcmp(rewrite, "wine") == 0 && argc > 1) {
        const size_t kept = (size_t)(end - argv[1]);
        memmove(argv[0], argv[1], kept);
        memset(argv[0] + kept, 0, (size_t)(end - argv[0]) - kept);
        for (int i = 1; i < argc - 1; i++)
            argv[i] = strchr(argv[i - 1], '\0') + 1;
        argv[--argc] = NULL;
    }
    for (int i = 1; strcmp(rewrite, "title") == 0 && i < argc; i++)
        argv[i][-1] = ' ';

    for (char *files = variable("MAP", NULL), *file; (file = strsep(&files, ":"));) {
        if (mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(file, O_RDONLY), 0) == MAP_FAILED) {
            perror(file);
            return EXIT_FAILURE;
        }
    }
    for (char *engines = variable("ENGINES", ""), *engine; (engine = strsep(&engines, ":"));)
        puts(gg_link_open(GG_API_VULKAN, engine) ? "served" : "refused");
    return EXIT_SUCCESS;
}
