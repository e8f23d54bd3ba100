/* The rules for how a metric must behave under the load. */
#pragma once

#include "cli/selftest/selftest.h"

/* A worse verdict replaces the finding's detail, an equal one appends, a better one is ignored. */
void gg_finding_add(struct gg_finding *finding, enum gg_selftest_verdict verdict,
                    const char *format, ...) GG_PRINTF(3, 4);
/* Adds "unsupported", with the value's reason and fix. */
void gg_finding_add_absence(struct gg_finding *finding, const struct gpugauge_value *value);

struct gg_finding gg_selftest_check_metric(const struct gg_trial *trial, size_t index);
struct gg_finding gg_selftest_check_timestamps(const struct gg_trial *trial);
/* A metric's value in a phase; NaN if it is missing or the phase did not run. */
double gg_trial_number(const struct gg_trial *trial, enum gg_phase phase, size_t index);
/* A suspended GPU reports no value, which counts as 0 here. */
double gg_trial_idle_number(const struct gg_trial *trial, size_t index);
