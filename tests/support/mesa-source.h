/* A made-up source of Mesa. `chipsets` is "tglgt2 bmg". Each one's XML has the sets RenderBasic,
 * OnlyCHIPSET and Ext1, with a counter GpuBusy. */
#pragma once

void mesa_write_tree(const char *folder, const char *chipsets);
/* The path's ending chooses the compression. */
void mesa_write_archive(const char *path, const char *chipsets);
