#pragma once

#include <gpugauge.h>
#include <jansson.h>

/* A snapshot of gg_live as text that both OpenMetrics and Prometheus's older format accept. The
 * caller frees it. NULL if memory ran out. */
char *gg_openmetrics_text(json_t *snapshot, const struct gpugauge_catalog *catalog);
