/* Reads logs in the formats of PresentMon's relatives, MSI Afterburner and Mesa's overlay. */
#include "tests/e2e/read-log.h"

#include <math.h>

#define PRESENTMON "Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents"

static char *add_presents(const char *text, const char *swapchain, double *time_s, int count,
                          double frame_ms)
{
    for (int i = 0; i < count; i++)
        text = test_format("%s%s,%.6f,%g\n", text, swapchain, *time_s += frame_ms / 1000, frame_ms);
    return (char *)text;
}

TEST(a_recreated_swapchain_is_the_same_stream)
{
    double time_s = 5000;
    const char *text = add_presents(PRESENTMON "\n", "game.exe,7,0x1", &time_s, 30, 10);
    text = test_format("%sgame.exe,7,0x2,%.6f,NA\n", text, time_s += 0.4);
    text = add_presents(text, "game.exe,7,0x2", &time_s, 19, 20);
    text = add_presents(text, "dwm.exe,8,0x3", &time_s, 40, 16);
    const struct gg_log *log = read_log(text);
    CHECK_EQUAL(log->row_count, 50);
    CHECK_NEAR(log->rows[30].frame_ms, 400, 1e-3);
    CHECK_NEAR(log->rows[49].time_s, 1.08, 1e-6);
    CHECK_TEXT(report_text(log->description, "program"), "game.exe");
    CHECK_CONTAINS(joined(log->warnings), "40 of dwm.exe (8, 0x3); --process");
    CHECK_TEXT(joined(log->faults), "");
}

TEST(a_second_window_is_left_out_with_a_warning)
{
    const char *text = PRESENTMON "\n";
    double game_s = 0, tool_s = 0;
    for (int i = 0; i < 5; i++)
        text = add_presents(add_presents(text, "game.exe,7,0x1", &game_s, 4, 10), "game.exe,7,0x2",
                            &tool_s, 1, 40);
    test_write("log.csv", text);
    const struct gg_log *log = read_log_file("log.csv", "game.exe");
    CHECK_EQUAL(log->row_count, 20);
    CHECK_CONTAINS(joined(log->warnings), "5 rows of 1 other swapchain: 5 of game.exe (7, 0x2)\n");
    CHECK_TEXT(joined(log->faults), "");
}

TEST(every_clock_of_presentmon_shows_a_gap)
{
    static const struct {
        const char *columns;
        double per_ms;
        bool at_start;
    } clocks[] = {{"TimeInSeconds,MsBetweenPresents", 1e-3, false},
                  {"TimeInSeconds,MsBetweenPresents", 1, false},
                  {"TimeInQPC,MsBetweenPresents", 1e4, false},
                  {"CPUStartTime,FrameTime", 1, true},
                  {"CPUStartTime,FrameTime", 1e-3, true}};
    for (size_t i = 0; i < GG_COUNT(clocks); i++) {
        const char *text = test_format("Application,ProcessID,%s\n", clocks[i].columns);
        double start_ms = 1e6;
        for (int row = 0; row < 40; row++) {
            const double frame_ms = row == 10 ? 3000 : row == 30 ? 100 : 10 + row % 3;
            if (row != 30)
                text = test_format(
                    "%sgame.exe,7,%.6f,%g\n", text,
                    (start_ms + (clocks[i].at_start ? 0 : frame_ms)) * clocks[i].per_ms, frame_ms);
            start_ms += frame_ms;
        }
        const struct gg_log *log = read_log(text);
        CHECK_EQUAL(log->rows[10].frame_ms, 3000);
        CHECK_NEAR(log->rows[10].time_s, 3.109, 1e-5);
        CHECK_CONTAINS(joined(log->faults), "shows 100 ms without them (1 gap)");
    }
}

