/* The client of this user's running monitors. With GPUGAUGE_SOCKET set, it finds only those that
 * were started with the same value. docs/user/control.md describes the members.
 *
 * Each call returns a new reference to
 *     {"monitors": [{"pid", "mode", "error"}], "games": [...]}
 * or NULL if the request is invalid or the sockets cannot be listed, with the cause in
 * gpugauge_last_error(). A monitor that does not answer within `timeout_ms` has an "error", and its
 * games are missing. These functions are thread-safe. */
#pragma once

#include <jansson.h>

/* A game has "pid", "program", "api", "device", "gpu" (the id of the GPU whose counters are read,
 * or null), "set", "frames", "dropped_frames", "drawing", "hud", "log", "monitor_pid" and
 * "metrics". That maps each name to gg_json_availability()'s members and "label", "value" (over the
 * last half second, or null) and "text". Once it has drawn, a game always has fps, frame_ms,
 * cpu_busy_ms, gpu_busy_ms and gpu_span_ms. `game` is a pid, a name or a glob, or NULL for all. */
json_t *gg_control_list(const char *game, unsigned timeout_ms);

/* Runs an action. A game has "pid", "program", "done" and "message". */
json_t *gg_control_act(const char *game, const char *action, const char *argument,
                       unsigned timeout_ms);
