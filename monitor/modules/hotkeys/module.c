/* Key combinations that run the actions of `ctl`. */
#include "common/base/error.h"
#include "common/tool/message.h"
#include "monitor/modules/hotkeys/keyboard.h"
#include "monitor/modules/modules.h"
#include "monitor/system/processes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xkbcommon/xkbcommon.h>

#define MAX_KEYS 4
#define NO_ACTION "none"

/* A profile's bindings come after these. If two bind the same keys, the later one wins. */
static const char *const default_bindings[] = {
    "Shift_R+F12 hud toggle", "Shift_R+F11 set next", "Shift_R+F10 log toggle",
    "Shift_R+F9 reset",       "Shift_R+F8 trace",     "Shift_R+F7 override next",
};

struct key {
    uint32_t left, right; /* keysyms; `right` is 0 unless the left and the right key both match */
};

struct key_binding {
    struct key keys[MAX_KEYS];
    size_t key_count;
    char action[GG_ITEM_SIZE];
    const char *argument;
};

struct hotkeys {
    struct gg_keyboard *keyboard;
    bool enabled;
    bool open_attempted;
};

static int parse_key(const char *name, struct key *key)
{
    static const struct {
        const char *name;
        struct key key;
    } pairs[] = {
        {"Shift", {XKB_KEY_Shift_L, XKB_KEY_Shift_R}},
        {"Ctrl", {XKB_KEY_Control_L, XKB_KEY_Control_R}},
        {"Control", {XKB_KEY_Control_L, XKB_KEY_Control_R}},
        {"Alt", {XKB_KEY_Alt_L, XKB_KEY_Alt_R}},
        {"Super", {XKB_KEY_Super_L, XKB_KEY_Super_R}},
    };
    *key = (struct key){xkb_keysym_from_name(name, XKB_KEYSYM_CASE_INSENSITIVE), 0};
    for (size_t i = 0; i < GG_COUNT(pairs); i++) {
        if (strcasecmp(name, pairs[i].name) == 0)
            *key = pairs[i].key;
    }
    return key->left ? 0
                     : gg_fail(EINVAL, "'%.60s' is not a key's name, such as Ctrl or F12", name);
}

/* Copies `*text` up to the first character in `delimiters`, then advances `*text` past the word and
 * any blanks. */
static void take_word(const char **text, const char *delimiters, char word[GG_ITEM_SIZE])
{
    size_t length = strcspn(*text, delimiters);
    snprintf(word, GG_ITEM_SIZE, "%.*s", (int)length, *text);
    *text += length;
    *text += strspn(*text, " \t");
}

/* Parses a binding such as "Ctrl+F12 hud toggle". */
static int parse_binding(const char *text, struct key_binding *binding)
{
    for (binding->key_count = 0;; text += 1 + strspn(text + 1, " \t")) {
        char name[GG_ITEM_SIZE];
        take_word(&text, "+ \t", name);
        if (binding->key_count == MAX_KEYS)
            return gg_fail(EINVAL, "a combination has at most %d keys", MAX_KEYS);
        if (parse_key(name, &binding->keys[binding->key_count++]) < 0)
            return -1;
        if (*text != '+')
            break;
    }
    take_word(&text, " \t", binding->action);
    binding->argument = text;
    if (!*binding->action)
        return gg_fail(EINVAL, "an action must follow the keys, as in: Ctrl+F12 hud toggle");
    return strcmp(binding->action, NO_ACTION) == 0 || gg_find_action(&gg_modules, binding->action)
               ? 0
               : -1;
}

static int check_binding(const char *value, struct gpugauge_catalog *catalog)
{
    (void)catalog;
    struct key_binding binding;
    return parse_binding(value, &binding);
}

static const struct gg_option options[] = {
    {"keys.enabled", "no-hotkeys", NULL, "do not watch the keyboard", gg_check_switch,
     .switch_value = "no"},
    {"keys.bind", .check = check_binding, .repeats = true},
};

/* True if the binding's last key is the current press and its other keys are down. */
static bool binding_pressed(const struct gg_keyboard *keyboard, const struct key_binding *binding)
{
    const struct key *last = &binding->keys[binding->key_count - 1];
    for (const struct key *key = binding->keys; key < last; key++) {
        if (!gg_keyboard_is_down(keyboard, key->left) && !gg_keyboard_is_down(keyboard, key->right))
            return false;
    }
    return gg_keyboard_pressed(keyboard, last->left) || gg_keyboard_pressed(keyboard, last->right);
}

static const char *binding_at(const struct gg_game *game, size_t index)
{
    if (index < GG_COUNT(default_bindings))
        return default_bindings[index];
    return gg_settings_text_at(&game->settings, "keys.bind", index - GG_COUNT(default_bindings));
}

static void run_binding(struct gg_game *game, const struct gg_keyboard *keyboard)
{
    struct key_binding best = {.action = NO_ACTION}, binding;
    const char *text;
    for (size_t i = 0; (text = binding_at(game, i)); i++) {
        if (parse_binding(text, &binding) == 0 && binding.key_count >= best.key_count &&
            binding_pressed(keyboard, &binding))
            best = binding;
    }
    if (strcmp(best.action, NO_ACTION) != 0 &&
        gg_game_run_action(game, best.action, best.argument) < 0) {
        gg_game_notify(game, "%s", gpugauge_last_error());
        gg_message("%s: %s", game->program, game->notice);
    }
}

/* Prefers the game's DISPLAY if it is local, since under gamescope it differs from ours. */
static struct gg_keyboard *open_keyboard(const struct gg_game *game)
{
    char game_display[64];
    bool local = gg_process_variable(game->pid, "DISPLAY", game_display, sizeof game_display) &&
                 *game_display == ':';
    const char *display = local ? game_display : getenv("DISPLAY");
    if (!display || !*display)
        return NULL;
    struct gg_keyboard *keyboard = gg_keyboard_open(display);
    if (!keyboard)
        gg_message("%s has no hotkeys: %s; gpugauge ctl does the same", game->program,
                   gpugauge_last_error());
    return keyboard;
}

static void detach(struct gg_game *game, void *state)
{
    (void)game;
    struct hotkeys *hotkeys = state;
    gg_keyboard_close(hotkeys->keyboard);
    *hotkeys = (struct hotkeys){0};
}

static void configure(struct gg_game *game, void *state)
{
    struct hotkeys *hotkeys = state;
    hotkeys->enabled = gg_settings_switch(&game->settings, "keys.enabled", true);
    if (!hotkeys->enabled)
        detach(game, state);
}

static void tick(struct gg_game *game, void *state, uint64_t now_ns)
{
    (void)now_ns;
    struct hotkeys *hotkeys = state;
    if (hotkeys->enabled && !hotkeys->open_attempted && game->presenter &&
        game->presenter->has_device) {
        hotkeys->open_attempted = true;
        hotkeys->keyboard = open_keyboard(game);
    }
    while (hotkeys->keyboard && gg_keyboard_next_press(hotkeys->keyboard))
        run_binding(game, hotkeys->keyboard);
}

static void list(struct gg_game *game, void *state, json_t *entry)
{
    (void)game;
    json_object_set_new(entry, "hotkeys", json_boolean(((struct hotkeys *)state)->keyboard));
}

const struct gg_module gg_hotkeys_module = {
    .options = options,
    .option_count = GG_COUNT(options),
    .state_size = sizeof(struct hotkeys),
    .configure = configure,
    .tick = tick,
    .list = list,
    .detach = detach,
};
