#include "tests/support/disguise.h"

#include "tests/support/test.h"

void disguise_gpu(const char *words)
{
    test_setenv("VK_LAYER_PATH", test_build_path("tests/layers"));
    test_setenv("VK_INSTANCE_LAYERS", "VK_LAYER_GPUGAUGE_disguise");
    test_setenv("DISGUISE", words);
}
