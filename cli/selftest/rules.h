/* The rules for how a metric must behave under the load. */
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
    char detail[512]; /* the checks that passed, or the reason for another verdict */
};

struct gg_finding gg_selftest_check_metric(const struct gg_trial *trial, size_t index);
struct gg_finding gg_selftest_check_timestamps(const struct gg_trial *trial);
/* A metric's value in a phase; NaN if it is missing or the phase did not run. */
double gg_trial_number(const struct gg_trial *trial, enum gg_phase phase, size_t index);
