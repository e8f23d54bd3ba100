#include "hud/gl/mesa-size.h"

#include "hud/gl/loader.h"

#include <stdatomic.h>
#include <stdlib.h>

struct cookie {
    unsigned sequence;
};

struct reply {
    uint32_t header, word_count, rest[6];
    uint32_t words[]; /* names and values in turn */
};

static struct {
    void *(*_Atomic connection_of)(void *display);
    struct cookie (*_Atomic ask)(void *connection, uint32_t drawable);
    struct reply *(*_Atomic answer)(void *connection, struct cookie cookie, void **error);
    void (*_Atomic discard)(void *connection, unsigned sequence); /* set last */
} xcb;

static void *find(const char *name)
{
    return (void *)gg_loader_find_in("libGLX_mesa.so.0", name);
}

static bool load(void)
{
    if (xcb.discard)
        return true;
    xcb.connection_of = find("XGetXCBConnection");
    xcb.ask = xcb.connection_of ? find("xcb_glx_get_drawable_attributes") : NULL;
    xcb.answer = xcb.ask ? find("xcb_glx_get_drawable_attributes_reply") : NULL;
    xcb.discard = xcb.answer ? find("xcb_discard_reply") : NULL;
    return xcb.discard;
}

static void read_answer(void *connection, struct gg_gl_window *window)
{
    void *error = NULL;
    struct reply *reply = xcb.answer(connection, (struct cookie){window->question}, &error);
    for (size_t i = 0; reply && i + 1 < reply->word_count; i += 2) {
        if (reply->words[i] == GLX_WIDTH)
            window->width = reply->words[i + 1];
        if (reply->words[i] == GLX_HEIGHT)
            window->height = reply->words[i + 1];
    }
    free(reply);
    free(error);
}

bool gg_mesa_measure(void *display, struct gg_gl_window *window)
{
    if (!load())
        return false;
    void *connection = xcb.connection_of(display);
    const bool asked = window->connection == connection;
    if (asked && window->changed)
        xcb.discard(connection, window->question);
    if (!asked || window->changed)
        window->question = xcb.ask(connection, (uint32_t)window->handle).sequence;
    read_answer(connection, window);
    window->question = xcb.ask(connection, (uint32_t)window->handle).sequence;
    window->connection = connection;
    return true;
}
