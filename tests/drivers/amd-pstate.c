/* Stable pstates, as the kernel's amdgpu_ctx.c has them. The file DRIVER_RIG_LEVEL stands for
 * power_dpm_force_performance_level, and processes share it as they would a GPU.
 *
 * The first context to change the pstate owns it until that context dies. It locks LEVEL.owner and
 * notes there the pstate that it found. A note without a lock is that of a dead owner, and the next
 * process to look restores that pstate. */
#include "tests/drivers/amd.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LEVEL_SIZE 32

/* Any other level, such as manual, high or low, reads as NONE. */
static const char *const levels[] = {
    [AMDGPU_CTX_STABLE_PSTATE_NONE] = "auto",
    [AMDGPU_CTX_STABLE_PSTATE_STANDARD] = "profile_standard",
    [AMDGPU_CTX_STABLE_PSTATE_MIN_SCLK] = "profile_min_sclk",
    [AMDGPU_CTX_STABLE_PSTATE_MIN_MCLK] = "profile_min_mclk",
    [AMDGPU_CTX_STABLE_PSTATE_PEAK] = "profile_peak",
};

/* Set while a context of this process is the owner. */
static struct {
    uint32_t context;
    int file;
} owner;

static const char *level_path(const char *suffix, char path[PATH_MAX])
{
    const char *level = getenv("DRIVER_RIG_LEVEL");
    if (!level)
        rig_abort("the driver uses pstates, and DRIVER_RIG_LEVEL is not set");
    snprintf(path, PATH_MAX, "%s%s", level, suffix);
    return path;
}

static int open_level(const char *suffix, int flags)
{
    char path[PATH_MAX];
    int file = open(level_path(suffix, path), O_RDWR | O_CREAT | O_CLOEXEC | flags, 0666);
    if (file < 0)
        rig_abort("cannot open %s: %m", path);
    return file;
}

static uint32_t read_pstate(char level[LEVEL_SIZE])
{
    int file = open_level("", 0);
    ssize_t length = read(file, level, LEVEL_SIZE - 1);
    close(file);
    level[GG_MAX(length, 0)] = '\0';
    level[strcspn(level, "\n")] = '\0';
    for (uint32_t pstate = 0; pstate < GG_COUNT(levels); pstate++) {
        if (strcmp(level, levels[pstate]) == 0)
            return pstate;
    }
    return AMDGPU_CTX_STABLE_PSTATE_NONE;
}

/* Returns the pstate before. The rename keeps readers from seeing half of a level. */
static uint32_t change_pstate(const char *why, uint32_t pstate)
{
    char level[LEVEL_SIZE];
    uint32_t before = read_pstate(level);
    if (pstate != before) {
        int file = open_level(".new", O_TRUNC);
        dprintf(file, "%s\n", levels[pstate]);
        close(file);
        rename(level_path(".new", (char[PATH_MAX]){0}), level_path("", (char[PATH_MAX]){0}));
    }
    rig_log("pstate %s: %s -> %s", why, level, pstate == before ? level : levels[pstate]);
    return before;
}

/* Returns the locked owner's file, or -1 if an owner lives. */
static int claim_ownership(void)
{
    int file = open_level(".owner", 0);
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        close(file);
        return -1;
    }
    uint32_t found;
    if (pread(file, &found, sizeof found, 0) == sizeof found && ftruncate(file, 0) == 0)
        change_pstate("restored", found);
    return file;
}

/* Keeps other processes out until the returned file is closed, and ends a dead owner's pstate. */
static int enter(void)
{
    int lock = open_level(".lock", 0);
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    int file = claim_ownership();
    if (file >= 0)
        close(file);
    return lock;
}

__attribute__((constructor, destructor)) static void restore_after_dead_owner(void)
{
    if (owner.context)
        close(owner.file);
    owner.context = 0;
    if (getenv("DRIVER_RIG_LEVEL"))
        close(enter());
}

void amd_free_context(uint32_t context)
{
    if (context == owner.context)
        restore_after_dead_owner();
}

uint32_t amd_get_pstate(void)
{
    int lock = enter();
    uint32_t pstate = read_pstate((char[LEVEL_SIZE]){0});
    close(lock);
    return pstate;
}

static int set_pstate(uint32_t context, uint32_t pstate)
{
    if (context == owner.context) {
        change_pstate("set", pstate);
        return 0;
    }
    int file = claim_ownership();
    if (file < 0) {
        rig_log("pstate busy: %s", levels[pstate]);
        return EBUSY;
    }
    uint32_t found = change_pstate("set", pstate);
    if (found != pstate && pwrite(file, &found, sizeof found, 0) == sizeof found) {
        owner.context = context;
        owner.file = file;
    } else {
        close(file);
    }
    return 0;
}

int amd_set_pstate(uint32_t context, uint32_t pstate)
{
    if (pstate >= GG_COUNT(levels))
        return EINVAL;
    int lock = enter();
    int error = set_pstate(context, pstate);
    close(lock);
    return error;
}
