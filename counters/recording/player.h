/* Answering the real sources from a recording. While a player exists, this process reads nothing
 * of the machine that it runs on. A replay takes no threads and no waiting. Failure sets the last
 * error. */
#pragma once

#include <gpugauge.h>

struct gg_player;

struct gg_player *gg_player_create(const char *path);
/* After the machine and its samplers. */
void gg_player_destroy(struct gg_player *player);
bool gg_player_is_cut_off(const struct gg_player *player);
/* The recorded machine, whose facts may be read until another part is entered. */
struct gpugauge_machine *gg_player_create_machine(struct gg_player *player);
/* Answers from this part from now on. `gpu` may be NULL. False if it was not recorded. */
bool gg_player_enter_section(struct gg_player *player, const char *what,
                             const struct gpugauge_gpu *gpu);

/* Gives a new sampler what the recorded one had, so that its sources ask the same questions.
 * Metrics that the catalog lacks are passed over. More may be added afterwards. */
bool gg_player_set_up_sampler(struct gg_player *player, struct gpugauge_sampler *sampler);
/* In place of gpugauge_sampler_start. */
int gg_player_start_sampler(struct gpugauge_sampler *sampler);
/* Runs the sources up to the next span that was read. False after the last. */
bool gg_player_next_row(struct gg_player *player, struct gpugauge_sampler *sampler,
                        uint64_t *begin_ns, uint64_t *end_ns);
