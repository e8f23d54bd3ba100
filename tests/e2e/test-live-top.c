/* `top` in a real terminal: a private tmux. */
#include "tests/support/display.h"
#include "tests/support/fake-kernel.h"
#include "tests/support/fake-nvml.h"

#include <gpugauge.h>
#include <unistd.h>

#define TMUX "tmux -u -f /dev/null -S tmux.socket "

static void start_top(const char *locale, const char *options)
{
    require_program("tmux");
    /* In the foreground, so that it ends with the test. */
    process_start("exec " TMUX "-D");
    CHECK_EXIT(process_run("until " TMUX "-N new-session -d -x 100 -y 40 "
                           "'trap : INT; LC_ALL=%s gpugauge top --interval 100ms %s; "
                           "echo status $? >ended'; "
                           "do sleep 0.05; done",
                           locale, options),
               0);
}

static char *wait_for_screen(const char *text)
{
    uint64_t deadline_ns = gpugauge_now_ns() + 60 * GG_SECOND;
    for (;; test_sleep_ms(100)) {
        char *screen = process_run(TMUX "capture-pane -p")->out;
        if (strstr(screen, text))
            return screen;
        if (gpugauge_now_ns() > deadline_ns)
            test_abort(__FILE__, __LINE__, "no '%s' in:\n%s", text, screen);
    }
}

TEST(a_gpu_is_shown_with_graphs_and_its_processes)
{
    fake_kernel_start();
    int gpu = fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, "load_pct=100 temp_c=61");
    struct process *client = process_start("exec sleep 100 3</dev/dri/renderD128");
    start_top("C.UTF-8", "");
    CHECK_CONTAINS(wait_for_screen("GPU load 100 %"), "GPU temp 61 C");
    wait_for_screen("█████");
    wait_for_screen(test_format("%d  sleep", client->pid));
    fake_gpu_set(gpu, "load_pct=7");
    wait_for_screen("GPU load 7 %");

    CHECK_EXIT(process_run(TMUX "resize-window -x 30 -y 6"), 0);
    wait_for_screen("GPU load 7 %          0..100\n");
    CHECK_EXIT(process_run(TMUX "send-keys End"), 0);
    wait_for_screen("unavailable");
    CHECK_EXIT(process_run(TMUX "send-keys q"), 0);
    wait_for_text("ended", "status 0");
}

TEST(a_laptop_s_idle_second_gpu_falls_asleep_and_is_seen_to_wake)
{
    fake_kernel_start();
    fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, "load_pct=100");
    int second = fake_gpu_plug("amdgpu", "0000:04:00.0", 0x1002, 0x73bf, "load_pct=0 temp_c=47");
    start_top("C.UTF-8", "--gpu 0000:04:00.0");
    wait_for_screen("GPU temp 47 C");
    fake_gpu_set(second, "unused=1 autosuspend_s=1.5");
    wait_for_screen("Asleep");
    fake_gpu_set(second, "unused=0 load_pct=66");
    wait_for_screen("GPU load 66 %");
}

/* This GPU has no memory temperature, so that source is opened and never read. */
TEST(nvml_is_shut_down_while_a_second_gpu_is_idle)
{
    fake_nvml_start("new", "load_pct=0 game_load_pct=0");
    fake_gpu_plug("amdgpu", "0000:00:02.0", 0x1002, 0x73bf, "load_pct=100");
    test_write(test_format("%s/power/control", fake_nvml_add_to_bus(FAKE_NVML_ADDRESS, "nvidia")),
               "auto\n");
    start_top("C.UTF-8", "--metrics gpu_load_pct,mem_temp_c");
    wait_for_screen("GPU load 0 %");
    for (int tries = 0; fake_nvml_calls("nvmlShutdown") < fake_nvml_calls("nvmlInit_v2"); tries++) {
        REQUIRE(tries < 300);
        test_sleep_ms(100);
    }
}

TEST(nvidia_s_processes_are_shown)
{
    int pid = process_start("exec sleep 100")->pid;
    fake_nvml_start("new", test_format("pid=%d", pid));
    start_top("C.UTF-8", "");
    wait_for_screen(test_format("%d  sleep%25s%12s%12s%12s\n", pid, "40", "7", "4200", "-"));
    fake_nvml_set("fail:nvmlDeviceGetGraphicsRunningProcesses_v2=4");
    CHECK(!strstr(wait_for_screen("not allowed to read the list of processes"), "sleep"));
}

TEST(nvidia_s_processes_are_dropped_while_nvml_does_not_answer)
{
    int pid = process_start("exec sleep 1000")->pid;
    fake_nvml_start("new", test_format("pid=%d", pid));
    start_top("C.UTF-8", "");
    wait_for_screen(test_format("%d  sleep", pid));
    fake_nvml_set("delay:nvmlDeviceGetGraphicsRunningProcesses_v2=6000");
    CHECK(!strstr(wait_for_screen("NVML does not answer about processes"), "  sleep"));
    fake_nvml_set("delay:nvmlDeviceGetGraphicsRunningProcesses_v2=0");
    wait_for_screen(test_format("%d  sleep", pid));
}

TEST(in_a_container_nvidia_s_process_ids_are_not_taken_for_ours)
{
    fake_nvml_start("new", "");
    fake_nvml_enter_namespace("pid:[4026532999]");
    start_top("C.UTF-8", "");
    CHECK(!strstr(wait_for_screen("which a container hides"), "PROGRAM"));
    CHECK_EQUAL(fake_nvml_calls("nvmlDeviceGetGraphicsRunningProcesses_v2"), 0);
}

TEST(a_plain_terminal_gets_ascii)
{
    fake_kernel_start();
    fake_gpu_plug("amdgpu", "0000:03:00.0", 0x1002, 0x73bf, "load_pct=100");
    start_top("C", "--metrics gpu_load_pct");
    const char *screen = wait_for_screen("#####");
    while (*screen > 0 && *screen < 0x7f)
        screen++;
    CHECK_TEXT(screen, "");
}

TEST(an_attached_game_is_shown)
{
    display_start();
    start_top("C.UTF-8", "");
    process_start("exec gpugauge run --no-hud -- vk-game --frame-ms 20 --frames 100000");
    CHECK_CONTAINS(wait_for_screen("Frame time "), "vk-game pid ");
}

TEST(between_snapshots_it_follows_a_resize_and_stops_at_ctrl_c)
{
    start_top("C", "--interval 5min");
    wait_for_screen("RAM");
    CHECK_EXIT(process_run(TMUX "resize-window -x 200 -y 40"), 0);
    char long_rule[111] = "";
    wait_for_screen(memset(long_rule, '-', sizeof long_rule - 1));
    CHECK_EXIT(process_run(TMUX "send-keys C-c"), 0);
    wait_for_text("ended", "status 0");
}

TEST(without_a_terminal_it_says_what_to_use)
{
    struct process *process = process_run("gpugauge top </dev/null");
    CHECK_EXIT(process, 1);
    CHECK_CONTAINS(process->err, "needs a terminal");
}
