/* Mesa's source, which holds Intel's XML: a tree, an archive, or the distribution's package. */
#pragma once

#include "counters/catalog/intel-sets.h"

#define GG_MESA_DOWNLOAD_ADVICE                                                                    \
    "download the newest mesa-VERSION.tar.xz from https://archive.mesa3d.org/, then run "          \
    "`gpugauge metrics import mesa-VERSION.tar.xz`"

struct gg_mesa {
    char name[PATH_MAX];   /* for messages */
    char folder[PATH_MAX]; /* holds the oa-CHIPSET.xml that this Mesa has */
    bool is_temporary;
    int signals;
};

/* Whether the path names a folder or an archive, and so no single XML file. */
bool gg_is_mesa_source(const char *path);
/* With `source` NULL, fetches the source package. Prints its errors. Until gg_mesa_close(), which
 * must follow even a failure, stop signals are held back so that no temporary file is left. */
bool gg_mesa_open(struct gg_mesa *mesa, const char *source, const struct gg_chipsets *chipsets);
void gg_mesa_close(struct gg_mesa *mesa);