TEST(ocat_describes_the_system_in_its_first_row_only)
{
    const char *text = PRESENTMON
        ",Motherboard,OS,Base Driver Version,GPU #,GPU,GPU Memory (MB)\n"
        "game.exe,7,0x1,0.01,10,\"Board, Inc.\",Windows,41891,2,RTX 2080,8192,Intel UHD,128\n"
        "game.exe,7,0x1,0.04,30\n";
    const struct gg_log *log = read_log(text);
    CHECK_TEXT(log->format, "ocat");
    CHECK_TEXT(report_text(log->description, "system/gpu"), "RTX 2080");
    CHECK_TEXT(report_text(log->description, "system/driver"), "41891");
    CHECK_TEXT(joined(log->warnings), "");
    CHECK_NEAR(report_number(report_json("log.csv"), "runs/0/avg_fps"), 50, 1e-9);
    CHECK_CONTAINS(joined(read_log(test_format("%sgame.exe,7,0x1,0.0", text))->faults), "cut off");
}

/* Four frames are presented at once every 20 ms, and shown 5 ms apart. */
static const char *frameview(const char *multiplier, double first_ms, double others_ms)
{
    const char *text =
        "Application,GPU,Resolution,ProcessID,TimeInSeconds,MsBetweenPresents,"
        "MsBetweenDisplayChange,Frame Gen Multiplier,"
        "GPU0Util(%),GPU0Temp(C),GPU1Util(%),GPU1Temp(C),NV Pwr(W) (API),AMDPwr(W) (API)\n";
    double time_s = 0;
    for (int i = 0; i < 100; i++) {
        const double frame_ms = i % 4 ? others_ms : first_ms;
        text = test_format("%sgame.exe,RX 9070,WINDOWED,7,%.6f,%g,5,%s,3,40,98, 66,NA,150\n", text,
                           time_s += frame_ms / 1000, frame_ms, multiplier);
    }
    return text;
}

TEST(frameview_under_frame_generation_gives_displayed_times)
{
    test_write("log.csv", frameview("4", 8, 4));
    json_t *run = test_json_at(report_json("log.csv"), "runs/0");
    CHECK_TEXT(report_text(run, "format"), "frameview");
    CHECK_TEXT(report_text(run, "description/system/gpu"), "RX 9070");
    CHECK_EQUAL(report_number(run, "max_ms"), 5);
    CHECK_EQUAL(report_number(run, "metrics/gpu_temp_c/mean"), 66);
    CHECK_NEAR(report_number(run, "energy_per_frame_j"), 0.75, 1e-9);
    CHECK_EQUAL(json_object_size(json_object_get(run, "metrics")), 4);
    CHECK_EQUAL(report_number(run, "metrics/displayed_ms/mean"), 5);
    CHECK_CONTAINS(joined(json_object_get(run, "warnings")), "between displayed frames");
    CHECK_CONTAINS(joined(json_object_get(run, "warnings")), "the busiest, GPU1");

    CHECK_EQUAL(read_log(frameview("1", 8, 4))->rows[0].frame_ms, 8);
    const struct gg_log *unmarked = read_log(frameview("NA", 19.4, 0.2));
    CHECK_EQUAL(unmarked->rows[0].frame_ms, 5);
    CHECK_CONTAINS(joined(unmarked->warnings), "bursts");
}

TEST(presentmons_generated_frames_give_displayed_times)
{
    const struct gg_log *log =
        read_log("Application,ProcessID,FrameType,CPUStartTime,FrameTime,DisplayedTime\n"
                 "game.exe,7,AMD AFMF,0,0,9\ngame.exe,7,Application,0,20,11\n"
                 "game.exe,7,AMD AFMF,20,0,NA\ngame.exe,7,Application,20,20,20\n");
    CHECK_EQUAL(log->generation_rows, 4);
    CHECK_EQUAL(log->rows[0].frame_ms, 9);
    CHECK(isnan(log->rows[2].frame_ms));
    CHECK_NEAR(log->rows[3].time_s, 0.04, 1e-9);
    CHECK_CONTAINS(joined(log->warnings), "1 frame that never reached the display");
    CHECK_TEXT(joined(log->faults), "");
}

