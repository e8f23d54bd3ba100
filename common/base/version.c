#include <gpugauge.h>

const char *gpugauge_version(void)
{
    return GG_VERSION;
}
