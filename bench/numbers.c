/* Our number reader and printer against strtod and snprintf, in one run. They are hand-written
 * only for speed, so they should go if this ever shows no gain. */
#include "common/base/number.h"
#include "report/read/csv.h"

#include <gpugauge.h>
#include <stdio.h>
#include <stdlib.h>

#define NUMBERS 20000
#define TRIALS 30

static double values[NUMBERS];
static char cells[NUMBERS][GG_NUMBER_SIZE];

static void print_ours(size_t i)
{
    gg_format_number(values[i], cells[i], sizeof cells[i]);
}

static void print_libc(size_t i)
{
    snprintf(cells[i], sizeof cells[i], "%.6g", values[i]);
}

static void read_ours(size_t i)
{
    static struct gg_csv csv;
    gg_csv_number(&csv, cells[i], &values[i]);
}

static void read_libc(size_t i)
{
    values[i] = strtod(cells[i], NULL);
}

static double time_per_number_ns(void (*convert)(size_t i))
{
    const uint64_t began_ns = gpugauge_now_ns();
    for (size_t i = 0; i < NUMBERS; i++)
        convert(i);
    return (double)(gpugauge_now_ns() - began_ns) / NUMBERS;
}

static void compare(const char *job, void (*ours)(size_t i), const char *peer_name,
                    void (*peer)(size_t i))
{
    double ours_ns = 1e9, peer_ns = 1e9;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double ours_now = time_per_number_ns(ours), peer_now = time_per_number_ns(peer);
        ours_ns = GG_MIN(ours_ns, ours_now);
        peer_ns = GG_MIN(peer_ns, peer_now);
    }
    printf("%s a number: %.1f ns; %s %.1f ns (%.1f times as long)\n", job, ours_ns, peer_name,
           peer_ns, peer_ns / ours_ns);
}

int main(void)
{
    /* Like a log's cells: times, percentages, watts, and whole clock rates. */
    static const double ranges[] = {20, 100, 300, 3000};
    srand48(1);
    for (size_t i = 0; i < NUMBERS; i++) {
        const double range = ranges[i % GG_COUNT(ranges)], value = range * drand48();
        values[i] = range < 1000 ? value : (int)value;
    }
    compare("Printing", print_ours, "snprintf", print_libc);
    compare("Reading", read_ours, "strtod", read_libc);
    return 0;
}
