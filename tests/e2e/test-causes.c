/* The causes of stutters, in native games that plant them. Direct3D's are in tests/heavy. */
#include "tests/support/display.h"
#include "tests/support/stalls.h"
#include "tests/support/table.h"

TIMED_TEST(vulkan_stutters_get_their_planted_cause)
{
    display_start();
    stalls_check_causes("stall-vulkan", "none,worker-compile,audio-burst");
}

TIMED_TEST(opengl_stutters_get_their_planted_cause)
{
    display_start();
    stalls_check_causes("stall-opengl", "none,streaming,audio-busy");
}

TIMED_TEST(a_burst_as_long_as_a_wait_for_a_lock_is_not_blamed)
{
    display_start();
    stalls_check_doubt("stall-vulkan --plants blocked-lock --count 10", "mimic",
                       "job-1 or save-game");
}

TIMED_TEST(an_always_busy_main_thread_is_not_blamed_for_a_wait_for_a_lock)
{
    display_start();
    stalls_check_doubt("stall-vulkan --plants blocked-lock --count 10 --thread render", "none",
                       "perhaps for stall-vulkan");
    /* Nor may the stalls hide the frame cap, and so make that thread the limit. */
    const struct table *log = table_read("log.csv");
    size_t misnamed = 0;
    for (size_t row = log->rows / 2; row < log->rows; row++)
        misnamed += strcmp(table_text(log, row, "cpu_thread"), "stall-vulkan") == 0;
    CHECK_THAT(4 * misnamed < log->rows / 2, "%zu frames name the spinning thread", misnamed);
}

/* The tests above are only as strict as the scoring. */
TEST(each_stall_is_scored_by_its_longest_frame)
{
    test_write("truth.csv", "plant,decoy,cause,thread,asked_ms,frame,last_frame\n"
                            "later,none,gpu,,80,1,2\n"
                            "other,none,disk,,80,3,3\n"
                            "misnamed,none,cpu,physics,80,4,4\n"
                            "named,none,cpu,physics,80,5,5\n"
                            "silent,none,cpu,,80,6,6\n"
                            "weak,none,cpu,,80,7,7\n"
                            "disturbed,none,cpu,,80,8,8\n"
                            "lost,none,cpu,,80,9,9\n"
                            "tmpfs,none,disk,,80,0,0\n");
    test_write("log.csv", "frame,evidence,frame_ms,cause\n"
                          "0,,900,cpu\n"
                          "1,,40,cpu\n"
                          "2,\"1,204 \"\"draws\"\"\",100,gpu\n"
                          "3,,100,paging\n"
                          "4,audio ran,100,cpu\n"
                          "5,physics ran,100,cpu\n"
                          "6,,100,\n"
                          "7,,20,\n"
                          "8,,400,cpu\n");
    const struct process *score = process_run(
        "awk -f '%s' truth.csv log.csv", test_source_path("tests/games/truth/stalls/score.awk"));
    CHECK_TEXT(score->out,
               "plant,decoy,planted_cause,asked_ms,verdict,frame,frame_ms,cause,evidence\n"
               "later,none,gpu,80,right,2,100,gpu,\"1,204 \"\"draws\"\"\"\n"
               "other,none,disk,80,wrong,3,100,paging,\n"
               "misnamed,none,cpu,80,thread,4,100,cpu,audio ran\n"
               "named,none,cpu,80,right,5,100,cpu,physics ran\n"
               "silent,none,cpu,80,unknown,6,100,,\n"
               "weak,none,cpu,80,short,7,20,,\n"
               "disturbed,none,cpu,80,long,8,400,cpu,\n"
               "lost,none,cpu,80,unknown,,,,\n"
               "tmpfs,none,disk,80,no-disk,,,,\n");
}
