/* Runs the games of tests/games/truth/stalls/ under gpugauge, and checks the causes in the log. */
#pragma once

/* Plants each stall once beside each of the decoys, of which there must be two or more. */
void stalls_check_causes(const char *game, const char *decoys);
/* For stalls whose cause cannot be told: most must be `unknown` with `suspect` in the evidence. */
void stalls_check_doubt(const char *game, const char *decoys, const char *suspect);
