#include "hud/gl/capture/groups.h"

#include "common/base/macros.h"
#include "hud/common/utf8.h"

void gg_gl_groups_push(struct gg_gl_groups *groups, const char *text, int length)
{
    if (groups->depth++ >= GG_GL_MAX_GROUPS)
        return;
    char start[GG_GL_NAME_SIZE + 1] = "";
    if (text)
        memcpy(start, text, strnlen(text, GG_MIN((size_t)(unsigned)length, GG_GL_NAME_SIZE)));
    start[gg_utf8_fitting_length(start, GG_GL_NAME_SIZE)] = '\0';
    memcpy(groups->names[groups->depth - 1], start, GG_GL_NAME_SIZE);
}

void gg_gl_groups_pop(struct gg_gl_groups *groups)
{
    groups->depth -= groups->depth > 0;
    groups->unchanged = GG_MIN(groups->unchanged, groups->depth);
}
