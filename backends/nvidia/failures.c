/* What each of NVML's failures means, and what to do about it. */
#include "backends/nvidia/nvml.h"

#define SEE_XID "look for Xid lines in `sudo dmesg`, then reboot"

static const struct {
    int nvml_status;
    enum gpugauge_status status;
    const char *reason;
    const char *fix;
} failures[] = {
    {GG_NVML_LIBRARY_NOT_FOUND, GPUGAUGE_DRIVER_TOO_OLD,
     "NVIDIA's library " GG_NVML_LIBRARY " is not installed",
     "install libnvidia-ml1 (Debian), libnvidia-compute-VERSION (Ubuntu) or nvidia-utils (Arch); "
     "start a container with --gpus all, or add its /usr/local/nvidia/lib64 to LD_LIBRARY_PATH"},
    {GG_NVML_IS_UNLOADABLE, GPUGAUGE_DRIVER_TOO_OLD,
     GG_NVML_LIBRARY " is damaged, or is for another architecture", "reinstall NVIDIA's driver"},
    {GG_NVML_IS_STUB, GPUGAUGE_DRIVER_TOO_OLD,
     GG_NVML_LIBRARY " is the CUDA toolkit's stub, not the driver's library",
     "take the toolkit's stubs folder out of LD_LIBRARY_PATH"},
    {GG_NVML_LIB_RM_VERSION_MISMATCH, GPUGAUGE_DRIVER_TOO_OLD,
     "NVIDIA's library and kernel module differ in version, as after an upgrade",
     "reboot; /proc/driver/nvidia/version names the module that is loaded"},
    {GG_NVML_DRIVER_NOT_LOADED, GPUGAUGE_FAILED, "NVML cannot reach NVIDIA's kernel driver",
     "run `sudo modprobe nvidia`, and check that /dev/nvidiactl exists"},
    {GG_NVML_NO_PERMISSION, GPUGAUGE_PERMISSION, "NVML is denied access to the GPU",
     "join the group that owns /dev/nvidiactl and /dev/nvidia0"},
    {GG_NVML_OPERATING_SYSTEM, GPUGAUGE_PERMISSION,
     "the system blocks access to the GPU, as a container's device rules do",
     "start the container with --gpus all"},
    {GG_NVML_IS_UNKNOWN_GPU, GPUGAUGE_PERMISSION, "NVML does not list this GPU",
     "check `nvidia-smi -L`; in a container, add the GPU to NVIDIA_VISIBLE_DEVICES"},
    {GG_NVML_GPU_IS_LOST, GPUGAUGE_FAILED, "the GPU is lost: it has fallen off the bus", SEE_XID},
    {GG_NVML_RESET_REQUIRED, GPUGAUGE_FAILED, "the GPU needs a reset", SEE_XID},
    {GG_NVML_INSUFFICIENT_POWER, GPUGAUGE_FAILED, "the GPU has too little external power",
     "check its power cables"},
    {GG_NVML_IRQ_ISSUE, GPUGAUGE_FAILED, "the GPU's interrupt does not work", SEE_XID},
    {GG_NVML_CORRUPTED_INFOROM, GPUGAUGE_FAILED, "the GPU's infoROM is corrupted",
     "ask the card's maker"},
    {GG_NVML_GPU_NOT_FOUND, GPUGAUGE_FAILED, "NVIDIA's driver found no GPU that it can run",
     SEE_XID},
    {GG_NVML_IN_USE, GPUGAUGE_IN_USE, "another program is using these counters",
     "close the other profiler"},
    {GG_NVML_IS_ROOTED, GPUGAUGE_UNSUPPORTED,
     "this needs NVML, which is not loaded under another root",
     "run on the machine itself, or use `gpugauge record` there"},
};

static bool report_known_failure(struct gg_source *source, size_t counter, int status)
{
    for (size_t i = 0; i < GG_COUNT(failures); i++) {
        if (failures[i].nvml_status == status) {
            gg_source_absent(source, counter, failures[i].status, failures[i].fix, "%s",
                             failures[i].reason);
            return true;
        }
    }
    return false;
}

void gg_nvml_report_start_failure(struct gg_source *source, int status)
{
    if (!report_known_failure(source, GG_ALL_COUNTERS, status))
        gg_source_absent(
            source, GG_ALL_COUNTERS, GPUGAUGE_FAILED,
            "see whether `nvidia-smi` works; restart a container that has lost its GPU",
            "NVML does not start on this GPU (status %d)", status);
}

void gg_nvml_report_failure(struct gg_source *source, size_t counter, int status, const char *what)
{
    if (gg_nvml_is_denied(status))
        gg_source_absent(source, counter, GPUGAUGE_PERMISSION, "run as root, outside any sandbox",
                         "NVML is not allowed to read the %s", what);
    else if (report_known_failure(source, counter, status))
        return;
    else if (status == GG_NVML_FUNCTION_NOT_FOUND || status == GG_NVML_ARGUMENT_VERSION_MISMATCH)
        gg_source_absent(source, counter, GPUGAUGE_DRIVER_TOO_OLD, "upgrade NVIDIA's driver",
                         "this driver's NVML has no call for the %s", what);
    else if (gg_nvml_is_unsupported(status))
        gg_source_absent(source, counter, GPUGAUGE_UNSUPPORTED, NULL,
                         "NVML reports no %s for this GPU", what);
    else
        gg_source_absent(source, counter, GPUGAUGE_GAP, NULL, "NVML gave no %s (status %d)", what,
                         status);
}
