/* Mesa's real drivers with no GPU, for the commands that a test starts (docs/dev/real-drivers.md).
 * Nothing is drawn. Queries give planted values. */
#pragma once

#include "tests/support/process.h"

/* The option of `gpugauge run` that shows the monitor this GPU. */
#define DRIVERS_ROOT "--root root"

/* Vulkan and EGL programs now run on this chip: one of the amdgpu shim's, such as "navi21", or
 * "nvk". Start the display first. Skips the test without the shim or the driver. Calling it again
 * gives a fresh GPU, with the level at "auto", an empty log and the default planted values. */
void drivers_use(const char *chip);

/* Changes what each draw or dispatch adds: "draw_us=250 waves=7". drivers.c has the defaults. */
void drivers_plant(const char *values);
double drivers_planted(const char *name);

/* amdgpu's power_dpm_force_performance_level, without its newline. */
void drivers_set_level(const char *level);
char *drivers_level(void);

/* The log has these lines, and grows while programs run:
 *     submit: 1 draws, 0 dispatches
 *     pstate set: manual -> profile_peak        each SET_STABLE_PSTATE that succeeds
 *     pstate busy: profile_peak                 each that fails, as another context is the owner
 *     pstate restored: profile_peak -> auto     the owner's context has died */
#define DRIVERS_LOG "rig.log"
size_t drivers_count_in_log(const char *text);
