#include "common/base/number.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *formatted(double number)
{
    static char text[GG_NUMBER_SIZE];
    return gg_format_number(number, text, sizeof text);
}

TEST(numbers_are_plain_decimals_without_trailing_zeros)
{
    CHECK_TEXT(formatted(0), "0");
    CHECK_TEXT(formatted(-1e-20), "0");
    CHECK_TEXT(formatted(1200), "1200");
    CHECK_TEXT(formatted(-0.0625), "-0.0625");
    CHECK_TEXT(formatted(16.666666), "16.6667");
    CHECK_TEXT(formatted(99.99999), "100");
    CHECK_TEXT(formatted(100.0625), "100.062");
    CHECK_TEXT(formatted(-1e-12), "-0.000000000001");
    CHECK_TEXT(formatted(-999999999.9996), "-1000000000");
    CHECK_TEXT(formatted(1e15), "1000000000000000");
    CHECK_TEXT(formatted(NAN), "");
}

TEST(numbers_round_as_printf_does)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 200000; i++) {
        /* Seven digits make one in ten a half, or as near to it as a double gets. */
        const double digits = (double)(jrand48(seed) % (i % 2 ? 10000000 : INT32_MAX));
        const double number = digits / pow(10, (double)(nrand48(seed) % 18));
        const int wanted = number == 0 ? 3 : 5 - (int)floor(log10(fabs(number)));
        char expected[GG_NUMBER_SIZE];
        snprintf(expected, sizeof expected, "%.*f", GG_MAX(GG_MIN(wanted, 12), 3), number);
        if (strtod(formatted(number), NULL) != strtod(expected, NULL))
            test_abort(__FILE__, __LINE__, "%s is not %s", formatted(number), expected);
    }
    CHECK_TEXT(formatted(0.1234565), "0.123456");
}
