#include "cli/common/session-flags.h"

#include "cli/common/common.h"
#include "monitor/game/module.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_FLAGS 128
#define FIRST_CODE 256

struct flags {
    const struct gg_option *options[MAX_FLAGS];
    struct option table[MAX_FLAGS + 1];
    size_t count;
    char usage[16384];
    FILE *usage_stream;
};

static void add_flag(struct flags *flags, const struct gg_option *option)
{
    if (!option->flag || flags->count == MAX_FLAGS)
        return;
    flags->options[flags->count] = option;
    flags->table[flags->count] =
        (struct option){option->flag, option->argument ? required_argument : no_argument, NULL,
                        FIRST_CODE + (int)flags->count};
    flags->count++;
    char form[64];
    snprintf(form, sizeof form, "--%s %s", option->flag, option->argument ? option->argument : "");
    fprintf(flags->usage_stream, "  %-23s %s\n", form, option->help);
}

static bool check_flags(const struct gg_session *session)
{
    struct gpugauge_catalog *catalog =
        gg_load_catalog(gg_settings_text(&session->settings, "metric-file", NULL));
    bool sound = catalog;
    for (size_t i = 0; catalog && i < session->flags.count; i++) {
        const struct gg_setting *setting = &session->flags.entries[i];
        if (setting->option->check && setting->option->check(setting->value, catalog) < 0) {
            gg_message("--%s: %s", setting->option->flag, gpugauge_last_error());
            sound = false;
        }
    }
    gpugauge_catalog_destroy(catalog);
    return sound;
}

bool gg_read_session_flags(struct gg_session *session, int argc, char **argv, const char *synopsis,
                           const struct gg_option *own, size_t own_count)
{
    struct flags flags = {0};
    flags.usage_stream = fmemopen(flags.usage, sizeof flags.usage, "w");
    if (!flags.usage_stream) {
        gg_message("out of memory");
        return false;
    }
    fprintf(flags.usage_stream, "%s\n", synopsis);
    for (size_t i = 0; session->options[i]; i++)
        add_flag(&flags, session->options[i]);
    for (size_t i = 0; i < own_count; i++)
        add_flag(&flags, &own[i]);
    fclose(flags.usage_stream);

    for (int code; (code = gg_next_option(argc, argv, flags.table, flags.usage, true)) != -1;) {
        const struct gg_option *option = flags.options[code - FIRST_CODE];
        const char *value = option->switch_value ? option->switch_value : "yes";
        if (gg_settings_scope_add(&session->flags, option, option->argument ? optarg : value) < 0) {
            gg_message("%s", gpugauge_last_error());
            return false;
        }
    }
    return check_flags(session);
}
