#pragma once

/* `gpugauge metrics import`; argv[0] is "import". Returns the exit status. */
int gg_metrics_import(int argc, char **argv);
