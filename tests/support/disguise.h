#pragma once

/* From now on Vulkan programs run over the layer of tests/layers/disguise.h, with these words. It
 * takes the place of validation. */
void disguise_gpu(const char *words);
