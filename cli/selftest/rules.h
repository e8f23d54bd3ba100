/* What a metric must do under the load. */
#pragma once

#include "cli/selftest/selftest.h"

enum gg_selftest_verdict {
    GG_PASS,
    GG_FAIL,
    GG_UNSUPPORTED,
    GG_VERDICT_COUNT
};

extern const char *const gg_verdict_names[GG_VERDICT_COUNT];

struct gg_finding {
    enum gg_selftest_verdict verdict;
    char detail[512]; /* the checks that it passed, or why it did not */
};

struct gg_finding gg_selftest_check_metric(const struct gg_trial *trial, size_t index);
struct gg_finding gg_selftest_check_timestamps(const struct gg_trial *trial);
/* NaN where there is none. */
double gg_trial_number(const struct gg_trial *trial, enum gg_phase phase, size_t index);
