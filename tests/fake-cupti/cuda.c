/* The CUDA driver. */
#include "tests/fake-cupti/fake.h"

#include <string.h>

#define INVALID_DEVICE 101

CALL(cuInit, unsigned flags)
{
    ENTER();
    return flags != 0;
}

CALL(cuDriverGetVersion, int *version)
{
    *version = (int)fake_number("cuda", 12090);
    return (int)fake_number("fail:cuDriverGetVersion", 0);
}

CALL(cuDeviceGetByPCIBusId, int *device, const char *address)
{
    ENTER();
    *device = FAKE_DEVICE;
    return strcmp(address, "0000:01:00.0") == 0 ? 0 : INVALID_DEVICE;
}

CALL(cuDeviceGetAttribute, int *value, unsigned attribute, int device)
{
    int capability = (int)fake_number("capability", 89);
    bool is_major = attribute == GG_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    *value = is_major ? capability / 10 : capability % 10;
    return device == FAKE_DEVICE ? 0 : INVALID_DEVICE;
}
