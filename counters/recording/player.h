/* Replays a recording through the real sources. While a player exists, gg_io reads nothing from the
 * local machine. A replay uses no threads and never waits. Failure sets the last error. */
#pragma once

#include <gpugauge.h>

struct gg_player;

struct gg_player *gg_player_create(const char *path);
/* Destroy the machine and its samplers first. */
void gg_player_destroy(struct gg_player *player);
bool gg_player_is_cut_off(const struct gg_player *player);
/* The recorded machine, whose facts may be read until another section is entered. */
struct gpugauge_machine *gg_player_create_machine(struct gg_player *player);
/* Takes replies from this section from now on. `gpu` may be NULL. False if it was not recorded. */
bool gg_player_enter_section(struct gg_player *player, const char *what,
                             const struct gpugauge_gpu *gpu);

/* Sets a new sampler up like the recorded one, so that its sources make the same requests. Metrics
 * that the catalog lacks are skipped. More may be added afterwards. */
bool gg_player_set_up_sampler(struct gg_player *player, struct gpugauge_sampler *sampler);
/* In place of gpugauge_sampler_start. */
int gg_player_start_sampler(struct gpugauge_sampler *sampler);
/* Runs the sources up to the next recorded row, and returns its span. False after the last row. */
bool gg_player_next_row(struct gg_player *player, struct gpugauge_sampler *sampler,
                        uint64_t *begin_ns, uint64_t *end_ns);
