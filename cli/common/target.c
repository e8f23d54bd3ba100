#include "cli/common/target.h"

#include "cli/common/common.h"
#include "cli/common/probe.h"
#include "common/base/error.h"

#include <errno.h>

static bool open_machine(struct gg_target *target)
{
    if (target->replay && (target->root || target->record)) {
        gg_fail(EINVAL, "--replay goes with neither --root nor recording");
        return false;
    }
    if (target->replay) {
        target->player = gg_player_create(target->replay);
        target->machine = target->player ? gg_player_create_machine(target->player) : NULL;
        if (target->machine && gg_player_is_cut_off(target->player))
            gg_message("%s is cut off, and is replayed as far as it goes", target->replay);
        return target->machine != NULL;
    }
    if (target->record && !(target->recorder = gg_recorder_create(target->record, target->root)))
        return false;
    target->machine = gpugauge_machine_create(target->root);
    if (!target->machine || !target->recorder)
        return target->machine != NULL;
    /* Every recording begins with the reads of a full probe, so that `probe --replay` works. */
    json_t *report = gg_probe_json(target);
    json_decref(report);
    return report != NULL;
}

bool gg_target_load_catalog(struct gg_target *target)
{
    if (!target->catalog && !target->replay)
        target->catalog = gg_load_catalog_under(target->root, target->metric_file);
    return target->catalog || target->replay;
}

bool gg_target_open(struct gg_target *target)
{
    if (!gg_target_load_catalog(target))
        return false;
    if (!open_machine(target)) {
        gg_message("%s", gpugauge_last_error());
        return false;
    }
    if (target->replay)
        target->catalog = gg_load_catalog_for(target->machine, target->metric_file);
    return target->catalog != NULL;
}

bool gg_target_finish(struct gg_target *target)
{
    gpugauge_machine_destroy(target->machine);
    gpugauge_catalog_destroy(target->catalog);
    gg_player_destroy(target->player);
    bool written = gg_recorder_close(target->recorder);
    if (!written)
        gg_message("%s", gpugauge_last_error());
    return written;
}

bool gg_target_select_gpu(const struct gg_target *target, const struct gpugauge_gpu *gpu)
{
    gg_recorder_begin_section(target->recorder, "probe", gpu);
    if (!target->player || gg_player_enter_section(target->player, "probe", gpu))
        return true;
    gg_message("%s", gpugauge_last_error());
    return false;
}
