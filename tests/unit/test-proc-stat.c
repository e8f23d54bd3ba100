#include "common/base/proc-stat.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Each field holds its own number, except for the state and a negative nice value. */
#define FIELDS_3_TO_21 "R 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 -19 20 21"
#define FIELDS_22_TO_52                                                                            \
    "22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52"

TEST(no_name_shifts_the_fields)
{
    static const char *const names[] = {"game", "", "two words", "a) Z 9 (b", ")\n(", "(("};
    for (size_t i = 0; i < GG_COUNT(names); i++) {
        char text[256];
        snprintf(text, sizeof text, "1 (%s) " FIELDS_3_TO_21 " " FIELDS_22_TO_52 " 53\n", names[i]);
        struct gg_proc_stat stat;
        REQUIRE(gg_proc_stat_parse(text, &stat));
        CHECK(stat.name_length == strlen(names[i]) &&
              !memcmp(stat.name, names[i], stat.name_length));
        CHECK(stat.state == 'R');
        CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_PARENT) == 4);
        CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_NICE) == -19);
        CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_EXIT_CODE) == 52);
    }
}

TEST(fields_after_the_start_time_are_optional)
{
    struct gg_proc_stat stat;
    REQUIRE(gg_proc_stat_parse("1 (a) " FIELDS_3_TO_21 " 5000000000\n", &stat));
    CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_START_TICKS) == 5000000000);
    CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_POLICY) == 0);
}

TEST(malformed_text_is_refused)
{
    static const char *const texts[] = {"",
                                        "1 (a",
                                        "1 (a)",
                                        "1 (a) ",
                                        "1 (a) " FIELDS_3_TO_21,
                                        "1 ) (" FIELDS_22_TO_52,
                                        "1 (a)" FIELDS_22_TO_52};
    struct gg_proc_stat stat;
    for (size_t i = 0; i < GG_COUNT(texts); i++)
        CHECK_THAT(!gg_proc_stat_parse(texts[i], &stat), "'%s' is refused", texts[i]);
}

TEST(the_kernels_own_text_is_parsed)
{
    static const char name[] = "a) Z\n(b";
    char former[16], text[2048] = "";
    REQUIRE(prctl(PR_GET_NAME, former) == 0 && prctl(PR_SET_NAME, name) == 0);
    FILE *file = fopen("/proc/self/stat", "re");
    REQUIRE(file);
    CHECK(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    prctl(PR_SET_NAME, former);

    struct gg_proc_stat stat;
    REQUIRE(gg_proc_stat_parse(text, &stat));
    CHECK(stat.name_length == strlen(name) && !memcmp(stat.name, name, stat.name_length));
    CHECK(stat.state == 'R');
    CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_PARENT) == getppid());
    CHECK(gg_proc_stat_number(&stat, GG_PROC_STAT_THREADS) == 1);
}
