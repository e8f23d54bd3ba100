#include "cli/common/session-flags.h"

#include "cli/common/common.h"

#include <glib.h>

static int add_to_scope(const struct gg_flag *flag, char *value)
{
    const struct gg_option *option = flag->option;
    const char *switch_value = option->switch_value ? option->switch_value : "yes";
    return gg_settings_scope_add(flag->context, option, value ? value : switch_value);
}

static void add_flags(GArray *flags, const struct gg_option *const *options,
                      struct gg_session *session)
{
    for (; options && *options; options++) {
        struct gg_flag flag = {*options, .parse = add_to_scope, .context = &session->flags};
        if (flag.option->flag)
            g_array_append_val(flags, flag);
    }
}

char **gg_parse_session_flags(struct gg_session *session, const char *synopsis,
                              const struct gg_option *const *own, int argc, char **argv)
{
    g_autoptr(GArray) flags = g_array_new(true, true, sizeof(struct gg_flag));
    add_flags(flags, session->options, session);
    add_flags(flags, own, session);
    const struct gg_usage usage = {synopsis, (void *)flags->data, .stops_at_operand = true};
    return gg_parse_flags(&usage, argc, argv);
}

bool gg_check_session_flags(const struct gg_session *session)
{
    struct gpugauge_catalog *catalog = gg_load_catalog_under(
        gg_settings_text(&session->settings, "root", NULL),
        gg_settings_text(&session->settings, gg_metric_file_option.key, NULL));
    bool valid = catalog;
    for (size_t i = 0; catalog && i < session->flags.count; i++) {
        const struct gg_setting *setting = &session->flags.entries[i];
        if (setting->option->check && setting->option->check(setting->value, catalog) < 0) {
            gg_message("--%s: %s", setting->option->flag, gpugauge_last_error());
            valid = false;
        }
    }
    gpugauge_catalog_destroy(catalog);
    return valid;
}
