#include "backends/core/samples.h"
#include "tests/support/test.h"

static const struct gg_absence busy = {.status = GPUGAUGE_GAP, .reason = "busy"};

static void release(void *samples)
{
    gg_samples_finish(samples);
}

static struct gg_samples *create(uint64_t keep_ns)
{
    struct gg_samples *samples = test_allocate(sizeof *samples);
    *samples = (struct gg_samples){.width = 1, .keep_ns = keep_ns};
    return test_defer(release, samples);
}

static void add(struct gg_samples *samples, uint64_t begin_ns, uint64_t end_ns, double number)
{
    gg_samples_add(samples, begin_ns, end_ns)->values[0] =
        (struct gg_counter_value){number, number < 0 ? &busy : NULL};
}

static struct gg_counter_value share(const struct gg_samples *samples, uint64_t begin_ns,
                                     uint64_t end_ns)
{
    return gg_samples_prorate(samples, 0, (struct gg_span){begin_ns, end_ns}).value;
}

TEST(frames_add_up_to_the_total_however_they_are_cut)
{
    for (int round = 0; round < 50; round++) {
        struct gg_samples *samples = create(GG_SECOND);
        uint64_t end_ns = 1000;
        double total = 0;
        for (int i = 0; i < 200; i++) {
            uint64_t begin_ns = end_ns;
            end_ns += i ? test_random() % 20 : 1;
            double amount = (double)(test_random() % 1000);
            add(samples, begin_ns, end_ns, amount);
            total += amount;
        }
        double sum = 0;
        for (uint64_t at_ns = 1000, next_ns; at_ns < end_ns; at_ns = next_ns) {
            next_ns = at_ns + 1 + test_random() % 40;
            next_ns = GG_MIN(next_ns, end_ns);
            struct gg_counter_value value = share(samples, at_ns, next_ns);
            REQUIRE(!value.absence);
            sum += value.number;
        }
        CHECK_NEAR(sum, total, 1e-6);
    }
}

TEST(an_amount_needs_the_whole_span)
{
    struct gg_samples *samples = create(GG_SECOND);
    add(samples, 100, 200, 10);
    add(samples, 200, 300, -1);
    add(samples, 300, 400, 30);
    add(samples, 500, 600, 50);
    CHECK_EQUAL(share(samples, 150, 200).number, 5);
    CHECK(share(samples, 150, 201).absence == &busy);
    CHECK_EQUAL(share(samples, 300, 400).number, 30);
    CHECK(share(samples, 99, 150).absence == &gg_not_sampled);
    CHECK(share(samples, 550, 601).absence == &gg_not_sampled);
    REQUIRE(share(samples, 350, 550).absence);
    CHECK_CONTAINS(share(samples, 350, 550).absence->reason, "lost");
}

TEST(a_reading_is_held_for_a_while_only)
{
    struct gg_samples *samples = create(GG_SECOND);
    add(samples, 100, 100, 1);
    add(samples, 100, 200, -1);
    add(samples, 200, 300, 6);
    struct gg_aggregate mean = gg_samples_merge(samples, 0, (struct gg_span){50, 300}, false, 0);
    CHECK_EQUAL(mean.value.number, 3.5);
    CHECK_EQUAL(mean.samples, 2);
    CHECK_EQUAL(gg_samples_merge(samples, 0, (struct gg_span){50, 300}, true, 0).value.number, 7);
    struct gg_span later = {350, 400};
    CHECK_EQUAL(gg_samples_merge(samples, 0, later, false, 100).value.number, 6);
    CHECK(gg_samples_merge(samples, 0, later, false, 99).value.absence);
    CHECK(gg_samples_merge(samples, 0, (struct gg_span){210, 220}, false, 999).value.absence ==
          &busy);
    CHECK(gg_samples_merge(samples, 0, (struct gg_span){10, 20}, false, 999).value.absence);
}

TEST(the_ring_keeps_its_time_and_no_more)
{
    struct gg_samples *samples = create(1000);
    uint64_t end_ns = 0;
    /* The samples get shorter after the ring has wrapped, so that it grows from there. */
    for (int i = 0; i < 100000; i++) {
        uint64_t length_ns = i < 1003 ? 100 : 10;
        add(samples, end_ns, end_ns + length_ns, (double)length_ns);
        end_ns += length_ns;
        if (end_ns >= 1000 && i < 2000)
            CHECK_NEAR(share(samples, end_ns - 1000, end_ns).number, 1000, 1e-9);
    }
    CHECK_EQUAL(samples->capacity, 128);
    REQUIRE(share(samples, 0, end_ns).absence);
    CHECK_CONTAINS(share(samples, 0, end_ns).absence->reason, "further back");
}
