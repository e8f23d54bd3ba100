/* The inputs in tests/fuzz/cases: all that fuzzing has found, and a sound one for some targets. */
#include "common/base/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/process.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void replay(const struct fuzz_target *target, const char *path)
{
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(path, "re");
    REQUIRE(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    const pid_t child = process_fork();
    if (child == 0) {
        alarm(60);
        fuzz_isolate();
        target->feed((struct fuzz_input){bytes, size});
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK_THAT(status == 0, "%s on %s: wait status %d", target->name, path, status);
}

TEST(no_kept_input_breaks_its_target)
{
    glob_t cases;
    REQUIRE(glob(test_source_path("tests/fuzz/cases/*/*"), 0, NULL, &cases) == 0);
    size_t replayed = 0;
    for (const struct fuzz_target *target = fuzz_targets; target; target = target->next) {
        replay(target, "/dev/null");
        const char *folder = test_source_path(test_format("tests/fuzz/cases/%s/", target->name));
        for (size_t i = 0; i < cases.gl_pathc; i++) {
            if (gg_starts_with(cases.gl_pathv[i], folder)) {
                replay(target, cases.gl_pathv[i]);
                replayed++;
            }
        }
    }
    CHECK_EQUAL(replayed, cases.gl_pathc);
    globfree(&cases);
}
