#include "monitor/modules/hotkeys/keyboard.h"

#include "common/base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <xcb/xcb.h>
#include <xcb/xinput.h>

#define KEYCODES 256
/* Keysyms kept for each key: unshifted and shifted, in the first two layouts. */
#define LEVELS 4

struct gg_keyboard {
    xcb_connection_t *connection;
    uint8_t xinput_opcode;
    uint8_t pressed;
    bool down[KEYCODES];
    uint32_t keysyms[KEYCODES][LEVELS];
};

static void read_keysyms(struct gg_keyboard *keyboard)
{
    xcb_connection_t *connection = keyboard->connection;
    const xcb_setup_t *setup = xcb_get_setup(connection);
    uint8_t count = (uint8_t)(setup->max_keycode - setup->min_keycode + 1);
    xcb_get_keyboard_mapping_reply_t *map = xcb_get_keyboard_mapping_reply(
        connection, xcb_get_keyboard_mapping(connection, setup->min_keycode, count), NULL);
    if (!map)
        return;
    const xcb_keysym_t *keysyms = xcb_get_keyboard_mapping_keysyms(map);
    int width = map->keysyms_per_keycode;
    for (int i = 0; i < xcb_get_keyboard_mapping_keysyms_length(map) && i < count * width; i++) {
        if (i % width < LEVELS)
            keyboard->keysyms[setup->min_keycode + i / width][i % width] = keysyms[i];
    }
    free(map);
}

/* From XInput 2.1 on, raw events come even while the game grabs the keyboard. */
static bool select_raw_keys(struct gg_keyboard *keyboard)
{
    xcb_connection_t *connection = keyboard->connection;
    const xcb_query_extension_reply_t *xinput = xcb_get_extension_data(connection, &xcb_input_id);
    if (!xinput || !xinput->present)
        return false;
    keyboard->xinput_opcode = xinput->major_opcode;
    free(xcb_input_xi_query_version_reply(connection, xcb_input_xi_query_version(connection, 2, 2),
                                          NULL));
    struct {
        xcb_input_event_mask_t header;
        uint32_t bits;
    } mask = {{XCB_INPUT_DEVICE_ALL_MASTER, 1},
              XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE};
    xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
    xcb_generic_error_t *error = xcb_request_check(
        connection, xcb_input_xi_select_events_checked(connection, root, 1, &mask.header));
    bool selected = !error;
    free(error);
    return selected;
}

struct gg_keyboard *gg_keyboard_open(const char *display)
{
    struct gg_keyboard *keyboard = calloc(1, sizeof *keyboard);
    if (!keyboard) {
        gg_fail_memory();
        return NULL;
    }
    keyboard->connection = xcb_connect(display, NULL);
    bool connected = !xcb_connection_has_error(keyboard->connection);
    if (!connected || !select_raw_keys(keyboard)) {
        gg_keyboard_close(keyboard);
        gg_fail(ENODEV, "the X display %s %s", display,
                connected ? "lacks XInput 2" : "cannot be opened");
        return NULL;
    }
    read_keysyms(keyboard);
    return keyboard;
}

void gg_keyboard_close(struct gg_keyboard *keyboard)
{
    if (keyboard)
        xcb_disconnect(keyboard->connection);
    free(keyboard);
}

/* Updates the key state. True for a key press that is not an auto-repeat. */
static bool take_event(struct gg_keyboard *keyboard, const xcb_generic_event_t *event)
{
    if (event->response_type == XCB_MAPPING_NOTIFY)
        read_keysyms(keyboard);
    const xcb_input_raw_key_press_event_t *key = (const xcb_input_raw_key_press_event_t *)event;
    if (event->response_type != XCB_GE_GENERIC || key->extension != keyboard->xinput_opcode ||
        key->detail >= KEYCODES)
        return false;
    bool press = key->event_type == XCB_INPUT_RAW_KEY_PRESS;
    keyboard->down[key->detail] = press;
    keyboard->pressed = (uint8_t)key->detail;
    return press && !(key->flags & XCB_INPUT_KEY_EVENT_FLAGS_KEY_REPEAT);
}

bool gg_keyboard_next_press(struct gg_keyboard *keyboard)
{
    bool press = false;
    for (xcb_generic_event_t *event;
         !press && (event = xcb_poll_for_event(keyboard->connection));) {
        press = take_event(keyboard, event);
        free(event);
    }
    return press;
}

static bool keycode_has_keysym(const struct gg_keyboard *keyboard, size_t keycode, uint32_t keysym)
{
    for (size_t level = 0; level < LEVELS; level++) {
        if (keysym && keyboard->keysyms[keycode][level] == keysym)
            return true;
    }
    return false;
}

bool gg_keyboard_pressed(const struct gg_keyboard *keyboard, uint32_t keysym)
{
    return keycode_has_keysym(keyboard, keyboard->pressed, keysym);
}

bool gg_keyboard_is_down(const struct gg_keyboard *keyboard, uint32_t keysym)
{
    for (size_t keycode = 0; keycode < KEYCODES; keycode++) {
        if (keyboard->down[keycode] && keycode_has_keysym(keyboard, keycode, keysym))
            return true;
    }
    return false;
}
