#include "monitor/panel/number.h"

#include <math.h>
#include <stdio.h>

void gg_panel_format_number(double number, int max_decimals, char text[GG_PANEL_NUMBER_SIZE])
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    double magnitude = fabs(number);
    if (!(magnitude < 9e20)) {
        snprintf(text, GG_PANEL_NUMBER_SIZE, isfinite(number) ? "%.0e" : GG_PANEL_NO_NUMBER,
                 number);
        return;
    }
    size_t prefix = 0;
    for (; magnitude >= (prefix ? 999.5 : 99999.5); prefix++) {
        magnitude /= 1000;
        max_decimals = 2;
    }
    int decimals = 0;
    for (; decimals < max_decimals && magnitude < 99.95; decimals++)
        magnitude *= 10;
    unsigned digits = (unsigned)lround(magnitude);
    char whole[12];
    int length = snprintf(whole, sizeof(whole), "%0*u", decimals + 1, digits) - decimals;
    snprintf(text, GG_PANEL_NUMBER_SIZE, "%s%.*s%s%.3s%s", number < 0 && digits ? "-" : "", length,
             whole, decimals ? "." : "", whole + length, prefixes[prefix]);
}
