#include "common/base/text.h"
#include "tests/support/display.h"
#include "tests/support/fake-kernel.h"
#include "tests/support/fake-nvml.h"

#include <gpugauge.h>
#include <stdlib.h>
#include <unistd.h>

#define CURL "curl --silent --show-error --noproxy '*' "
#define GPU "{gpu=\"0000:03:00.0\""

struct server {
    struct process *process;
    char *address;
};

static struct server await_server(struct process *process)
{
    wait_for_text(process->err_path, "/metrics\n");
    const char *address = strstr(test_read(process->err_path), "http://") + strlen("http://");
    return (struct server){process, test_format("%.*s", (int)strcspn(address, "/"), address)};
}

static struct server start_server(const char *options)
{
    require_program("curl");
    return await_server(
        process_start("exec gpugauge serve --interval 100ms --listen 0 %s", options));
}

/* Repeats a command until its output holds `text`. */
static char *wait_for_output(const char *command, const char *text)
{
    uint64_t deadline_ns = gpugauge_now_ns() + 60 * GG_SECOND;
    for (;; test_sleep_ms(100)) {
        char *out = process_run("%s", command)->out;
        if (strstr(out, text))
            return out;
        if (gpugauge_now_ns() > deadline_ns)
            test_abort(__FILE__, __LINE__, "no '%s' in: %s", text, out);
    }
}

static char *scrape_until(struct server server, const char *text)
{
    return wait_for_output(test_format(CURL "http://%s/metrics", server.address), text);
}

static void check_with_promtool(const char *page)
{
    require_program("promtool");
    test_write("page", page);
    CHECK_EXIT(process_run("promtool check metrics <page"), 0);
}

TEST(values_come_in_base_units_and_unknown_ones_are_absent)
{
    fake_kernel_start();
    int gpu = fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf,
                            "load_pct=40 temp_c=61 clock_mhz=2100 vram_used_mib=512");
    struct server server = start_server("");
    CHECK(gg_starts_with(server.address, "127.0.0.1:"));
    char *page = scrape_until(server, "gpugauge_gpu_load_ratio" GPU "} 0.4\n");
    CHECK_CONTAINS(page, "gpugauge_gpu_temp_celsius" GPU "} 61\n");
    CHECK_CONTAINS(page, "gpugauge_gpu_clock_hertz" GPU "} 2100000000\n");
    CHECK_CONTAINS(page, "gpugauge_vram_used_bytes" GPU "} 536870912\n");
    CHECK_CONTAINS(page, "gpugauge_throttle_reasons" GPU ",word=\"thermal\"} 0\n");
    CHECK_CONTAINS(page, "\ngpugauge_ram_used_bytes ");

    fake_gpu_unplug(gpu);
    char *later = scrape_until(server, "metric=\"gpugauge_gpu_load_ratio\",status=");
    CHECK(!strstr(later, "\ngpugauge_gpu_load_ratio"));
    process_signal(server.process, SIGTERM);
    CHECK_EXIT(process_wait(server.process), 0);
    check_with_promtool(page);
}

TEST(it_outlives_an_ignored_hangup_and_serves_a_metric_file)
{
    require_program("curl");
    test_write("own.ini", "[metric twice_mib]\nunit = MiB\nformula = 2 * ram_total_mib\n");
    /* --metric abbreviates --metrics, although --metric-file begins with it too. */
    struct server server =
        await_server(process_start("trap '' HUP; exec gpugauge serve --interval 5min --listen 0 "
                                   "--metric-file own.ini --metric twice_mib"));
    process_signal(server.process, SIGHUP);
    scrape_until(server, "\ngpugauge_twice_bytes ");
    CHECK(!process_has_ended(server.process));
    process_signal(server.process, SIGINT);
    CHECK_EXIT(process_wait(server.process), 0);
}

TEST(a_bandwidth_is_not_served_as_seconds)
{
    require_program("curl");
    test_write("own.ini", "[metric bus_mb_s]\nformula = 3 + 0 * ram_total_mib\n"
                          "[metric link_gb_s]\nformula = 2 + 0 * ram_total_mib\n");
    struct server server = start_server("--metric-file own.ini --metrics bus_mb_s,link_gb_s");
    char *page = scrape_until(server, "\ngpugauge_bus_bytes_per_second 3000000\n");
    CHECK_CONTAINS(page, "\ngpugauge_link_bytes_per_second 2000000000\n");
}

