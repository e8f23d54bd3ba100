#include "tests/support/intel.h"

int intel_start(const char *driver, uint16_t device_id, const char *settings)
{
    fake_kernel_start();
    return fake_gpu_plug(driver, "0000:00:02.0", 0x8086, device_id,
                         test_format("paranoid=0 %s", settings));
}

struct table *intel_sample(const char *arguments)
{
    struct process *process = process_run("gpugauge sample --count 200 --interval 100ms %s | { "
                                          "read -r header; echo \"$header\"; grep -m1 -v ',$'; }",
                                          arguments);
    struct table *table = table_parse(process->out);
    if (table->rows != 1)
        test_abort(__FILE__, __LINE__, "%s gave no full row: %s", arguments, process->err);
    return table;
}

const char *intel_probe(const char *metric, const char *member)
{
    struct process *probe = process_run("gpugauge probe --json");
    REQUIRE(CHECK_EXIT(probe, 0));
    const char *path = test_format("gpus/0/metrics/%s/%s", metric, member);
    const char *text = json_string_value(test_json_at(test_json(probe->out), path));
    return text ? text : "";
}
