#include "hud/gl/overrides/glsl.h"

#include "common/base/macros.h"

#include <string.h>

static const struct {
    char prefix[28];
    enum gg_glsl_trait trait;
} telltales[] = {
    {"imageStore", GG_GLSL_WRITES_MEMORY},
    {"imageAtomic", GG_GLSL_WRITES_MEMORY},
    {"atomic", GG_GLSL_WRITES_MEMORY},
    {"subroutine", GG_GLSL_SUBROUTINES},
    {"blend_support_", GG_GLSL_ADVANCED_BLENDING},
    {"GL_ARB_bindless_texture", GG_GLSL_BINDLESS},
    {"GL_NV_bindless_texture", GG_GLSL_BINDLESS},
};

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool is_word(const char *word, size_t length, const char *wanted)
{
    return length == strlen(wanted) && memcmp(word, wanted, length) == 0;
}

/* `at` itself if no comment starts there. */
static const char *skip_comment(const char *at)
{
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    if (at[1] == '/')
        return strchrnul(at, '\n');
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : strchr(at, '\0');
}

/* Not strtoul(), which may need a newer glibc than the game has. */
static uint32_t read_number(const char *at)
{
    uint32_t number = 0;
    for (at += strspn(at, " \t"); *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint32_t)(*at - '0');
    return number;
}

static uint32_t traits_of_word(const char *word)
{
    for (size_t i = 0; i < GG_COUNT(telltales); i++) {
        const char *prefix = telltales[i].prefix;
        if (*word == *prefix && strncmp(word, prefix, strlen(prefix)) == 0)
            return telltales[i].trait;
    }
    return 0;
}

/* A storage block counts as written unless `readonly` comes before `buffer` in its declaration,
 * with no directive between them. */
struct gg_glsl_facts gg_glsl_scan(const char *text)
{
    struct gg_glsl_facts facts = {0};
    bool read_only = false, in_directive = false;
    for (const char *at = skip_comment(text); *at; at = skip_comment(at)) {
        if (skip_comment(at) != at)
            continue;
        const char *word = at;
        while (is_in_word(*at))
            at++;
        const size_t length = (size_t)(at - word);
        if (!length) {
            const char mark = *at++;
            read_only &= !strchr(";{}#", mark) && !(mark == '\n' && in_directive);
            in_directive = mark == '#' || (in_directive && mark != '\n');
        } else if (is_word(word, length, "readonly")) {
            read_only = true;
        } else if (is_word(word, length, "buffer")) {
            facts.traits |= read_only ? 0 : GG_GLSL_WRITES_MEMORY;
        } else if (in_directive && !facts.version && is_word(word, length, "version")) {
            facts.version = read_number(at);
        } else {
            facts.traits |= traits_of_word(word);
        }
    }
    return facts;
}
