#include "monitor/game/session.h"

#include "common/tool/message.h"
#include "monitor/game/module.h"

void gg_session_init(struct gg_session *session, const char *mode)
{
    *session = (struct gg_session){.mode = mode, .start_ns = gpugauge_now_ns()};
    session->settings.scopes[GG_SCOPE_DEFAULT] = &session->default_profile.scope;
    session->settings.scopes[GG_SCOPE_NAMED] = &session->named_profile.scope;
    session->settings.scopes[GG_SCOPE_FLAGS] = &session->flags;
}

bool gg_session_start(struct gg_session *session)
{
    const char *profile = gg_settings_text(&session->settings, "profile", NULL);
    gg_profile_init(&session->default_profile, "default");
    if (profile)
        gg_profile_init(&session->named_profile, profile);
    gg_session_refresh(session);
    if (profile && !session->named_profile.seen.st_mode) {
        gg_message("there is no profile %s",
                   *session->named_profile.path ? session->named_profile.path : profile);
        return false;
    }
    if (*session->named_profile.mistake)
        return false;
    for (size_t i = 0; i < gg_module_count; i++) {
        if (gg_modules[i]->prepare && gg_modules[i]->prepare(session) < 0) {
            gg_message("%s", gpugauge_last_error());
            return false;
        }
    }
    return true;
}

void gg_session_refresh(struct gg_session *session)
{
    session->generation += gg_profile_refresh(&session->default_profile, session);
    session->generation += gg_profile_refresh(&session->named_profile, session);
}

void gg_session_end(struct gg_session *session)
{
    for (size_t i = 0; i < gg_module_count; i++) {
        if (gg_modules[i]->session_end)
            gg_modules[i]->session_end(session);
    }
}

void gg_session_finish(struct gg_session *session)
{
    gg_settings_scope_finish(&session->flags);
    gg_profile_finish(&session->default_profile);
    gg_profile_finish(&session->named_profile);
}

struct gpugauge_catalog *gg_session_create_catalog(const struct gg_session *session)
{
    struct gpugauge_catalog *catalog = gpugauge_catalog_create();
    if (!catalog)
        return NULL;
    /* Their problems were said at the start. */
    gpugauge_catalog_load_user(catalog);
    const char *path = gg_settings_text(&session->settings, "metric-file", NULL);
    if (path)
        gpugauge_catalog_load(catalog, path);
    return catalog;
}