TEST(times_that_wrapped_around_are_left_out)
{
    const char *header =
        "ProcessID,MsBetweenPresents,MsBetweenDisplayChange,MsPCLatency,Frame Gen Multiplier\n";
    const struct gg_log *log =
        read_log(test_format("%s7,19,20,50,2\n7,1,1844674407370955,1844674407371050,2\n", header));
    CHECK(isnan(log->rows[1].frame_ms) &&
          isnan(gg_column_at(gg_log_column(log, "pc_latency_ms"), 1)));
    CHECK_TEXT(joined(log->faults), "");
    log = read_log(test_format("%s7,19,20,50,1\n7,1844674407370955,20,50,1\n", header));
    CHECK_CONTAINS(joined(log->faults), "line 3: the frame time is unreadable");
    log = read_log(test_format("%s7,20,20,50,2\n7,5000,NA,50,2\n", header));
    CHECK_CONTAINS(joined(log->faults), "displayed times are missing");
}

TEST(capframexs_csv_has_its_system_above_the_header)
{
    const struct gg_log *log = read_log(
        "//GameName=A \"game\n//GPU=RTX 2080, Ti\n//GPU #=1\n//Base Driver Version=418\n" PRESENTMON
        "\ngame.exe,7,0x1,0,10\n");
    CHECK_TEXT(log->format, "capframex");
    CHECK_TEXT(report_text(log->description, "system/gpu"), "RTX 2080, Ti");
    CHECK_TEXT(report_text(log->description, "system/driver"), "418");
}

static const char capframex[] =
    "{'Hash':'0','Info':{'ProcessName':'game.exe','GPU':'RTX "
    "3080','GPUDriverVersion':'516.59'},'Runs':["
    "{'CaptureData':{'TimeInSeconds':[0,0.2,0.5],'MsBetweenPresents':[100,200,300],'GpuActive':[90,"
    "20,'NaN'],'CpuActive':[1,190,1],'PcLatency':[0,0,0]},"
    "'SensorData2':{'MeasureTime':{'Values':[0,0.25,0.5]},"
    "'/intelgpu/0/load/0':{'Name':'GPU Core','Type':'Load','Values':[1,2,3]},"
    "'/nvidiagpu/0/load/0':{'Name':'GPU Core','Type':'Load','Values':[70,80,90]},"
    "'/nvidiagpu/0/data/4':{'Name':'GPU Memory Dedicated','Type':'Data','Values':[1,2,1.5]},"
    "'/intelcpu/0/temperature/0':{'Name':'CPU "
    "Package','Type':'Temperature','Values':[50,65535,52]}}},"
    "{'CaptureData':{'TimeInSeconds':[0.6,0.7,1.0],'MsBetweenPresents':[100,300,200]},"
    "'SensorData':{'MeasureTime':[0.5,1],'CpuTemp':[60,61]},'SensorData2':null}]}";

