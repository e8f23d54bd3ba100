/* Mesa's real ANV with no GPU, for the commands that a test starts (docs/dev/real-drivers.md).
 * Nothing is drawn. Queries give the values in tests/drivers-intel/planted.h. */
#pragma once

#include "tests/drivers-intel/planted.h"
#include "tests/support/fake-kernel.h"

/* Starts the fake kernel with an i915 GPU whose OA unit is open to all, and makes Vulkan programs
 * run on it. The chip is "skl", "tgl", "a380", "a770" or "mtl". Start the display first. Skips the
 * test without ANV. Calling it again gives a fresh machine.
 *
 * Returns the GPU, for fake_gpu_set and fake_gpu_accesses. Each submission adds a line to the
 * kernel's log: "submit batch draws=1 dispatches=0 reports=2 vertices=36". Those are OA reports. */
int anv_use(const char *chip);
/* Skips the test on an older ANV. Debian 12's runs "tgl", but lacks "mtl" and the Arc's counters.
 */
void anv_require_mesa_25(void);
