/* A game with timer queries of its own, using each alias of the query functions. */
#include "tests/games/gl/game.h"

#include <stdio.h>
#include <string.h>

static bool is_indexed(void)
{
    return strcmp(options.own_timer, "indexed") == 0;
}

static void *find_with_suffix(const char *name)
{
    const bool has_suffix =
        strcmp(options.own_timer, "ARB") == 0 || strcmp(options.own_timer, "EXT") == 0;
    char whole[32];
    snprintf(whole, sizeof whole, "gl%s%s", name, has_suffix ? options.own_timer : "");
    return find_function(whole);
}

#define CALL(name) ((__typeof__(gl##name) *)find_with_suffix(#name))

static void check_active_timer(GLuint expected)
{
    GLint active = -1;
    if (is_indexed())
        GL(GetQueryIndexediv)(GL_TIME_ELAPSED, 0, GL_CURRENT_QUERY, &active);
    else
        CALL(GetQueryiv)(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &active);
    if (active != (GLint)expected)
        fail("the active timer is %d, not %u", active, expected);
}

/* From frame 5 on, times every fourth frame. With "across", the query ends in the next frame. */
void run_own_timer(long frame)
{
    static _Thread_local GLuint query;
    const long last = strcmp(options.own_timer, "across") == 0 ? 2 : 1;
    check_active_timer(query);
    if (frame < 5)
        return;
    if (frame % 4 == 1) {
        CALL(GenQueries)(1, &query);
        if (is_indexed())
            GL(BeginQueryIndexed)(GL_TIME_ELAPSED, 0, query);
        else
            CALL(BeginQuery)(GL_TIME_ELAPSED, query);
        check_active_timer(query);
    }
    if (frame % 4 == last) {
        CALL(EndQuery)(GL_TIME_ELAPSED);
        CALL(DeleteQueries)(1, &query);
        query = 0;
    }
}
