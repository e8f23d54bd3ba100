/* One window's presents that await the window system's answer. This checks the answers, and sends
 * each promised GG_SCREEN_TIME once. It starts zeroed, and is not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    GG_AWAITED_PRESENTS = 256
};

struct gg_awaited_present {
    uint64_t called_ns;
    uint64_t shown_ns; /* 0 if it was never shown */
    uint32_t frame;
    bool promised, answered;
    bool given_up; /* the answer is that nothing is known */
};

struct gg_screen_times {
    uint32_t added;   /* the number of the newest present; the first is 1 */
    uint32_t retired; /* the presents up to this number owe nothing */
    uint32_t doubts;  /* the possible times that must still follow an impossible one */
    uint64_t last_shown_ns;
    struct gg_awaited_present presents[GG_AWAITED_PRESENTS];
};

/* Call before the real present. False if recent answers were wrong, so that no time should be
 * promised. */
bool gg_screen_times_add(struct gg_screen_times *times, uint64_t now_ns);
/* Records that the newest present promised GG_SCREEN_TIME, as this frame. */
void gg_screen_times_promise(struct gg_screen_times *times, uint32_t frame);
/* `shown_ns` is on CLOCK_MONOTONIC, or 0 for an image that was never shown. False if no recent
 * present with this number lacks an answer. */
bool gg_screen_times_answer(struct gg_screen_times *times, uint32_t number, uint64_t shown_ns,
                            uint64_t now_ns);
/* Answers that the present's fate will never be known, unless it has an answer. */
void gg_screen_times_give_up(struct gg_screen_times *times, uint32_t number);
/* True if this present is awaited and has no answer. */
bool gg_screen_times_is_open(const struct gg_screen_times *times, uint32_t number);
/* Sends NaN for all presents until several possible times have come in a row. */
void gg_screen_times_doubt(struct gg_screen_times *times);
/* Sends the answers, and NaN for presents whose answer is overdue. */
void gg_screen_times_send(struct gg_screen_times *times, uint64_t now_ns);
/* Sends the answers, and NaN for all presents without one. */
void gg_screen_times_flush(struct gg_screen_times *times);
