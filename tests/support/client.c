#include "tests/support/client.h"

#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define TIMEOUT_MS 60000

static void require(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static int connect_to(const char *name)
{
    require(name && strlen(name) < 107, "the monitor's socket has no usable name");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, name, strlen(name) + 1);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    for (int waited = 0; connect(peer, (struct sockaddr *)&address, size) < 0; waited += 5) {
        require(waited < TIMEOUT_MS, "connect");
        usleep(5000);
    }
    return peer;
}

static void say_hello(int peer, const struct client_setup *setup, int memory)
{
    struct gg_hello hello = {GG_PROTOCOL_MAGIC,
                             setup->version ? setup->version : GG_PROTOCOL_VERSION,
                             setup->api ? setup->api : GG_API_VULKAN,
                             64,
                             "",
                             ""};
    snprintf(hello.program, sizeof hello.program, "%s", setup->program ? setup->program : "game");
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&hello, sizeof hello},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr rights = {CMSG_LEN(sizeof memory), SOL_SOCKET, SCM_RIGHTS};
    memcpy(control, &rights, sizeof rights);
    memcpy(control + CMSG_LEN(0), &memory, sizeof memory);
    /* Sending fails if the monitor has already refused the link, which its answer shows. */
    sendmsg(peer, &message, MSG_NOSIGNAL);
}

struct client *client_connect(struct client_setup setup)
{
    struct client *client = calloc(1, sizeof *client);
    require(client, "calloc");
    client->next_present = (struct gg_present){.surface = 1, .width = 1280, .height = 720};
    client->socket = connect_to(setup.socket_name ? setup.socket_name : getenv(GG_SOCKET_VARIABLE));
    int memory = memfd_create("client", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    require(ftruncate(memory, setup.too_small ? 4096 : sizeof *client->shared) == 0, "memfd");
    if (!setup.unsealed)
        require(fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0, "seal");
    client->shared =
        mmap(NULL, sizeof *client->shared, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    require(client->shared != MAP_FAILED, "mmap");
    say_hello(client->socket, &setup, memory);
    close(memory);
    require(poll(&(struct pollfd){client->socket, POLLIN, 0}, 1, TIMEOUT_MS) == 1, "no answer");
    return client;
}

bool client_accepted(const struct client *client)
{
    return client->shared->control.state == GG_LINK_ACCEPTED;
}

void client_hang_up(void *object)
{
    struct client *client = object;
    if (client->socket < 0)
        return;
    if (client_accepted(client))
        client->shared->status.abandoned = 1;
    close(client->socket);
    client->socket = -1;
}

void client_destroy(void *object)
{
    struct client *client = object;
    if (client->socket >= 0 && client_accepted(client))
        client->shared->status.exited = 1;
    client_hang_up(client);
    munmap(client->shared, sizeof *client->shared);
    free(client);
}

void client_set_device(struct client *client, uint32_t flags, const char *pci_address)
{
    struct gg_status *status = &client->shared->status;
    status->device_sequence++;
    status->device = (struct gg_device){.name = "Scripted GPU", .driver = "script", .flags = flags};
    snprintf(status->device.pci_address, sizeof status->device.pci_address, "%s", pci_address);
    status->device_sequence++;
}

static bool wait_for_unread(const struct client *client, uint32_t most)
{
    for (int waited = 0; client->events_written - client->shared->control.events_read > most;
         waited++) {
        if (waited == TIMEOUT_MS || !client_accepted(client))
            return false;
        usleep(1000);
    }
    return true;
}

bool client_wait_until_read(const struct client *client)
{
    return wait_for_unread(client, 0);
}

void client_send(struct client *client, struct gg_event event)
{
    struct gg_shared *shared = client->shared;
    if (client->waits_for_room)
        wait_for_unread(client, GG_EVENT_CAPACITY - 1);
    if (client->events_written - shared->control.events_read >= GG_EVENT_CAPACITY) {
        shared->status.events_dropped++;
        return;
    }
    struct gg_event *slot = &shared->events[client->events_written % GG_EVENT_CAPACITY];
    const size_t start = offsetof(struct gg_event, type);
    memcpy((char *)slot + start, (char *)&event + start, sizeof event - start);
    slot->sequence = ++client->events_written;
}

void client_batch(struct client *client, uint32_t queue, uint64_t begin_ns, uint64_t end_ns)
{
    client->batch_count++;
    client_send(client, (struct gg_event){.type = GG_EVENT_BATCH,
                                          .frame = client->frame,
                                          .batch = {begin_ns, begin_ns, end_ns, queue, 0, 0}});
}

void client_present(struct client *client, uint64_t time_ns, uint64_t cpu_busy_ns)
{
    struct gg_event event = {
        .type = GG_EVENT_PRESENT, .frame = client->frame++, .present = client->next_present};
    event.present.time_ns = time_ns;
    client->cpu_clock_ns += cpu_busy_ns;
    event.present.cpu_clock_ns = client->cpu_clock_ns;
    event.present.batch_count = client->batch_count;
    client->batch_count = 0;
    client->shared->status.closed_ns = client->can_hang ? 0 : time_ns;
    client->shared->status.frames_presented++;
    client_send(client, event);
}
