/* The files that `gpugauge report` reads. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

static void report(const char *files, bool with_page)
{
    char words[200];
    snprintf(words, sizeof words, "report %s", files);
    if (fuzz_command(&gg_command_report, words) != 0)
        return;
    EXPECT(fuzz_output_is_plain());
    snprintf(words, sizeof words, "report --json %s%s", with_page ? "--html page.html " : "",
             files);
    unlink("page.html");
    EXPECT(fuzz_command(&gg_command_report, words) == 0 && fuzz_output_is_json());
}

/* The rows, and after a NUL their description. A page takes long, so only some inputs get one. */
FUZZ(log)
{
    const size_t size = input.size;
    fuzz_write("run.csv", fuzz_take_part(&input));
    unlink("run.csv.json");
    if (input.size)
        fuzz_write("run.csv.json", input);
    report(size % 2 ? "run.csv" : "run.csv run.csv", size % 8 < 2);
}

FUZZ(capture)
{
    fuzz_write("frame.capture.json", input);
    report("frame.capture.json", input.size % 8 == 0);
}
