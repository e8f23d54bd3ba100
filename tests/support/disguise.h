#pragma once

/* From now on Vulkan programs run over the layer of tests/layers/disguise.h, with these words. It
 * takes the place of validation. */
void disguise_gpu(const char *words);
/* Likewise, with validation below that layer. Call display_validate_vulkan() first. */
void disguise_validated_gpu(const char *words);
