#include "tests/support/disguise.h"

#include "tests/support/test.h"

void disguise_gpu(const char *words)
{
    test_setenv("VK_LAYER_PATH", test_build_path("tests/layers"));
    test_setenv("VK_INSTANCE_LAYERS", "VK_LAYER_GPUGAUGE_disguise");
    test_setenv("DISGUISE", words);
}

void disguise_validated_gpu(const char *words)
{
    /* Of two layers named, some loaders put the first on top, and others go by where they are. */
    test_setenv("VK_LAYER_PATH", test_format("%s:/usr/share/vulkan/explicit_layer.d",
                                             test_build_path("tests/layers")));
    test_setenv("VK_INSTANCE_LAYERS", "VK_LAYER_GPUGAUGE_disguise:VK_LAYER_KHRONOS_validation");
    test_setenv("DISGUISE", words);
}