TEST(a_process_is_listed_with_its_load_and_an_escaped_name)
{
    test_write("root/sys/class/drm/card0/device/uevent",
               "DRIVER=xe\nPCI_ID=8086:E20B\nPCI_SLOT_NAME=0000:03:00.0\n");
    test_write("root/proc/42/comm", "a\"b\\c\xff\n");
    test_write("root/proc/42/fdinfo/0", "pos:\t0\n");
    process_start("for i in $(seq 100000); do printf 'drm-driver: xe\\ndrm-client-id: 7\\n"
                  "drm-pdev: 0000:03:00.0\\ndrm-resident-vram0: 2048 KiB\\ndrm-cycles-rcs: %%d\\n"
                  "drm-total-cycles-rcs: %%d\\n' $((i * 25)) $((i * 100)) >next;"
                  "mv next root/proc/42/fdinfo/5; sleep 0.02; done");
#define PROCESS GPU ",pid=\"42\",program=\"a\\\"b\\\\c\xef\xbf\xbd\"}"
    struct server server = start_server("--root root");
    char *page = scrape_until(server, "gpugauge_process_gpu_load_ratio" PROCESS " 0.25\n");
    CHECK_CONTAINS(page, "gpugauge_process_vram_bytes" PROCESS " 2097152\n");
    check_with_promtool(page);
}

TEST(watching_lets_an_unused_second_gpu_fall_asleep)
{
    fake_kernel_start();
    fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, NULL);
    int second =
        fake_gpu_plug("amdgpu", "0000:04:00.0", 0x1002, 0x73bf, "load_pct=0 autosuspend_s=1");
    struct server server = start_server("");
    scrape_until(server, "gpugauge_gpu_load_ratio{gpu=\"0000:04:00.0\"} 0\n");
    fake_gpu_set(second, "unused=1");
    scrape_until(server, "gpugauge_gpu_asleep{gpu=\"0000:04:00.0\"} 1\n");
    scrape_until(server, "04:00.0\",metric=\"gpugauge_gpu_load_ratio\",status=\"asleep\"}");
    uint64_t asleep_ns = gpugauge_now_ns();
    fake_gpu_wait_for(0, 10, "gpu_metrics");
    CHECK_EQUAL(fake_gpu_waking_accesses(second, asleep_ns), 0);
}

TEST(an_attached_game_is_served_until_it_ends)
{
    display_start();
    struct server server = start_server("");
    struct process *game =
        process_start("exec gpugauge run --no-hud -- vk-game --frame-ms 20 --frames 100000");
    char *page = scrape_until(server, "\ngpugauge_game_frame_seconds{");
    double seconds = strtod(strchr(strstr(page, "\ngpugauge_game_frame_seconds{"), '}') + 1, NULL);
    CHECK_THAT(seconds > 0.01 && seconds < 5, "%g", seconds);
    CHECK_CONTAINS(page, "program=\"vk-game\"");
    process_signal(game, SIGTERM);
    process_wait(game);
    wait_for_output(
        test_format(CURL "http://%s/metrics | grep -c vk-game | sed 's/^/n=/'", server.address),
        "n=0\n");
    check_with_promtool(page);
}

TEST(only_reading_the_metrics_is_allowed)
{
    struct server server = start_server("");
    const char *status = CURL "--output /dev/null --write-out '%{http_code} %{content_type}'";
    CHECK_CONTAINS(process_run("%s --data x http://%s/metrics", status, server.address)->out,
                   "405");
    CHECK_CONTAINS(process_run("%s http://%s/other", status, server.address)->out, "404");
    CHECK_CONTAINS(
        process_run("%s --header 'Accept: application/openmetrics-text' http://%s/metrics", status,
                    server.address)
            ->out,
        "200 application/openmetrics-text; version=1.0.0");
    struct process *second = process_run("gpugauge serve --listen %s", server.address);
    CHECK_EXIT(second, 1);
    CHECK_CONTAINS(second->err, "Address already in use");
    CHECK_CONTAINS(process_run("gpugauge serve --listen 70000")->err, "--listen takes PORT");
    CHECK_CONTAINS(process_run("gpugauge serve --listen 0 --metrics nothing")->err, "nothing");
}

