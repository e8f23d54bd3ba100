#include "tests/support/amd.h"

#include <stdarg.h>
#include <stdio.h>

struct amd_table *amd_table_create(unsigned format, unsigned revision)
{
    json_t *layouts = test_json(test_read(test_data_path("gpu_metrics_layouts.json")));
    json_t *layout = json_object_get(layouts, test_format("gpu_metrics_v%u_%u", format, revision));
    REQUIRE(layout);
    struct amd_table *table = test_allocate(sizeof *table);
    table->fields = json_object_get(layout, "fields");
    table->size = (size_t)json_integer_value(json_object_get(layout, "size"));
    memset(table->bytes, 0xff, sizeof table->bytes);
    amd_table_set(table, "common_header", table->size | format << 16 | revision << 24);
    return table;
}

bool amd_table_set(struct amd_table *table, const char *field, uint64_t value)
{
    size_t index;
    json_t *row;
    json_array_foreach (table->fields, index, row) {
        if (strcmp(json_string_value(json_array_get(row, 0)), field) != 0)
            continue;
        json_int_t offset = json_integer_value(json_array_get(row, 1));
        for (json_int_t i = 0; i < json_integer_value(json_array_get(row, 2)); i++)
            table->bytes[offset + i] = (uint8_t)(value >> 8 * i);
        return true;
    }
    return false;
}

char *amd_table_setting(const struct amd_table *table)
{
    static unsigned count;
    char *name = test_format("table-%u", ++count);
    test_write_bytes(name, table->bytes, table->size);
    return test_format("table_file=%s", name);
}

int amd_start(uint16_t device_id, const char *settings)
{
    fake_kernel_start();
    return fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, device_id, settings);
}

char *amd_real_chip(const char *name)
{
    static const struct {
        const char *key, *path;
        double divisor;
    } members[] = {
        {"family", "dev/family", 1},
        {"gfx_version", "hw_ip_gfx/ip_discovery_version", 1},
        {"compute_units", "dev/cu_active_number", 1},
        {"bus_bits", "dev/vram_bit_width", 1},
        {"max_clock_mhz", "dev/max_engine_clock", 1000},
        {"max_mem_clock_mhz", "dev/max_memory_clock", 1000},
        {"timestamp_khz", "dev/gpu_counter_freq", 1},
    };
    /* Some addresses in the file are too large for jansson's integers. */
    json_t *chip = json_load_file(test_data_path(test_format("amdgpu-info/%s.json", name)),
                                  JSON_DECODE_INT_AS_REAL, NULL);
    REQUIRE(chip);
    char *settings =
        test_format("apu=%d", (int)test_json_number(test_json_at(chip, "dev/ids_flags")) & 1);
    for (size_t i = 0; i < GG_COUNT(members); i++)
        settings =
            test_format("%s %s=%.0f", settings, members[i].key,
                        test_json_number(test_json_at(chip, members[i].path)) / members[i].divisor);
    json_decref(chip);
    return settings;
}

struct table *amd_sample(const char *arguments, ...)
{
    char text[2048];
    va_list list;
    va_start(list, arguments);
    vsnprintf(text, sizeof text, arguments, list);
    va_end(list);
    struct process *sample = process_run("gpugauge sample --count 1 --interval 100ms %s", text);
    REQUIRE(CHECK_EXIT(sample, 0));
    return table_parse(sample->out);
}

const char *amd_probe(const char *metric, const char *member)
{
    struct process *probe = process_run("gpugauge probe --json");
    REQUIRE(CHECK_EXIT(probe, 0));
    json_t *found = test_json_at(test_json(probe->out), test_format("gpus/0/metrics/%s", metric));
    REQUIRE(found);
    const char *text = json_string_value(json_object_get(found, member));
    return text ? text : "";
}
