/* What the subcommands share. Functions that fail have said why on standard error. */
#pragma once

#include "cli/common/flags.h"
#include "common/base/macros.h"
#include "common/tool/message.h"

#include <gpugauge.h>
#include <jansson.h>

/* What --json prints. */
void gg_print_json(const json_t *document);

/* The shipped metrics, the user's, then those of `path` if it is not NULL. Problems in the user's
 * folder are warnings; problems in `path` are failure. */
struct gpugauge_catalog *gg_load_catalog(const char *path);

/* The GPU called `name`, or the primary one for NULL, which is NULL on a machine with none. */
bool gg_choose_gpu(const struct gpugauge_machine *machine, const char *name,
                   const struct gpugauge_gpu **gpu);
