/* A span's pipeline statistics, if the monitor requests them. Only one query can be active on a
 * target, so ours ends when the game begins its own. */
#pragma once

#include "common/protocol/protocol.h"
#include "hud/gl/calls.h"
#include "hud/gl/timing/query-parts.h"

/* Initialise with zeros. */
struct gg_gl_statistics {
    bool requested, active;
    GLuint queries[GG_GL_MAX_PARTS][GG_STATISTIC_COUNT];
    unsigned part; /* the one that began last */
    uint8_t problems[GG_STATISTIC_COUNT];
};

bool gg_gl_is_statistic(GLenum target);
/* `context_problem` is why this context cannot count any statistic, or GG_QUERY_FINE. */
void gg_gl_statistics_begin(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                            enum gg_query_problem context_problem, bool is_radeon);
/* Begins a further part of each statistic that has had no problem. */
void gg_gl_statistics_resume(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                             unsigned part);
/* Gives up the values, because the ended queries missed some of the span. */
void gg_gl_statistics_discard(struct gg_gl_statistics *statistics);
/* Ends our query on `target`, where the game is about to begin its own. */
void gg_gl_statistics_yield_target(struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                                   GLenum target);
/* Does nothing if no query is active. */
void gg_gl_statistics_end(struct gg_gl_statistics *statistics, const struct gg_gl *gl);
/* Gives 0 for a statistic that has a problem. No query buffer may be bound. Waits for results. */
void gg_gl_statistics_read(const struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                           uint64_t counts[GG_STATISTIC_COUNT]);
bool gg_gl_statistics_is_active_query(const struct gg_gl_statistics *statistics, GLuint query);
/* No query buffer may be bound. False, with nothing sent, if a result is not available yet. */
bool gg_gl_statistics_send(const struct gg_gl_statistics *statistics, const struct gg_gl *gl,
                           uint32_t frame);
