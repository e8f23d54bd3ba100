#include "hud/common/wayland-client.h"

#include <dlfcn.h>
#include <stddef.h>

static void *find(void *library, const char *name, bool *complete)
{
    void *found = *complete ? dlsym(library, name) : NULL;
    *complete = found;
    return found;
}

bool gg_wayland_client_find(struct gg_wayland_client *client)
{
    void *library = dlopen("libwayland-client.so.0", RTLD_LAZY | RTLD_NOLOAD);
    bool complete = library;
    client->registry_interface = find(library, "wl_registry_interface", &complete);
    client->create_queue = find(library, "wl_display_create_queue", &complete);
    client->destroy_queue = find(library, "wl_event_queue_destroy", &complete);
    client->dispatch_pending = find(library, "wl_display_dispatch_queue_pending", &complete);
    client->create_wrapper = find(library, "wl_proxy_create_wrapper", &complete);
    client->destroy_wrapper = find(library, "wl_proxy_wrapper_destroy", &complete);
    client->set_queue = find(library, "wl_proxy_set_queue", &complete);
    client->request = find(library, "wl_proxy_marshal_array_constructor_versioned", &complete);
    client->add_dispatcher = find(library, "wl_proxy_add_dispatcher", &complete);
    client->destroy_proxy = find(library, "wl_proxy_destroy", &complete);
    if (!complete)
        dlerror();
    return complete;
}
