#include "backends/core/gpu.h"

#include "common/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Parses a hexadecimal number and the separator that must follow it, and advances `text`. */
static bool parse_hex(const char **text, char separator, unsigned long *number)
{
    char *end;
    *number = strtoul(*text, &end, 16);
    if (!isxdigit((unsigned char)**text) || *end != separator)
        return false;
    *text = end + 1;
    return true;
}

bool gg_normalize_pci_address(const char *text, char address[16])
{
    unsigned long domain = 0;
    unsigned long bus;
    unsigned long slot;
    unsigned long function;
    bool has_domain = strchr(text, ':') != strrchr(text, ':');
    if ((has_domain && !parse_hex(&text, ':', &domain)) || !parse_hex(&text, ':', &bus) ||
        !parse_hex(&text, '.', &slot) || !parse_hex(&text, '\0', &function) || domain > 0xfffffff ||
        bus > 0xff || slot > 0x1f || function > 7)
        return false;
    snprintf(address, 16, "%04lx:%02lx:%02lx.%lx", domain, bus, slot, function);
    return true;
}

const char *gpugauge_gpu_id(const struct gpugauge_gpu *gpu)
{
    return gpu->id;
}

const char *gpugauge_gpu_name(const struct gpugauge_gpu *gpu)
{
    return gpu->name;
}

const char *gpugauge_gpu_driver(const struct gpugauge_gpu *gpu)
{
    return gpu->driver[0] ? gpu->driver : NULL;
}

bool gg_gpu_is_asleep(const struct gpugauge_gpu *gpu, struct gg_io *io)
{
    char state[32];
    if (!gpu->device_path[0])
        return false;
    if (gg_io_read_line(io, state, sizeof state, "%s/power/runtime_status", gpu->device_path))
        return gg_starts_with(state, "suspend"); /* "suspended" or "suspending" */
    return gg_io_read_line(io, state, sizeof state, "%s/power_state", gpu->device_path) &&
           gg_starts_with(state, "D3");
}
