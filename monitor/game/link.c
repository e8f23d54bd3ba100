#include "monitor/game/link.h"

#include "common/base/error.h"
#include "common/tool/terminal.h"
#include "monitor/system/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_HOLE_EVENTS 1024u

/* Indexed by enum gg_api. */
static const char *const api_names[] = {
    [GG_API_VULKAN] = "Vulkan",
    [GG_API_OPENGL] = "OpenGL",
    [GG_API_MARKERS] = "markers",
};

const char *gg_link_api_name(const struct gg_link *link)
{
    uint32_t api = link->hello.api;
    return api < GG_COUNT(api_names) && api_names[api] ? api_names[api] : "unknown";
}

/* Keeps the base name, since it goes into file names. Under Wine it arrives as a Windows path. */
static void sanitize_program(char *program, size_t size)
{
    gg_sanitize_text(program, size);
    const char *name = program;
    for (const char *c = program; *c; c++) {
        if (*c == '/' || *c == '\\')
            name = c + 1;
    }
    memmove(program, name, strlen(name) + 1);
    if (!*program)
        snprintf(program, size, "unnamed");
}

/* Memory that could shrink, or that comes in huge pages, could fault when we touch it. */
static bool is_safe_to_map(int memfd, struct stat *file)
{
    int seals = fcntl(memfd, F_GET_SEALS);
    struct statfs filesystem;
    return seals >= 0 && seals & F_SEAL_SHRINK && fstat(memfd, file) == 0 &&
           file->st_size >= (off_t)sizeof(struct gg_shared) && fstatfs(memfd, &filesystem) == 0 &&
           filesystem.f_type == TMPFS_MAGIC;
}

struct gg_link *gg_link_create(int socket, const struct gg_hello *hello, int memfd)
{
    if (hello->version != GG_PROTOCOL_VERSION) {
        gg_fail(EPROTO, "its hooks speak version %u and we speak %u; use those of this gpugauge",
                hello->version, GG_PROTOCOL_VERSION);
        return NULL;
    }
    struct stat file;
    if (!is_safe_to_map(memfd, &file)) {
        gg_fail(EPROTO, "its shared memory is missing, too small or not sealed");
        return NULL;
    }
    void *shared =
        mmap(NULL, sizeof(struct gg_shared), PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0);
    if (shared == MAP_FAILED) {
        gg_fail(errno, "cannot map its shared memory: %s", strerror(errno));
        return NULL;
    }
    struct gg_link *link = malloc(sizeof *link);
    if (!link) {
        munmap(shared, sizeof(struct gg_shared));
        gg_fail_memory();
        return NULL;
    }
    *link = (struct gg_link){
        .socket = socket, .memory_inode = file.st_ino, .hello = *hello, .shared = shared};
    sanitize_program(link->hello.program, sizeof link->hello.program);
    gg_sanitize_text(link->hello.engine, sizeof link->hello.engine);
    return link;
}

void gg_link_destroy(struct gg_link *link)
{
    atomic_store(&link->shared->control.state, GG_LINK_CLOSED);
    munmap(link->shared, sizeof *link->shared);
    if (link->socket >= 0)
        close(link->socket);
    gg_assembler_destroy(link->assembler);
    free(link);
}

void gg_link_answer(struct gg_link *link, enum gg_link_state state, uint32_t features)
{
    link->answered = true;
    link->first_features = features;
    atomic_store(&link->shared->control.features, features);
    atomic_store(&link->shared->control.state, state);
    uint8_t answer = (uint8_t)state;
    gg_socket_send(link->socket, &answer, sizeof answer, -1);
}

static const struct gg_event *written_event(const struct gg_link *link, uint32_t index)
{
    const struct gg_event *event = &link->shared->events[index % GG_EVENT_CAPACITY];
    return atomic_load_explicit(&event->sequence, memory_order_acquire) == index + 1 ? event : NULL;
}

bool gg_link_take_event(struct gg_link *link, struct gg_event *event)
{
    const struct gg_event *written = written_event(link, link->events_read);
    if (!written)
        return false;
    memcpy(event, written, sizeof *event);
    atomic_store_explicit(&link->shared->control.events_read, ++link->events_read,
                          memory_order_release);
    return true;
}

bool gg_link_skip_hole(struct gg_link *link)
{
    for (uint32_t length = 0; length < MAX_HOLE_EVENTS; length++) {
        if (written_event(link, link->events_read + length)) {
            link->events_read += length;
            return true;
        }
    }
    return false;
}

bool gg_link_refresh_device(struct gg_link *link)
{
    const struct gg_status *status = &link->shared->status;
    uint32_t sequence = atomic_load_explicit(&status->device_sequence, memory_order_acquire);
    if (sequence == link->device_sequence || sequence % 2)
        return false;
    struct gg_device device;
    memcpy(&device, &status->device, sizeof device);
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load_explicit(&status->device_sequence, memory_order_relaxed) != sequence)
        return false;
    gg_sanitize_text(device.pci_address, sizeof device.pci_address);
    gg_sanitize_text(device.drm_node, sizeof device.drm_node);
    gg_sanitize_text(device.name, sizeof device.name);
    gg_sanitize_text(device.driver, sizeof device.driver);
    bool changed = !link->has_device || memcmp(&device, &link->device, sizeof device) != 0;
    link->device_sequence = sequence;
    link->device = device;
    link->has_device = true;
    return changed;
}
