/* What all games of one `run` or `monitor` share. */
#pragma once

#include "monitor/config/profile.h"

struct gg_session {
    const char *mode; /* "run" or "monitor" */
    struct gg_settings_scope flags;
    struct gg_profile default_profile;
    struct gg_profile named_profile;
    struct gg_settings settings; /* without any program's profile */
    unsigned generation;         /* rises when a profile changes */
    uint64_t start_ns;
    size_t games_drawn;
    size_t logs_named; /* after --log, which only the first of them gets whole */
    int exit_status;   /* unless 0, it stands in for the command's */
    bool told_game_to_quit;
};

/* The caller then adds the flags. */
void gg_session_init(struct gg_session *session, const char *mode);
/* Reads the profiles and prepares the parts. Says why it fails. */
bool gg_session_start(struct gg_session *session);
void gg_session_refresh(struct gg_session *session);
/* Lets the parts conclude. */
void gg_session_end(struct gg_session *session);
void gg_session_finish(struct gg_session *session);

/* The shipped metrics, the user's and those of --metric-file. The caller destroys it. */
struct gpugauge_catalog *gg_session_create_catalog(const struct gg_session *session);
