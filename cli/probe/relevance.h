/* Tells a GPU's own metrics from those that only other vendors' GPUs can have. */
#pragma once

#include <gpugauge.h>

/* By a metric's index in the catalog: whether one of its formulas needs only sources that are meant
 * for this GPU. `gpu` may be NULL. Free the result with g_free(). */
bool *gg_find_relevant_metrics(const struct gpugauge_catalog *catalog,
                               const struct gpugauge_gpu *gpu);
