#include "backends/drm/sensors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool gg_sensors_applies(const struct gpugauge_gpu *gpu)
{
    return gpu->device_path[0] && strcmp(gpu->driver, "nvidia") != 0;
}

/* i915 adds a device for each of its tiles, named i915_gt0 and so on, beside the card's own. */
static bool find_folder(struct gg_source *source, char folder[GG_PATH_SIZE])
{
    bool found = false;
    char *names = gg_io_list(source->io, "%s/hwmon", source->gpu->device_path);
    GG_FOR_EACH (name, names) {
        char driver[64] = "";
        if (snprintf(folder, GG_PATH_SIZE, "%s/hwmon/%s", source->gpu->device_path, name) >=
            GG_PATH_SIZE)
            continue;
        gg_io_read_line(source->io, driver, sizeof driver, "%s/name", folder);
        found = !strstr(driver, "_gt");
        if (found)
            break;
    }
    free(names);
    return found;
}

static bool find_file(struct gg_sensors *sensors, struct gg_io *io, const char *names,
                      size_t counter)
{
    const struct gg_hwmon_channel *channels = sensors->table[counter].channels;
    for (size_t i = 0; i < GG_MAX_CHANNELS && channels[i].type; i++) {
        if (gg_hwmon_find(io, sensors->folder, names, &channels[i], sensors->files[counter]))
            return true;
    }
    return false;
}

void gg_sensors_find(struct gg_sensors *sensors, struct gg_source *source,
                     const struct gg_sensor *table)
{
    sensors->table = table;
    if (!find_folder(source, sensors->folder)) {
        gg_source_absent(source, GG_ALL_COUNTERS, GPUGAUGE_UNSUPPORTED, NULL,
                         "the driver offers no sensors (hwmon) for this GPU");
        return;
    }
    char *names = gg_io_list(source->io, "%s", sensors->folder);
    for (size_t i = 0; i < source->type->counter_count; i++) {
        if (find_file(sensors, source->io, names, i))
            gg_source_offer(source, i);
        else
            gg_source_absent(source, i, GPUGAUGE_UNSUPPORTED, NULL,
                             "the driver reports no %s for this GPU", table[i].what);
    }
    gg_hwmon_find(source->io, sensors->folder, names,
                  &(struct gg_hwmon_channel){"in", "_input", "vddnb"}, sensors->northbridge);
    free(names);
}

double gg_sensors_read(const struct gg_sensors *sensors, struct gg_source *source, size_t counter)
{
    const struct gg_sensor *sensor = &sensors->table[counter];
    const char *file = sensors->files[counter];
    int64_t raw;
    if (!file[0])
        return NAN;
    if (!gg_io_read_integer(source->io, &raw, "%s/%s", sensors->folder, file)) {
        gg_source_absent_errno(source, counter, file);
        return NAN;
    }
    double number = (double)raw / sensor->per_unit;
    if (number >= sensor->min && number <= sensor->max)
        return number;
    gg_source_absent(source, counter, GPUGAUGE_GAP, NULL, "%s holds no possible %s", file,
                     sensor->what);
    return NAN;
}

void gg_sensors_drop_if_zero(struct gg_sensors *sensors, struct gg_source *source, size_t counter,
                             const char *file)
{
    int64_t raw;
    if (!sensors->files[counter][0] || !file[0] ||
        !gg_io_read_integer(source->io, &raw, "%s/%s", sensors->folder, file) || raw != 0)
        return;
    gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL,
                     "the driver leaves the %s at 0 on this GPU", sensors->table[counter].what);
    sensors->files[counter][0] = '\0';
}
