/* Reads the previews in a capture. */
#pragma once

#include "tests/support/image.h"

/* An array that holds the `previews` of each pass that has any, in order. */
json_t *previews_by_pass(json_t *capture);
/* Aborts the test if the preview has no picture. */
struct image *preview_image(json_t *preview);
/* Empty if there is no such string. */
const char *preview_text(json_t *preview, const char *key);
