#include "hud/gl/overrides/sources.h"

#include "common/base/macros.h"
#include "hud/gl/overrides/glsl.h"
#include "hud/gl/overrides/table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A 32-bit game has little address space to spare. */
#define TEXT_LIMIT ((size_t)(sizeof(void *) == 4 ? 32 : 256) << 20)

/* Contexts that do not share objects use the same names, so a name has a version for each context
 * that linked it, the latest first. */
struct version {
    struct version *older;
    const void *context;
    struct gg_gl_sources *sources;
};

struct name {
    struct gg_gl_entry entry;
    struct version *versions;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gg_gl_table names;
static size_t kept_bytes;

static void reset_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    memset(&names, 0, sizeof names);
    kept_bytes = 0;
}

static void register_fork_handler(void)
{
    pthread_atfork(NULL, NULL, reset_after_fork);
}

static void take_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
    pthread_mutex_lock(&lock);
}

static struct gg_gl_sources *create(size_t text_size)
{
    struct gg_gl_sources *sources = malloc(sizeof *sources + text_size);
    if (sources)
        *sources = (struct gg_gl_sources){.size = sizeof *sources, .has_texts = true};
    return sources;
}

static char *end_of(struct gg_gl_sources *sources)
{
    return sources->texts + (sources->size - sizeof *sources);
}

/* Adds the shader whose text has been put at the end. */
static void add_shader(struct gg_gl_sources *sources, GLenum type)
{
    const char *text = end_of(sources);
    const struct gg_glsl_facts facts = gg_glsl_scan(text);
    sources->traits |= facts.traits;
    sources->version = GG_MAX(sources->version, facts.version);
    sources->has_fragment_stage |= type == GL_FRAGMENT_SHADER;
    sources->has_geometry_stage |= type == GL_GEOMETRY_SHADER;
    if (type == GL_FRAGMENT_SHADER || type == GL_COMPUTE_SHADER)
        return;
    sources->types[sources->count++] = type;
    sources->size += strlen(text) + 1;
}

struct gg_gl_sources *gg_gl_sources_read(const struct gg_gl *gl, GLuint program)
{
    GLuint shaders[GG_GL_MAX_SHADERS + 1];
    GLint count = 0, sizes[GG_GL_MAX_SHADERS] = {0};
    if (gl->has[GG_GL_SHADERS] && gl->IsProgram(program))
        gl->GetAttachedShaders(program, GG_COUNT(shaders), &count, shaders);
    if (count <= 0 || count > GG_GL_MAX_SHADERS)
        return NULL;
    size_t total = 0;
    for (GLint i = 0; i < count; i++) {
        gl->GetShaderiv(shaders[i], GL_SHADER_SOURCE_LENGTH, &sizes[i]);
        if (sizes[i] <= 0)
            return NULL;
        total += (size_t)sizes[i];
    }
    struct gg_gl_sources *sources = create(total);
    for (GLint i = 0; sources && i < count; i++) {
        GLint type = 0;
        gl->GetShaderiv(shaders[i], GL_SHADER_TYPE, &type);
        *end_of(sources) = '\0';
        gl->GetShaderSource(shaders[i], sizes[i], NULL, end_of(sources));
        add_shader(sources, (GLenum)type);
    }
    return sources;
}

struct gg_gl_sources *gg_gl_sources_join(GLenum type, int count, const char *const *strings)
{
    size_t total = 1;
    for (int i = 0; i < count; i++) {
        if (!strings || !strings[i])
            return NULL;
        total += strlen(strings[i]);
    }
    struct gg_gl_sources *sources = create(total);
    if (!sources)
        return NULL;
    char *end = end_of(sources);
    *end = '\0';
    for (int i = 0; i < count; i++)
        end = stpcpy(end, strings[i]);
    add_shader(sources, type);
    return sources;
}

/* The link to the context's own version, or else to the NULL that ends the list. */
static struct version **find_own(struct name *name, const void *context)
{
    struct version **link = &name->versions;
    while (*link && (*link)->context != context)
        link = &(*link)->older;
    return link;
}

static void remove_version(struct version **link)
{
    struct version *version = *link;
    *link = version->older;
    kept_bytes -= version->sources->size;
    free(version->sources);
    free(version);
}

/* False if memory ran out. */
static bool add_version(struct name *name, const void *context, struct gg_gl_sources *sources)
{
    struct version *version = malloc(sizeof *version);
    if (!version)
        return false;
    if (kept_bytes + sources->size > TEXT_LIMIT) {
        sources->size = sizeof *sources;
        sources->has_texts = false;
    }
    struct gg_gl_sources *trimmed = realloc(sources, sources->size);
    *version = (struct version){name->versions, context, trimmed ? trimmed : sources};
    name->versions = version;
    kept_bytes += version->sources->size;
    return true;
}

void gg_gl_sources_keep(const void *context, GLuint program, struct gg_gl_sources *sources)
{
    take_lock();
    struct name *name = sources ? gg_gl_table_get(&names, program, sizeof *name)
                                : gg_gl_table_find(&names, program);
    struct version **own = name ? find_own(name, context) : NULL;
    /* One context may delete what another has linked. */
    if (name && (*own || (!sources && name->versions)))
        remove_version(*own ? own : &name->versions);
    if (sources && !(name && add_version(name, context, sources)))
        free(sources);
    pthread_mutex_unlock(&lock);
}

struct gg_gl_sources *gg_gl_sources_find(const void *context, GLuint program)
{
    take_lock();
    struct name *name = gg_gl_table_find(&names, program);
    const struct version *version = name ? *find_own(name, context) : NULL;
    if (name && !version)
        version = name->versions;
    struct gg_gl_sources *copy = version ? malloc(version->sources->size) : NULL;
    if (copy)
        memcpy(copy, version->sources, version->sources->size);
    pthread_mutex_unlock(&lock);
    return copy;
}

static bool drop_name(void *record, void *data)
{
    (void)data;
    for (struct name *name = record; name->versions;)
        remove_version(&name->versions);
    return true;
}

void gg_gl_sources_drop_all(void)
{
    take_lock();
    gg_gl_table_sweep(&names, drop_name, NULL);
    pthread_mutex_unlock(&lock);
}
