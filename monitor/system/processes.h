/* Information about other processes, from /proc and pidfds. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

bool gg_process_is_gone(pid_t pid);
/* 0 if the process is gone. */
pid_t gg_process_parent(pid_t pid);
/* Opens a pidfd, or returns -1. Since Linux 6.15 a pidfd keeps the process's exit status. */
int gg_process_open_pidfd(pid_t pid);
/* Signals through a pidfd, because a stored pid could have been reused by another process. */
int gg_process_signal(int pidfd, int number);
/* The signal that is killing or has killed a process; 0 if none, and -1 if unknown. */
int gg_process_fatal_signal(pid_t pid, int pidfd);
/* Whether the process has loaded Vulkan, OpenGL or EGL. */
bool gg_process_has_graphics(pid_t pid);
bool gg_process_is_wine(pid_t pid);
/* The file names of the process's Vulkan layers, except ours; JSON's null if unknown. */
json_t *gg_process_vulkan_layers(pid_t pid);
/* Copies a variable of the process's initial environment. False if it is unset or unreadable. */
bool gg_process_variable(pid_t pid, const char *name, char *value, size_t size);
/* Calls `visit` for each descendant of this process, until a call returns true. */
bool gg_find_descendant(bool (*visit)(pid_t pid, bool is_child, void *context), void *context);
