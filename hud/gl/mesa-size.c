#include "hud/gl/mesa-size.h"

#include "hud/gl/loader.h"

#include <stdatomic.h>
#include <stdlib.h>

struct xcb_cookie {
    unsigned sequence;
};

struct xcb_reply {
    uint32_t header, word_count, padding[6];
    uint32_t words[]; /* pairs of attribute and value */
};

static struct {
    void *(*_Atomic connection_of)(void *display);
    struct xcb_cookie (*_Atomic request)(void *connection, uint32_t drawable);
    struct xcb_reply *(*_Atomic get_reply)(void *connection, struct xcb_cookie cookie,
                                           void **error);
    void (*_Atomic discard)(void *connection, unsigned sequence); /* set last, as a "loaded" flag */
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
    xcb.request = xcb.connection_of ? find("xcb_glx_get_drawable_attributes") : NULL;
    xcb.get_reply = xcb.request ? find("xcb_glx_get_drawable_attributes_reply") : NULL;
    xcb.discard = xcb.get_reply ? find("xcb_discard_reply") : NULL;
    return xcb.discard;
}

static void read_reply(void *connection, struct gg_gl_window *window)
{
    void *error = NULL;
    struct xcb_reply *reply =
        xcb.get_reply(connection, (struct xcb_cookie){window->request_sequence}, &error);
    for (size_t i = 0; reply && i + 1 < reply->word_count; i += 2) {
        if (reply->words[i] == GLX_WIDTH)
            window->width = reply->words[i + 1];
        if (reply->words[i] == GLX_HEIGHT)
            window->height = reply->words[i + 1];
    }
    free(reply);
    free(error);
}

bool gg_mesa_query_size(void *display, struct gg_gl_window *window)
{
    if (!load())
        return false;
    void *connection = xcb.connection_of(display);
    const bool pending = window->connection == connection;
    if (pending && window->changed)
        xcb.discard(connection, window->request_sequence);
    if (!pending || window->changed)
        window->request_sequence = xcb.request(connection, (uint32_t)window->handle).sequence;
    read_reply(connection, window);
    window->request_sequence = xcb.request(connection, (uint32_t)window->handle).sequence;
    window->connection = connection;
    return true;
}
