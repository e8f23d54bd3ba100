/* The state that all games of one `run` or `monitor` share. */
#pragma once

#include "monitor/config/profile.h"

struct gg_module_list;

struct gg_session {
    const char *mode; /* "run" or "monitor" */
    const struct gg_module_list *modules;
    const struct gg_option **options; /* the modules' and the session's own; ends with NULL */
    struct gg_settings_scope flags;
    struct gg_profile default_profile;
    struct gg_profile named_profile;
    struct gg_settings settings; /* without any program's profile */
    unsigned generation;         /* incremented when one of these profiles changes */
    uint64_t start_ns;
    size_t games_drawn;
    size_t logs_named; /* logs named by --log; only the first gets that exact name */
    int exit_status;   /* if not 0, replaces the command's exit status */
    bool quit_requested;
};

/* Afterwards the caller parses the flags into `flags`. */
void gg_session_init(struct gg_session *session, const char *mode,
                     const struct gg_module_list *modules);
/* Reads the profiles and calls each module's `prepare`. Prints the error if it fails. */
bool gg_session_start(struct gg_session *session);
/* Reloads the default and the named profile if their files have changed. */
void gg_session_refresh(struct gg_session *session);
/* The same for a game's own profile. True if its file has changed. */
bool gg_session_refresh_profile(const struct gg_session *session, struct gg_profile *profile);
/* Calls each module's `session_end`. */
void gg_session_end(struct gg_session *session);
void gg_session_finish(struct gg_session *session);
