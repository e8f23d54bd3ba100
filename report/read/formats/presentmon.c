/* PresentMon's CSV, and those of the programs built on it: OCAT, FrameView and CapFrameX. */
#include "report/read/checks.h"
#include "report/read/formats/presents.h"
#include "report/read/header.h"

#define FRAMEVIEW_GPU(n)                                                                           \
    {"gpu" #n "clk_mhz_", GG_ROLE_METRIC, #n "/gpu_clock_mhz", 1},                                 \
        {"gpu" #n "memclk_mhz_", GG_ROLE_METRIC, #n "/mem_clock_mhz", 1},                          \
        {"gpu" #n "util___", GG_ROLE_METRIC, #n "/gpu_load_pct", 1},                               \
    {                                                                                              \
        "gpu" #n "temp_c_", GG_ROLE_METRIC, #n "/gpu_temp_c", 1                                    \
    }

/* A clock's name does not settle its unit, so gg_fit_clock() checks these. */
static const struct gg_layout_column fields[] = {
    /* Current PresentMon */
    {"application", GG_ROLE_PROGRAM, NULL, 1},
    {"processid", GG_ROLE_PID, NULL, 1},
    {"swapchainaddress", GG_ROLE_SWAPCHAIN, NULL, 1},
    {"frametype", GG_ROLE_FRAME_TYPE, NULL, 1},
    {"timeinseconds", GG_ROLE_TIME, NULL, 1},
    {"timeinms", GG_ROLE_TIME, NULL, 1e-3},
    {"timeinqpc", GG_ROLE_TIME, NULL, 1e-7},
    {"msbetweenpresents", GG_ROLE_FRAME_TIME, NULL, 1},
    {"msbetweendisplaychange", GG_ROLE_METRIC, GG_DISPLAY_CHANGE_COLUMN, 1},
    {"msinpresentapi", GG_ROLE_METRIC, GG_IN_PRESENT_COLUMN, 1},
    {"msanimationerror", GG_ROLE_METRIC, "animation_error_ms", 1},
    {"mscpubusy", GG_ROLE_METRIC, "cpu_busy_ms", 1},
    {"msgpubusy", GG_ROLE_METRIC, "gpu_busy_ms", 1},
    {"msgputime", GG_ROLE_METRIC, "gpu_span_ms", 1},
    {"msuntildisplayed", GG_ROLE_METRIC, "until_displayed_ms", 1},
    /* --v2_metrics, and 1.x */
    {"cpustarttime", GG_ROLE_TIME, NULL, 1e-3},
    {"cpustartqpctime", GG_ROLE_TIME, NULL, 1e-3},
    {"cpustartqpc", GG_ROLE_TIME, NULL, 1e-7},
    {"frametime", GG_ROLE_FRAME_TIME, NULL, 1},
    {"displayedtime", GG_ROLE_METRIC, GG_DISPLAYED_COLUMN, 1},
    {"cpubusy", GG_ROLE_METRIC, "cpu_busy_ms", 1},
    {"gpubusy", GG_ROLE_METRIC, "gpu_busy_ms", 1},
    {"gputime", GG_ROLE_METRIC, "gpu_span_ms", 1},
    {"displaylatency", GG_ROLE_METRIC, "display_latency_ms", 1},
    {"animationerror", GG_ROLE_METRIC, "animation_error_ms", 1},
    {"msgpuactive", GG_ROLE_METRIC, "gpu_busy_ms", 1},
    /* The sensors of PresentMon's capture application */
    {"gpupower", GG_ROLE_METRIC, "gpu_power_w", 1},
    {"gputemperature", GG_ROLE_METRIC, "gpu_temp_c", 1},
    {"gpufrequency", GG_ROLE_METRIC, "gpu_clock_mhz", 1},
    {"gpuutilization", GG_ROLE_METRIC, "gpu_load_pct", 1},
    {"cpuutilization", GG_ROLE_METRIC, "cpu_load_pct", 1},
    /* OCAT and FrameView */
    {"gpu", GG_ROLE_GPU, NULL, 1},
    {"base_driver_version", GG_ROLE_DRIVER, NULL, 1},
    {"frame_gen_multiplier", GG_ROLE_MULTIPLIER, NULL, 1},
    {"mspclatency", GG_ROLE_METRIC, "pc_latency_ms", 1},
    FRAMEVIEW_GPU(0),
    FRAMEVIEW_GPU(1),
    {"nv_pwr_w___api_", GG_ROLE_METRIC, "gpu_power_w", 1},
    {"amdpwr_w___api_", GG_ROLE_METRIC, "gpu_power_w", 1},
    {"cpuclk_mhz_", GG_ROLE_METRIC, "cpu_clock_mhz", 1},
    {"cpuutil___", GG_ROLE_METRIC, "cpu_load_pct", 1},
    {"cpu_package_temp_c_", GG_ROLE_METRIC, "cpu_temp_c", 1},
    {"cpu_package_power_w_", GG_ROLE_METRIC, "cpu_power_w", 1},
    {0},
};

/* PresentMon marks the generated frames only, so mark the rendered one that follows too. */
static bool mark_rendered_frames(struct gg_log *log)
{
    bool generates = false;
    for (size_t i = log->row_count; i-- > 0;) {
        if (!(log->rows[i].flags & GG_ROW_GENERATION))
            continue;
        generates = true;
        if (i + 1 < log->row_count)
            log->rows[i + 1].flags |= GG_ROW_GENERATION;
    }
    return generates;
}

static bool finish(struct gg_log *log, const struct gg_log_metadata *metadata)
{
    if (!gg_streams_choose(&metadata->streams, metadata->process, log))
        return false;
    /* A frame that the driver generated has no present of its own to check against the clock. */
    if (metadata->has_role[GG_ROLE_FRAME_TYPE] && mark_rendered_frames(log))
        gg_forget_clock(log->rows, log->row_count);
    gg_fit_clock(log->rows, log->row_count);
    gg_time_swapchain_changes(log);
    return gg_finish_presents(log);
}

static bool is_ocat(const struct gg_header *header)
{
    return gg_header_find(header, "motherboard") > gg_header_find(header, "msbetweenpresents") &&
           gg_header_has(header, "motherboard");
}

static bool is_frameview(const struct gg_header *header)
{
    return gg_header_has(header, "gpu") && gg_header_has(header, "resolution");
}

#define SHARED_MEMBERS                                                                             \
    .fields = fields, .identifying_role = GG_ROLE_PID, .other_columns = GG_ROLE_IGNORED,           \
    .cpu_meaning = GG_CPU_PRESENTMON, .finish = finish

const struct gg_layout gg_layout_presentmon = {.format = "presentmon", SHARED_MEMBERS};
const struct gg_layout gg_layout_frameview = {
    .format = "frameview", .matches = is_frameview, SHARED_MEMBERS};
/* OCAT describes the system in its first row only, with four more cells for each further GPU. */
const struct gg_layout gg_layout_ocat = {
    .format = "ocat", .matches = is_ocat, .optional_from = "motherboard", SHARED_MEMBERS};
