#include "monitor/system/socket.h"

#include "common/base/error.h"
#include "common/protocol/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

union one_descriptor {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

const char *gg_socket_base_name(char name[GG_SOCKET_NAME_SIZE])
{
    const char *chosen = getenv(GG_SOCKET_VARIABLE);
    if (chosen && *chosen)
        snprintf(name, GG_SOCKET_NAME_SIZE, "%s", chosen);
    else
        snprintf(name, GG_SOCKET_NAME_SIZE, GG_DEFAULT_SOCKET_FORMAT, (unsigned)geteuid());
    return name;
}

static socklen_t address_of(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static int fail_and_close(int socket, const char *operation, const char *name)
{
    int error = errno;
    if (socket >= 0)
        close(socket);
    return gg_fail(error, "cannot %s @%s: %s", operation, name, strerror(error));
}

int gg_socket_listen(const char *name)
{
    struct sockaddr_un address;
    socklen_t length = address_of(name, &address);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return fail_and_close(listener, "listen on", name);
    return listener;
}

static int check_peer_uid(int connection, pid_t *pid)
{
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof peer;
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    *pid = peer.pid;
    if (peer.uid == geteuid())
        return connection;
    close(connection);
    return gg_fail(EPERM, "process %d belongs to another user (uid %u)", peer.pid, peer.uid);
}

int gg_socket_accept(int listener, pid_t *pid)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection < 0)
        return gg_fail(errno, "cannot accept a connection: %s", strerror(errno));
    return check_peer_uid(connection, pid);
}

int gg_socket_connect(const char *name, unsigned timeout_ms, pid_t *pid)
{
    struct sockaddr_un address;
    socklen_t length = address_of(name, &address);
    struct timeval timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000L};
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0 ||
        setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) < 0 ||
        setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) < 0 ||
        connect(connection, (struct sockaddr *)&address, length) < 0)
        return fail_and_close(connection, "connect to", name);
    return check_peer_uid(connection, pid);
}

int gg_socket_send(int socket, const void *message, size_t size, int descriptor)
{
    struct iovec data = {(void *)message, size};
    struct msghdr header = {.msg_iov = &data, .msg_iovlen = 1};
    union one_descriptor control = {.bytes = {0}};
    if (descriptor >= 0) {
        header.msg_control = &control;
        header.msg_controllen = sizeof control;
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        memcpy(control.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
    }
    if (sendmsg(socket, &header, MSG_NOSIGNAL) < 0)
        return gg_fail(errno, "cannot send: %s", strerror(errno));
    return 0;
}

ssize_t gg_socket_receive(int socket, void *message, size_t size, int *descriptor)
{
    struct iovec data = {message, size};
    union one_descriptor control = {.bytes = {0}};
    /* CMSG_LEN, unlike CMSG_SPACE, fits only one descriptor; the kernel closes any others. */
    struct msghdr header = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = CMSG_LEN(sizeof *descriptor)};
    *descriptor = -1;
    ssize_t received = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
    if (received < 0)
        return gg_fail(errno, "%s", errno == EAGAIN ? "no answer in time" : strerror(errno));
    if (control.header.cmsg_type == SCM_RIGHTS &&
        control.header.cmsg_len == CMSG_LEN(sizeof *descriptor))
        memcpy(descriptor, control.bytes + CMSG_LEN(0), sizeof *descriptor);
    if (!(header.msg_flags & MSG_TRUNC))
        return received;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    return gg_fail(EMSGSIZE, "the message is too long");
}
