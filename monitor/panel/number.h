/* Numbers as the HUD shows them. */
#pragma once

#define GG_PANEL_NUMBER_SIZE 24
#define GG_PANEL_NO_NUMBER "\u2013"

/* Formats a number in few digits, ignoring the locale: "0.42", "16.7", "1440", "250k". */
void gg_panel_format_number(double number, int max_decimals, char text[GG_PANEL_NUMBER_SIZE]);
