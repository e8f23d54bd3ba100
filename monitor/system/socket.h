/* Abstract sockets between one user's processes. Failure is -1, through gg_fail(). */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define GG_SOCKET_NAME_SIZE 108

/* Where `monitor` listens. Each `run` listens on this name, a dot and a suffix of its own. */
const char *gg_socket_base_name(char name[GG_SOCKET_NAME_SIZE]);

/* Neither this socket nor those that it accepts ever block. */
int gg_socket_listen(const char *name);
/* Both refuse another user's process with EPERM. They give the peer's pid, which is 0 if it lives
 * in a namespace that we cannot see into. */
int gg_socket_accept(int listener, pid_t *pid);
int gg_socket_connect(const char *name, unsigned timeout_ms, pid_t *pid);

/* A message, and with it a descriptor or -1. A message that does not fit is an error. */
int gg_socket_send(int socket, const void *message, size_t size, int descriptor);
ssize_t gg_socket_receive(int socket, void *message, size_t size, int *descriptor);
