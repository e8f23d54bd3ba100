/* Turns the previews that a game sent into the entries of a capture file. */
#pragma once

#include "common/protocol/protocol.h"

#include <jansson.h>

/* Of all a capture's previews together, in base64. */
#define GG_PREVIEW_TEXT_LIMIT (14u << 20)

/* An array with an entry for each preview, by index. `sent` may be the shared memory, and is
 * validated here. NULL if memory runs out. */
json_t *gg_capture_previews(const struct gg_previews *sent);
