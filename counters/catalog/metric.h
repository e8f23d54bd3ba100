/* What the command needs of metric files and metrics, beyond the public API. */
#pragma once

#include <gpugauge.h>

#define GG_METRIC_FILE_VERSION 1

/* The word that names a bit of the metric's mask. NULL past the last word. */
const char *gg_metric_word_at(const struct gpugauge_metric *metric, size_t bit);
