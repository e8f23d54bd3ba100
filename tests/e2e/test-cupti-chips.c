/* Our declarations against NVIDIA's headers, and our sets against NVIDIA's host library. */
#include "tests/support/fake-cupti.h"
#include "tests/support/table.h"

#include <math.h>
#include <stdlib.h>

TEST(our_declarations_match_cupti_s_headers)
{
    const char *toolkit = nvidia_toolkit_with("include/cupti_pmsampling.h");
    const char *source = test_source_path(".");
    CHECK_EXIT(process_run("c++ -std=c++17 -w -fsyntax-only -I '%s' -I '%s/include' "
                           "'%s/tests/fake-cupti/abi-check.cc'",
                           source, toolkit, source),
               0);
}

static const struct {
    const char *names;
    int capability;
    const char *lacks; /* of the sets' members, beside those of GPM */
} families[] = {
    {"TU102 TU104 TU106 TU116 TU117", 75, "l2_hit_pct"},
    {"GA100", 80, "l2_hit_pct"},
    {"GA102 GA103 GA104 GA106 GA107", 86, ""},
    {"AD102 AD103 AD104 AD106 AD107", 89, ""},
    {"GH100", 90, "l2_hit_pct"},
    {"GB100 GB102", 100, "sm_compute_occupancy_pct"},
    {"GB202 GB203 GB205 GB206", 120, ""},
};

/* A member that does not fit the pass has no value, while sm_busy_pct has one. */
static void check_set(const char *chip, const char *set, const char *lacks)
{
    struct process *process = process_start("exec gpugauge sample --interval 20ms --set %s", set);
    wait_for_text(process->out_path, ",80,");
    process_signal(process, SIGTERM);
    struct table *rows = table_parse(process_wait(process)->out);
    size_t row = 0;
    while (isnan(table_number(rows, row, "sm_busy_pct")))
        row++;
    for (size_t i = 0; i < rows->columns; i++) {
        const char *name = rows->cells[i];
        if (!strstr("sm_fp32_pct sm_fp16_pct sm_integer_pct sm_tensor_pct", name))
            CHECK_THAT(isnan(table_number(rows, row, name)) == (strstr(lacks, name) != NULL),
                       "%s on %s: %s", name, chip, process->err);
    }
}

TEST(each_set_fits_one_pass_on_each_chip)
{
    fake_cupti_start("", "");
    fake_cupti_use_real_host();
    for (size_t i = 0; i < GG_COUNT(families); i++) {
        for (char *rest = test_format("%s", families[i].names), *chip;
             (chip = strsep(&rest, " "));) {
            fake_cupti_set("chip=%s capability=%d", chip, families[i].capability);
            check_set(chip, "nvidia-counters", families[i].lacks);
            check_set(chip, "nvidia-memory", families[i].lacks);
        }
    }
}
