/* Abstract Unix sockets between one user's processes. Errors return -1 through gg_fail(). */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define GG_SOCKET_NAME_SIZE 108

/* The socket name of `gpugauge monitor`. Each `run` appends a dot and a random suffix to it. */
const char *gg_socket_base_name(char name[GG_SOCKET_NAME_SIZE]);

/* The listening socket and the connections that it accepts are non-blocking. */
int gg_socket_listen(const char *name);
/* Both refuse another user's process with EPERM. They return the peer's pid in `pid`, which is 0 if
 * the peer is outside our PID namespace. */
int gg_socket_accept(int listener, pid_t *pid);
int gg_socket_connect(const char *name, unsigned timeout_ms, pid_t *pid);

/* Each message carries one descriptor, or -1 for none. A message that does not fit is an error. */
int gg_socket_send(int socket, const void *message, size_t size, int descriptor);
ssize_t gg_socket_receive(int socket, void *message, size_t size, int *descriptor);
