/* Helpers for all commands. A function that fails has printed the error. */
#pragma once

#include "cli/common/flags.h"
#include "common/base/macros.h"
#include "common/tool/message.h"

#include <gpugauge.h>
#include <jansson.h>

/* Prints the output of --json. */
void gg_print_json(const json_t *document);

/* The shipped metrics, the user's, then those of `path` unless it is NULL. Errors in the user's
 * folder are only warnings; an error in `path` makes it return NULL. */
struct gpugauge_catalog *gg_load_catalog(const char *path);
/* The same, with Intel's sets for another machine. NULL for `root` or `machine` is this one. */
struct gpugauge_catalog *gg_load_catalog_under(const char *root, const char *path);
struct gpugauge_catalog *gg_load_catalog_for(const struct gpugauge_machine *machine,
                                             const char *path);

/* Finds the GPU called `name`. Without a name, chooses the primary GPU, or NULL if none exists. */
bool gg_choose_gpu(const struct gpugauge_machine *machine, const char *name,
                   const struct gpugauge_gpu **gpu);