TEST(prometheus_scrapes_it)
{
    require_program("prometheus");
    /* A port that was free a moment ago. */
    struct server spare = start_server("");
    process_signal(spare.process, SIGTERM);
    process_wait(spare.process);

    fake_kernel_start();
    fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, "temp_c=61");
    struct server server = start_server("");
    test_write("prometheus.yml",
               test_format("scrape_configs:\n- job_name: gpugauge\n  scrape_interval: 1s\n"
                           "  static_configs:\n  - targets: ['%s']\n",
                           server.address));
    process_start("exec prometheus --config.file=prometheus.yml --storage.tsdb.path=data "
                  "--web.listen-address=%s",
                  spare.address);
    char *answer = wait_for_output(
        test_format(CURL "'http://%s/api/v1/query?query=gpugauge_gpu_temp_celsius'", spare.address),
        "\"value\"");
    CHECK_CONTAINS(answer, "\"gpu\":\"0000:03:00.0\"");
    CHECK_CONTAINS(answer, ",\"61\"]");
}

static char *nvidia_series(const char *name, int pid, const char *program, const char *value)
{
    return test_format("gpugauge_process_%s{gpu=\"" FAKE_NVML_ADDRESS
                       "\",pid=\"%d\",program=\"%s\"} %s\n",
                       name, pid, program, value);
}

TEST(nvidia_s_processes_are_served_and_their_names_stay_text)
{
    CHECK_EXIT(process_run("cp \"$(command -v sleep)\" 'a\"b'"), 0);
    int game = process_start("exec './a\"b' 100")->pid;
    int idle = process_start("exec sleep 100")->pid;
    fake_nvml_start("old", test_format("pid=%d compute_pid=%d compute_instances=2", game, idle));
    struct server server = start_server("");
    scrape_until(server, nvidia_series("gpu_load_ratio", idle, "sleep", "0"));
    char *page = scrape_until(server, nvidia_series("gpu_load_ratio", game, "a\\\"b", "0.4"));
    CHECK_CONTAINS(page, nvidia_series("vram_bytes", game, "a\\\"b", "4404019200"));
    CHECK_CONTAINS(page, nvidia_series("vram_bytes", idle, "sleep", "209715200"));
    CHECK(!strstr(page, "process_gtt"));

    /* A process in both lists has all its memory in each. */
    fake_nvml_set(test_format("compute_pid=%d compute_instances=1 compute_mib=1 game_mib=1", game));
    scrape_until(server, nvidia_series("vram_bytes", game, "a\\\"b", "1048576"));
    check_with_promtool(page);
}

/* As under MIG, where NVML has no load per process. */
TEST(what_nvml_does_not_know_of_a_process_is_not_zero)
{
    int pid = process_start("exec sleep 100")->pid;
    fake_nvml_start("old", test_format("pid=%d game_mib=-1 fail:nvmlDeviceGetProcessUtilization=3 "
                                       "compute_pid=%d compute_instances=1",
                                       pid, getpid()));
    struct server server = start_server("");
    char *page = scrape_until(server, "} 104857600\n");
    for (int tries = 0; fake_nvml_calls("nvmlDeviceGetProcessUtilization") < 3; tries++) {
        REQUIRE(tries < 600);
        page = scrape_until(server, "} 104857600\n");
        test_sleep_ms(100);
    }
    CHECK(!strstr(page, "process_gpu_load"));
    CHECK(!strstr(page, test_format("pid=\"%d\"", pid)));
}

TEST(nvml_is_asked_about_processes_once_a_second_at_most)
{
    fake_nvml_start("new", "");
    uint64_t begin_ns = gpugauge_now_ns();
    scrape_until(start_server(""), "gpugauge_process_gpu_load_ratio");
    size_t calls = fake_nvml_calls("nvmlDeviceGetGraphicsRunningProcesses_v2");
    CHECK(calls >= 2 && calls <= 1 + (gpugauge_now_ns() - begin_ns) / GG_SECOND);
}

/* Two reads of 60 ms stretch the period from 1 s to 3 s. */
TEST(slow_calls_about_nvidia_s_processes_back_off)
{
    fake_nvml_start("new", "delay:nvmlDeviceGetGraphicsRunningProcesses_v2=60");
    uint64_t begin_ns = gpugauge_now_ns();
    start_server("");
    for (int tries = 0; fake_nvml_calls("nvmlDeviceGetGraphicsRunningProcesses_v2") < 3; tries++) {
        REQUIRE(tries < 1200);
        test_sleep_ms(50);
    }
    CHECK(gpugauge_now_ns() - begin_ns >= 4 * GG_SECOND);
}
