/* amdgpu's sysfs files, modelled on the kernel's pm/amdgpu_pm.c. */
#include "tests/fake-kernel/amd.h"

#include <errno.h>
#include <string.h>

#define HWMON "hwmon/hwmon3/"

enum {
    CARD = 1,
    APU = 2,
    BOTH = CARD | APU
};

static const struct attribute {
    const char *path;
    const char *key;
    double factor;
    int chips;
    const char *label; /* its label's file and text */
    const char *label_text;
} attributes[] = {
    {"gpu_busy_percent", "load_pct", 1, BOTH, NULL, NULL},
    {"mem_busy_percent", "mem_load_pct", 1, CARD, NULL, NULL},
    {"mem_info_vram_used", "vram_used_mib", FAKE_MIB, BOTH, NULL, NULL},
    {"mem_info_vram_total", "vram_total_mib", FAKE_MIB, BOTH, NULL, NULL},
    {"mem_info_gtt_used", "gtt_used_mib", FAKE_MIB, BOTH, NULL, NULL},
    {"mem_info_gtt_total", "gtt_total_mib", FAKE_MIB, BOTH, NULL, NULL},
    {HWMON "temp1_input", "temp_c", 1e3, BOTH, "temp1_label", "edge\n"},
    {HWMON "temp2_input", "hotspot_c", 1e3, CARD, "temp2_label", "junction\n"},
    {HWMON "temp3_input", "mem_temp_c", 1e3, CARD, "temp3_label", "mem\n"},
    {HWMON "freq1_input", "clock_mhz", 1e6, BOTH, "freq1_label", "sclk\n"},
    {HWMON "freq2_input", "mem_clock_mhz", 1e6, CARD, "freq2_label", "mclk\n"},
    {HWMON "in0_input", "voltage_mv", 1, BOTH, "in0_label", "vddgfx\n"},
    {HWMON "in1_input", "voltage_mv", 1, APU, "in1_label", "vddnb\n"},
    {HWMON "fan1_input", "fan_rpm", 1, CARD, NULL, NULL},
    {HWMON "power1_average", "power_w", 1e6, BOTH, "power1_label", "PPT\n"},
    {HWMON "power1_input", "power_w", 1e6, BOTH, NULL, NULL},
};

/* gpu_metrics 1.3 as a plain struct, so that the compiler lays it out as it does the kernel's. */
struct table {
    uint16_t size;
    uint8_t format, revision;
    uint16_t edge, hotspot, memory, regulators[3];
    uint16_t load, memory_load, video_load, power;
    uint64_t energy, time;
    uint16_t mean_clocks[7];
    uint16_t clock, soc_clock, memory_clock, video_clocks[4];
    uint32_t throttle_word;
    uint16_t fan, lanes, speed, padding;
    uint32_t activity_totals[2];
    uint16_t hbm[4];
    uint64_t firmware_time;
    uint16_t soc_voltage, voltage, memory_voltage, padding1;
    uint64_t throttlers;
};

static const char *name_of(const struct attribute *attribute)
{
    const char *slash = strrchr(attribute->path, '/');
    return slash ? slash + 1 : attribute->path;
}

static bool has_file(const struct fake_gpu *gpu, const char *path)
{
    char lacking[FAKE_PAGE_SIZE];
    snprintf(lacking, sizeof lacking, "%s", fake_text(gpu, "lacks", ""));
    char *rest = lacking;
    for (const char *part; (part = strsep(&rest, ","));) {
        if (*part && strstr(path, part))
            return false;
    }
    return true;
}

void fake_amdgpu_plug(struct fake_gpu *gpu)
{
    int chip = fake_value(gpu, "apu", 0) ? APU : CARD;
    for (size_t i = 0; i < GG_COUNT(attributes); i++) {
        const struct attribute *attribute = &attributes[i];
        if (attribute->chips & chip && has_file(gpu, attribute->path))
            fake_add_live_file(gpu, name_of(attribute), "%s", attribute->path);
        if (attribute->chips & chip && attribute->label && has_file(gpu, HWMON))
            fake_add_file(gpu, attribute->label_text, HWMON "%s", attribute->label);
    }
    if (has_file(gpu, HWMON))
        fake_add_file(gpu, "amdgpu\n", HWMON "name");
    if (has_file(gpu, HWMON) && chip == CARD)
        fake_add_file(gpu, "110000\n", HWMON "temp2_crit");
    if (has_file(gpu, "gpu_metrics"))
        fake_add_live_file(gpu, "gpu_metrics", "gpu_metrics");
    if (fake_amd_value(gpu, "family") <= 141 && chip == CARD)
        fake_add_live_file(gpu, "pcie_bw", "pcie_bw");
}

static int show_planted_table(struct fake_gpu *gpu, FILE *page)
{
    struct table table;
    memset(&table, 0xff, sizeof table);
    table.size = sizeof table;
    table.format = 1;
    table.revision = 3;
    const struct {
        uint16_t *field;
        const char *key;
    } fields[] = {
        {&table.edge, "temp_c"},       {&table.hotspot, "hotspot_c"},
        {&table.memory, "mem_temp_c"}, {&table.load, "load_pct"},
        {&table.power, "power_w"},     {&table.memory_load, "mem_load_pct"},
        {&table.clock, "clock_mhz"},   {&table.memory_clock, "mem_clock_mhz"},
        {&table.fan, "fan_rpm"},       {&table.voltage, "voltage_mv"},
    };
    for (size_t i = 0; i < GG_COUNT(fields); i++)
        *fields[i].field = (uint16_t)fake_amd_value(gpu, fields[i].key);
    table.throttle_word = (uint32_t)fake_amd_value(gpu, "throttle_word");
    table.throttlers = (uint64_t)fake_amd_value(gpu, "throttlers");
    return (int)fwrite(&table, sizeof table, 1, page);
}

static int show_table(struct fake_gpu *gpu, FILE *page)
{
    const char *path = fake_text(gpu, "table_file", NULL);
    if (!path)
        return show_planted_table(gpu, page);
    char bytes[FAKE_PAGE_SIZE];
    FILE *file = fopen(path, "re");
    if (!file)
        return -EIO;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return (int)fwrite(bytes, 1, size, page);
}

int fake_amdgpu_show(struct fake_gpu *gpu, const char *name, FILE *page)
{
    /* Linux 6.12 wakes the GPU for a sensor, and later versions refuse. */
    if (strncmp(name, "mem_info_", strlen("mem_info_")) != 0) {
        if (fake_value(gpu, "refuses_asleep", 0) && fake_is_asleep(gpu))
            return -EBUSY;
        fake_wake(gpu);
    }
    if (strcmp(name, "gpu_metrics") == 0)
        return show_table(gpu, page);
    if (strcmp(name, "pcie_bw") == 0)
        return fprintf(page, "%.0f %.0f 256\n", fake_amd_value(gpu, "pcie_rx_packets"),
                       fake_amd_value(gpu, "pcie_tx_packets"));
    for (size_t i = 0; i < GG_COUNT(attributes); i++) {
        if (strcmp(name_of(&attributes[i]), name) == 0)
            return fprintf(page, "%.0f\n",
                           fake_amd_value(gpu, attributes[i].key) * attributes[i].factor);
    }
    return -EINVAL;
}
