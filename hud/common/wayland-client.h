/* The part of libwayland-client's ABI that we use, from the copy that the game has loaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wl_display;
struct wl_event_queue;
struct wl_proxy;

/* struct wl_message */
struct gg_wl_message {
    const char *name;
    const char *signature;
    const struct gg_wl_interface *const *types; /* one for each argument */
};

/* struct wl_interface */
struct gg_wl_interface {
    const char *name;
    int version;
    int request_count;
    const struct gg_wl_message *requests;
    int event_count;
    const struct gg_wl_message *events;
};

/* union wl_argument */
union gg_wl_argument {
    uint32_t number;
    const char *text;
    void *object;
};

typedef int gg_wl_dispatcher(void *context, struct wl_proxy *proxy, uint32_t event,
                             const struct gg_wl_message *message, union gg_wl_argument *arguments);

struct gg_wayland_client {
    const struct gg_wl_interface *registry_interface;
    struct wl_event_queue *(*create_queue)(struct wl_display *display);
    void (*destroy_queue)(struct wl_event_queue *queue);
    int (*dispatch_pending)(struct wl_display *display, struct wl_event_queue *queue);
    struct wl_proxy *(*create_wrapper)(void *proxy);
    void (*destroy_wrapper)(struct wl_proxy *wrapper);
    void (*set_queue)(struct wl_proxy *proxy, struct wl_event_queue *queue);
    /* Sends a request. One that makes an object gives its `interface`, and gets its proxy. */
    struct wl_proxy *(*request)(struct wl_proxy *proxy, uint32_t opcode,
                                union gg_wl_argument *arguments,
                                const struct gg_wl_interface *interface, uint32_t version);
    int (*add_dispatcher)(struct wl_proxy *proxy, gg_wl_dispatcher *dispatcher, void *context,
                          void *user_data);
    void (*destroy_proxy)(struct wl_proxy *proxy);
};

/* False if the library is not loaded, or is older than 1.11. Otherwise it now stays loaded. */
bool gg_wayland_client_find(struct gg_wayland_client *client);
