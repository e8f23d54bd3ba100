#include "common/base/macros.h"

#include <gpugauge.h>

static const struct {
    const char *name;
    const char *summary;
} statuses[] = {
    [GPUGAUGE_OK] = {"ok", "available"},
    [GPUGAUGE_UNSUPPORTED] = {"unsupported", "unsupported"},
    [GPUGAUGE_DRIVER_TOO_OLD] = {"driver_too_old", "driver too old"},
    [GPUGAUGE_PERMISSION] = {"permission", "no permission"},
    [GPUGAUGE_IN_USE] = {"in_use", "in use"},
    [GPUGAUGE_ASLEEP] = {"asleep", "asleep"},
    [GPUGAUGE_NOT_SAMPLED] = {"not_sampled", "no sample yet"},
    [GPUGAUGE_GAP] = {"gap", "no data"},
    [GPUGAUGE_NEEDS_GAME] = {"needs_game", "needs a game"},
    [GPUGAUGE_UNDEFINED] = {"undefined", "undefined"},
    [GPUGAUGE_FAILED] = {"failed", "failed"},
};

static const char *const methods[] = {
    [GPUGAUGE_CONSTANT] = "constant",
    [GPUGAUGE_COUNTED] = "counted",
    [GPUGAUGE_SAMPLED] = "sampled",
    [GPUGAUGE_HELD] = "held",
};

const char *gpugauge_status_name(enum gpugauge_status status)
{
    return (size_t)status < GG_COUNT(statuses) ? statuses[status].name : "unknown";
}

const char *gpugauge_status_summary(enum gpugauge_status status)
{
    return (size_t)status < GG_COUNT(statuses) ? statuses[status].summary : "unknown";
}

const char *gpugauge_method_name(enum gpugauge_method method)
{
    return (size_t)method < GG_COUNT(methods) ? methods[method] : "unknown";
}
