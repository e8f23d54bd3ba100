/* Pipeline statistics of a span, when the monitor asks. Only one query of a kind can be active, so
 * ours give way to the game's. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/gl/calls.h"

/* Zeroed, it has counted nothing. */
struct gg_gl_statistics {
    bool requested, active;
    GLuint queries[GG_STATISTIC_COUNT];
    uint8_t problems[GG_STATISTIC_COUNT];
};

bool gg_gl_is_statistic(GLenum target);
/* `obstacle` is why this context can count none, or GG_QUERY_FINE. */
void gg_gl_statistics_begin(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                            enum gg_query_problem context_problem);
/* The game is about to begin a query of its own. */
void gg_gl_statistics_yield_target(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                                   GLenum target);
/* Harmless if none are active. */
void gg_gl_statistics_end(struct gg_gl_statistics *statistics, const struct gg_gl *gl);
/* With no query buffer bound. False, with nothing sent, if it would have to wait. */
bool gg_gl_statistics_send(const struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                           uint32_t frame);
