#pragma once

/* `gpugauge metrics import`, with argv[0] naming the verb. Returns the exit status. */
int gg_metrics_import(int argc, char **argv);
