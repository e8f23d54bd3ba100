/* What /proc tells of other processes. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

bool gg_process_is_gone(pid_t pid);
/* 0 if it is gone. */
pid_t gg_process_parent(pid_t pid);
/* A descriptor that remembers how the process ends, since Linux 6.15; or -1. */
int gg_process_watch(pid_t pid);
/* The signal that a process is dying or has died of; 0 if none, and -1 if that cannot be told. */
int gg_process_fatal_signal(pid_t pid, int watch);
/* Whether it has loaded Vulkan, OpenGL or EGL. */
bool gg_process_has_graphics(pid_t pid);
bool gg_process_is_wine(pid_t pid);
/* The file names of the Vulkan layers that it has loaded, without ours; JSON's null if unknown. */
json_t *gg_process_vulkan_layers(pid_t pid);
/* Copies a variable that it was started with. False if it has none, or will not show it. */
bool gg_process_variable(pid_t pid, const char *name, char *value, size_t size);
/* Calls `visit` for each living descendant of ours, until that returns true. */
bool gg_find_descendant(bool (*visit)(pid_t pid, bool is_child, void *context), void *context);
