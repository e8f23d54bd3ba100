/* A simulation that draws nothing, and marks its steps so that gpugauge can log them:
 *
 *     cc markers.c -o markers
 *     gpugauge run --log steps.csv -- ./markers
 */
#include <gpugauge-markers.h>

#include <stdio.h>

static unsigned count_primes(unsigned below)
{
    unsigned count = 0;
    for (unsigned number = 2; number < below; number++) {
        unsigned divisor = 2;
        while (divisor * divisor <= number && number % divisor)
            divisor++;
        count += divisor * divisor > number;
    }
    return count;
}

int main(void)
{
    unsigned total = 0;
    gpugauge_mark_thread("simulation");
    for (unsigned step = 0; step < 100; step++) {
        gpugauge_mark_begin("count primes");
        unsigned primes = count_primes(step == 60 ? 1000000 : 20000);
        gpugauge_mark_end();

        gpugauge_mark_counter("primes", primes);
        gpugauge_mark_frame();
        total += primes;
    }
    printf("%u\n", total);
    return 0;
}