static void write_json(const char *text)
{
    char *json = test_format("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    test_write("log.json", json);
}

TEST(capframexs_runs_follow_one_another_with_their_sensors)
{
    write_json(capframex);
    CHECK_EXIT(process_run("iconv -t UTF-16 log.json >wide.json"), 0);
    CHECK(gg_log_is_json("log.json") && gg_log_is_json("wide.json"));
    const struct gg_log *log = read_log_file("wide.json", NULL);
    REQUIRE(log->row_count == 6);
    CHECK_NEAR(log->rows[2].time_s, 0.6, 1e-9);
    CHECK_NEAR(log->rows[4].time_s, 1, 1e-9);
    CHECK(log->rows[0].limit == GG_LIMIT_GPU && log->rows[1].limit == GG_LIMIT_CPU &&
          log->rows[2].limit == GG_LIMIT_UNKNOWN);
    CHECK_EQUAL(gg_column_at(gg_log_column(log, "gpu_load_pct"), 1), 80);
    CHECK(isnan(gg_column_at(gg_log_column(log, "gpu_load_pct"), 3)));
    CHECK_EQUAL(gg_column_at(gg_log_column(log, "vram_used_mib"), 2), 1536);
    CHECK(isnan(gg_column_at(gg_log_column(log, "cpu_temp_c"), 1)));
    CHECK_EQUAL(gg_column_at(gg_log_column(log, "cpu_temp_c"), 5), 61);
    CHECK(!gg_log_column(log, "pc_latency_ms"));
    CHECK_TEXT(report_text(log->description, "program"), "game.exe");
    CHECK_TEXT(report_text(log->description, "system/driver"), "516.59");
    CHECK_CONTAINS(joined(log->warnings), "2 runs");
    CHECK_TEXT(joined(log->faults), "");
    CHECK_NEAR(report_number(report_json("log.json"), "runs/0/avg_fps"), 5, 1e-9);
    CHECK_CONTAINS(process_run("cat log.json | gpugauge report /dev/stdin")->out, "5.00 FPS");
}

TEST(a_damaged_capframex_file_is_refused)
{
    static const char *const cases[][2] = {
        {"{'Hash':'0',\n'Runs':[", "log.json:2:"},
        {"{'Hash':'0','Runs':[]}", "has no Runs"},
        {"{'Runs':[{'CaptureData':{'TimeInSeconds':[0,1],'MsBetweenPresents':[1]}}]}",
         "run 1 lacks frame times"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        write_json(cases[i][0]);
        CHECK(!gg_log_read("log.json", NULL));
        CHECK_CONTAINS(gpugauge_last_error(), cases[i][1]);
    }
    write_json("{'Runs':[{'CaptureData':{'MsBetweenPresents':[10,'Infinity',10]}}]}");
    CHECK_CONTAINS(joined(read_log_file("log.json", NULL)->faults),
                   "frame 1: the frame time is unreadable");
    write_json("{'format':'gpugauge-capture'}");
    CHECK(!gg_log_is_json("log.json"));
}

#define SESSION(gpus, sensors)                                                                     \
    "00, 31-12-2025 23:59:50, Hardware monitoring log v1.6 \r\n01, 31-12-2025 23:59:50, " gpus     \
    "\r\n02, 31-12-2025 23:59:50, " sensors "\r\n"

TEST(afterburners_rows_are_means_over_even_periods)
{
    const struct gg_log *log =
        read_log(SESSION("GTX 960", "GPU temperature ,Power ,Framerate ,Frametime "
                                    ",Framerate Min") "03, 31-12-2025 23:59:50, 0 ,\xb0"
                                                      "C ,0.000 ,100.000\r\n03, 31-12-2025 "
                                                      "23:59:50, 1 ,% ,0.000 ,150.000\r\n"
                                                      "80, 31-12-2025 23:59:57, 50.000 "
                                                      ",80.000 ,N/A ,N/A ,N/A\r\n"
                                                      "80, 31-12-2025 23:59:59, 60.000 "
                                                      ",80.000 ,100.000 ,45.000 ,N/A\r\n"
                                                      "80, 31-12-2025 23:59:59, 61.000 "
                                                      ",80.000 ,0.000 ,0.000 ,N/A\r\n"
                                                      "80, 01-01-2026 00:00:00, 62.000 "
                                                      ",80.000 ,200.000 ,9.000 ,N/A\r\n");
    CHECK(log->sampled && log->averaged);
    REQUIRE(log->row_count == 4);
    for (size_t i = 0; i < log->row_count; i++)
        CHECK_NEAR(log->rows[i].time_s, i + 1, 1e-9);
    CHECK(isnan(log->rows[0].frame_ms) && log->rows[1].frame_ms == 10 &&
          isinf(log->rows[2].frame_ms));
    CHECK_EQUAL(gg_column_at(gg_log_column(log, "gpu_temp_c"), 3), 62);
    CHECK_EQUAL(gg_column_at(gg_log_column(log, "peak_frame_ms"), 1), 45);
    CHECK_EQUAL(log->column_count, 2);
    CHECK_TEXT(report_text(log->description, "system/gpu"), "GTX 960");
    CHECK_CONTAINS(joined(log->warnings), "line 6: the frame rate is missing");
    CHECK_CONTAINS(joined(log->warnings), "line 8: 0 FPS counts");
    CHECK_TEXT(joined(log->faults), "");
}

TEST(one_of_afterburners_sessions_is_read)
{
    const struct gg_log *log =
        read_log(SESSION("GTX 960", "CPU usage") "80, 31-12-2025 23:59:51, 10\r\n" SESSION(
            "GTX 960", "Framerate ,Framerate") "80, 31-12-2025 23:59:51, 50 "
                                               ",50\r\n" SESSION("Intel UHD,RTX 4060",
                                                                 "GPU1 usage ,GPU2 usage "
                                                                 ",Framerate ,GPU2 core "
                                                                 "clock") "80, 12/31/2025 "
                                                                          "12:59:59 PM, 5 "
                                                                          ",95 ,100 "
                                                                          ",2500\r\n80, "
                                                                          "12/31/2025 "
                                                                          "1:00:00 PM, 5 "
                                                                          ",95 ,N/A "
                                                                          ",2500\r\n80, "
                                                                          "12/31/2025 "
                                                                          "1:00:01 PM, 5 "
                                                                          ",95 ,100 "
                                                                          ",2500\r\n");
    CHECK_EQUAL(log->row_count, 3);
    CHECK_NEAR(log->rows[2].time_s, 3, 1e-9);
    CHECK_EQUAL(gg_column_at(gg_log_column(log, "gpu_clock_mhz"), 0), 2500);
    CHECK_TEXT(report_text(log->description, "system/gpu"), "RTX 4060");
    CHECK_CONTAINS(joined(log->warnings),
                   "session 3 of 3, from line 12; the others' 2 rows are left out");
    CHECK_CONTAINS(joined(log->faults), "line 13: the frame rate is missing");
    CHECK_EQUAL(read_log_file("log.csv", "2")->rows[0].frame_ms, 20);
    CHECK_CONTAINS(process_run("gpugauge report --process 1 log.csv")->err,
                   "no frame rate in that session");
}

TEST(mesas_sums_over_periods_become_means_per_frame)
{
    const struct gg_log *log =
        read_log("device, format, fps, frame_timing(us), draw, gpu_timing(ns)\n"
                 "0, 0, 60.00, 500000, 310, 62000000\n0, 0, 0.33, 3000000, 10, 2000000\n0, 0, "
                 "39.84, 502043, 200, 40000000\n");
    CHECK(log->sampled && log->averaged);
    CHECK_NEAR(log->rows[0].frame_ms, 500.0 / 30, 1e-9);
    CHECK_NEAR(log->rows[1].frame_ms, 3000, 1e-9);
    CHECK_NEAR(log->rows[1].time_s, 3.5, 1e-9);
    for (size_t i = 0; i < log->row_count; i++) {
        CHECK_NEAR(gg_column_at(gg_log_column(log, "draw"), i), 10, 1e-5);
        CHECK_NEAR(gg_column_at(gg_log_column(log, "gpu_timing_ms"), i), 2, 1e-5);
    }
    CHECK_NEAR(
        read_log("device, format, frame, frame_timing(us)\n0, 0, 21, 500000\n")->rows[0].frame_ms,
        25, 1e-9);
    test_write("log.csv", "device, format, fps\n0, 0, 60.00\n");
    CHECK_CONTAINS(process_run("gpugauge report log.csv")->err, "needs frame_timing");
}

TEST(mesas_rows_of_one_frame_are_frames)
{
    test_write("log.csv", "device, format, fps, frame, frame_timing(us)\n0, 0, 100.00, 2, "
                          "10000\n0, 0, 33.33, 1, 30000\n");
    json_t *run = test_json_at(report_json("log.csv"), "runs/0");
    CHECK(json_is_false(json_object_get(run, "sampled")));
    CHECK_NEAR(report_number(run, "avg_fps"), 50, 1e-9);
    CHECK_NEAR(report_number(run, "max_ms"), 30, 1e-9);
}
