/* The one request that the game is working on (common/protocol/capture.h), until all that its file
 * needs has arrived. */
#pragma once

#include "monitor/modules/capture/description.h"
#include "monitor/modules/capture/requests.h"

/* All zeros while there is none. */
struct gg_exchange {
    struct gg_request *request;
    const struct gg_link *link;
    struct gg_present present;
    uint64_t frame_ns;       /* when the captured frame arrived, or 0 */
    uint32_t frame_offset;   /* its number in the game minus that in the link */
    uint32_t other_presents; /* in that frame */
    uint64_t last_frame_ns;  /* when the latest frame arrived */
    uint32_t later_frames;   /* how many have arrived since the captured one */
    bool wrong_frame;
};

/* `frame_offset` is the game's frame number minus the link's. */
void gg_exchange_start(struct gg_exchange *exchange, struct gg_request *request,
                       const struct gg_link *link, uint32_t frame_offset);
void gg_exchange_note_event(struct gg_exchange *exchange, const struct gg_link *link,
                            const struct gg_event *event);
/* True for the captured frame and those after it. */
bool gg_exchange_note_frame(struct gg_exchange *exchange, const struct gg_game *game,
                            const struct gg_frame *frame, const struct gpugauge_value *values,
                            const struct gg_usual_times *usual);
/* A capture also waits for the frames after it, which may have to give its passes' times, unless
 * it is `hurried`. */
bool gg_exchange_is_over(const struct gg_exchange *exchange, const struct gg_game *game,
                         uint64_t now_ns, bool hurried);
/* Begins to save what has arrived. NULL after gg_fail(). */
struct gg_capture_file *gg_exchange_save(const struct gg_exchange *exchange,
                                         const struct gg_game *game,
                                         const struct gg_pass_history *history);
