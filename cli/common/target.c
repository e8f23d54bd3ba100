#include "cli/common/target.h"

#include "cli/common/common.h"
#include "cli/probe/probe.h"
#include "common/base/error.h"

#include <errno.h>

static bool open_machine(struct gg_subject *subject)
{
    if (subject->replay && (subject->root || subject->record))
        return gg_fail(EINVAL, "--replay goes with neither --root nor recording") == 0;
    if (subject->replay) {
        subject->player = gg_player_create(subject->replay);
        subject->machine = subject->player ? gg_player_create_machine(subject->player) : NULL;
        if (subject->machine && gg_player_is_cut_off(subject->player))
            gg_say("%s is cut off, and is replayed as far as it goes", subject->replay);
        return subject->machine != NULL;
    }
    if (subject->record &&
        !(subject->recorder = gg_recorder_create(subject->record, subject->root)))
        return false;
    subject->machine = gpugauge_machine_create(subject->root);
    if (!subject->machine || !subject->recorder)
        return subject->machine != NULL;
    /* Every recording begins with a whole probe. */
    json_t *report = gg_probe_json(subject);
    json_decref(report);
    return report != NULL;
}

bool gg_subject_open(struct gg_subject *subject)
{
    subject->catalog = gg_load_catalog(subject->metric_file);
    if (!subject->catalog)
        return false;
    bool is_open = open_machine(subject);
    if (!is_open)
        gg_say("%s", gpugauge_last_error());
    return is_open;
}

bool gg_subject_finish(struct gg_subject *subject)
{
    gpugauge_machine_destroy(subject->machine);
    gpugauge_catalog_destroy(subject->catalog);
    gg_player_destroy(subject->player);
    bool written = gg_recorder_close(subject->recorder);
    if (!written)
        gg_say("%s", gpugauge_last_error());
    return written;
}

bool gg_subject_turn_to(const struct gg_subject *subject, const struct gpugauge_gpu *gpu)
{
    gg_recorder_begin_part(subject->recorder, "probe", gpu);
    if (!subject->player || gg_player_enter_part(subject->player, "probe", gpu))
        return true;
    gg_say("%s", gpugauge_last_error());
    return false;
}
