/* Pages in headless Chromium, at 1280 by 900 in the light theme. These skip the test without it,
 * and fail it if the page's script does. */
#pragma once

#include "tests/support/image.h"

/* Loads the file `page`, then runs `script`, the body of a function, in it. Returns what that
 * returned. The script has `all(selector)`, `texts(selector)` and `one(selector)`. */
json_t *browser_ask(const char *page, const char *script);
/* `page` may end in a fragment. */
struct image *browser_screenshot(const char *page);
