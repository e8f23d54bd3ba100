#include "monitor/modules/hud/encoding.h"

#include "monitor/system/processes.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>
#include <xcb/xcbext.h>

enum {
    VALUE_SIZE = 128,
    MAX_ANCESTORS = 64,
};

/* gamescope sets its properties on its first X server, which it passes as DISPLAY to the program
 * that it starts. Steam then moves games to another server, so take DISPLAY from the game's oldest
 * ancestor in the same gamescope session. */
static bool find_first_display(pid_t pid, char display[VALUE_SIZE])
{
    char session[VALUE_SIZE], value[VALUE_SIZE];
    if (!gg_process_variable(pid, GG_GAMESCOPE_VARIABLE, session, sizeof session))
        return false;
    bool found = false;
    for (int i = 0; i < MAX_ANCESTORS; i++, pid = gg_process_parent(pid)) {
        if (!gg_process_variable(pid, GG_GAMESCOPE_VARIABLE, value, sizeof value) ||
            strcmp(value, session) != 0)
            break;
        found |= gg_process_variable(pid, "DISPLAY", display, VALUE_SIZE);
    }
    return found;
}

static xcb_atom_t find_atom(xcb_connection_t *connection, const char *name)
{
    xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        connection, xcb_intern_atom(connection, true, (uint16_t)strlen(name), name), NULL);
    const xcb_atom_t atom = reply ? reply->atom : XCB_ATOM_NONE;
    free(reply);
    return atom;
}

static xcb_get_property_cookie_t request_property(const struct gg_hud_encoding *encoding,
                                                  xcb_atom_t property)
{
    const xcb_get_property_cookie_t cookie = xcb_get_property(
        encoding->gamescope, false, encoding->root, property, XCB_ATOM_CARDINAL, 0, 1);
    xcb_flush(encoding->gamescope);
    return cookie;
}

/* Frees the reply and returns its value, or -1 if the property is not set. */
static int64_t take_number(xcb_get_property_reply_t *reply)
{
    const bool set = reply && xcb_get_property_value_length(reply) == sizeof(uint32_t);
    const int64_t number = set ? (int64_t) * (const uint32_t *)xcb_get_property_value(reply) : -1;
    free(reply);
    return number;
}

static bool connect_to_gamescope(struct gg_hud_encoding *encoding, const char *display)
{
    xcb_connection_t *connection = encoding->gamescope = xcb_connect(display, NULL);
    if (xcb_connection_has_error(connection))
        return false;
    encoding->root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
    encoding->property = find_atom(connection, "GAMESCOPE_COLOR_APP_WANTS_HDR_FEEDBACK");
    const xcb_atom_t server = find_atom(connection, "GAMESCOPE_XWAYLAND_SERVER_ID");
    if (!encoding->property || !server ||
        take_number(xcb_get_property_reply(connection, request_property(encoding, server), NULL)) !=
            0)
        return false;
    encoding->request = request_property(encoding, encoding->property).sequence;
    return true;
}

static void poll_gamescope(struct gg_hud_encoding *encoding)
{
    void *reply = NULL;
    if (!xcb_poll_for_reply(encoding->gamescope, encoding->request, &reply, NULL))
        return;
    if (!reply) {
        gg_hud_encoding_finish(encoding);
        return;
    }
    /* The property stays unset until a game turns HDR on, so unset means SDR. */
    encoding->reported = take_number(reply) > 0 ? GG_HINT_NONE : GG_HINT_GAMESCOPE_SDR;
    encoding->request = request_property(encoding, encoding->property).sequence;
}

void gg_hud_encoding_update(struct gg_hud_encoding *encoding, int32_t pid, struct gg_panel *panel)
{
    char display[VALUE_SIZE];
    if (!encoding->searched && find_first_display(pid, display) &&
        !connect_to_gamescope(encoding, display))
        gg_hud_encoding_finish(encoding);
    encoding->searched = true;
    if (encoding->gamescope)
        poll_gamescope(encoding);
    panel->encoding_hint = encoding->forced ? encoding->forced : encoding->reported;
}

void gg_hud_encoding_finish(struct gg_hud_encoding *encoding)
{
    if (encoding->gamescope)
        xcb_disconnect(encoding->gamescope);
    encoding->gamescope = NULL;
    encoding->reported = GG_HINT_NONE;
}
