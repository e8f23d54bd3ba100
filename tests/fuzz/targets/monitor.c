/* A whole monitor with one game: its shared memory, its profile, and requests from `ctl`. */
#include "cli/common/session-flags.h"
#include "common/base/text.h"
#include "monitor/modules/modules.h"
#include "monitor/server/control.h"
#include "report/capture/capture.h"
#include "report/read/log.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/client.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_LINKS 3
#define MAX_STEPS 200

struct stage {
    struct gg_session session;
    struct gg_game *game;
    struct client clients[MAX_LINKS];
    size_t link_count;
    struct client *client; /* the one that acts */
    uint64_t time_ns;      /* the game's, which starts in the past */
};

static void add_link(struct stage *stage, struct gg_hello hello)
{
    const int memory = memfd_create("fuzz", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    EXPECT(ftruncate(memory, sizeof(struct gg_shared)) == 0 &&
           fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
    hello.version = GG_PROTOCOL_VERSION;
    struct gg_link *link = gg_link_create(-1, &hello, memory);
    close(memory);
    EXPECT(link);
    if (!stage->game)
        stage->game = gg_game_create(&stage->session, 0, &link->hello);
    if (!stage->game || gg_game_add_link(stage->game, link) < 0) {
        gg_link_destroy(link);
        return;
    }
    stage->client = &stage->clients[stage->link_count++];
    *stage->client =
        (struct client){.shared = link->shared, .next_present = {.width = 640, .height = 480}};
}

/* Flags outrank a profile, so no input can choose where files go. */
static bool stage_init(struct stage *stage, bool with_hud, struct gg_hello hello)
{
    char *flags[] = {"monitor",    "--root",    ".",         "--out",   "out",
                     "--auto-log", "--capture", "--trigger", "fps < 5", "--no-hud"};
    *stage = (struct stage){.time_ns = gpugauge_now_ns() - 10 * GG_SECOND};
    gg_session_init(&stage->session, "monitor", &gg_modules);
    gg_parse_session_flags(&stage->session, "", NULL, (int)GG_COUNT(flags) - with_hud, flags);
    EXPECT(gg_check_session_flags(&stage->session));
    if (gg_session_start(&stage->session))
        add_link(stage, hello);
    return stage->game;
}

static void check_log(const char *path)
{
    struct gg_log *log = gg_log_read(path, NULL);
    EXPECT(log);
    gg_log_destroy(log);
}

static void stage_finish(struct stage *stage)
{
    if (stage->game)
        gg_game_destroy(stage->game);
    gg_session_end(&stage->session);
    gg_session_finish(&stage->session);
    glob_t files;
    glob("out/*", GLOB_PERIOD, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        if (gg_has_suffix(path, ".csv"))
            check_log(path);
        if (gg_has_suffix(path, ".json")) {
            json_t *document = gg_has_suffix(path, ".capture.json")
                                   ? gg_capture_read(path)
                                   : json_load_file(path, JSON_DECODE_INT_AS_REAL, NULL);
            EXPECT(document);
            json_decref(document);
        }
        unlink(path);
    }
    globfree(&files);
}

static void draw(struct stage *stage, uint64_t frame_ns, uint64_t busy_ns)
{
    client_batch(stage->client, 0, stage->time_ns, stage->time_ns + busy_ns);
    client_present(stage->client, stage->time_ns += frame_ns, busy_ns);
}

static void play_a_little(struct stage *stage)
{
    client_set_device(stage->client, GG_DEVICE_TIMESTAMPS | GG_DEVICE_CALIBRATED, "");
    for (unsigned frame = 0; frame < 3; frame++)
        draw(stage, 16 * GG_MILLISECOND, 9 * GG_MILLISECOND);
    gg_game_tick(stage->game, gpugauge_now_ns());
}

static void send_frame(struct stage *stage, struct fuzz_input *input)
{
    const uint64_t frame_ns = fuzz_take(input, 4);
    draw(stage, frame_ns, fuzz_take(input, 4));
}

static void send_anything(struct stage *stage, struct fuzz_input *input)
{
    struct gg_event event = {.type = (uint32_t)fuzz_take(input, 1)};
    event.frame = stage->client->frame + (uint32_t)fuzz_take(input, 4);
    fuzz_take_bytes(input, event.bytes, sizeof event.bytes);
    if (fuzz_take(input, 1) % 2)
        event.present.time_ns += stage->time_ns;
    client_send(stage->client, event);
}

static void scribble(struct stage *stage, struct fuzz_input *input)
{
#define AT(member) offsetof(struct gg_shared, member)
    static const size_t places[] = {
        AT(control),
        AT(status),
        AT(status.device),
        AT(status.device.driver),
        AT(events),
        AT(panel),
        AT(panel.pages[0]),
        AT(panel.pages[1]),
        AT(markers.names[2]),
        AT(markers.lanes[0].written),
        AT(counter_requests),
        AT(markers.lanes[0].records),
        AT(capture),
        AT(capture.nodes),
        AT(capture.nodes[1]),
        AT(markers.spans),
        AT(markers.spans.records),
    };
    uint8_t *bytes = (uint8_t *)stage->client->shared;
    bytes += places[fuzz_take(input, 1) % GG_COUNT(places)];
    bytes += fuzz_take(input, 1);
    fuzz_take_bytes(input, bytes, fuzz_take(input, 1) % 64);
}

static void send_counts(struct stage *stage, struct fuzz_input *input)
{
    struct gg_event event = {.type = GG_EVENT_COUNTS, .frame = stage->client->frame};
    fuzz_take_bytes(input, &event.counts, sizeof event.counts);
    client_send(stage->client, event);
}

static void send_marker(struct stage *stage, struct fuzz_input *input)
{
    struct gg_markers *markers = &stage->client->shared->markers;
    struct gg_lane *lane = &markers->lanes[0];
    struct gg_marker_record *record = &lane->records[lane->written++ % GG_LANE_CAPACITY];
    markers->lanes_used = 1;
    fuzz_take_bytes(input, record, sizeof *record);
    record->begin_ns += stage->time_ns;
    record->end_ns += record->kind < GG_MARKER_INSTANT ? stage->time_ns : 0;
}

static void send_node(struct stage *stage, struct fuzz_input *input)
{
    struct gg_capture *capture = &stage->client->shared->capture;
    struct gg_capture_node *node = &capture->nodes[capture->node_count++ % GG_NODE_LIMIT];
    fuzz_take_bytes(input, node, offsetof(struct gg_capture_node, statistics[1]));
    fuzz_take_bytes(input, node->name, fuzz_take(input, 1) % (sizeof node->name + 1));
}

/* Answers whatever was asked for, with the frame that is open. */
static void send_image(struct stage *stage, struct fuzz_input *input)
{
    struct gg_capture *capture = &stage->client->shared->capture;
    capture->frame = stage->client->frame;
    fuzz_take_bytes(input, &capture->image, sizeof capture->image);
    fuzz_take_bytes(input, capture->pixels, 8);
    /* Sizes that are sound and large only take time. */
    if (capture->image.width < 1u << 20 && capture->image.height < 1u << 20)
        capture->image.height %= 2;
    capture->image_done = capture->accepted = capture->request.serial;
}

static void change_device(struct stage *stage, struct fuzz_input *input)
{
    client_set_device(stage->client, (uint32_t)fuzz_take(input, 1), "");
}

static void change_link(struct stage *stage, struct fuzz_input *input)
{
    const uint32_t choice = (uint32_t)fuzz_take(input, 1);
    if (stage->link_count < MAX_LINKS && choice < 8)
        add_link(stage, (struct gg_hello){.api = choice});
    else
        stage->client = &stage->clients[choice % stage->link_count];
}

static void tick(struct stage *stage, struct fuzz_input *input)
{
    (void)input;
    gg_game_tick(stage->game, gpugauge_now_ns());
}

/* Every action with no argument, which saves files under names of our own. */
static void act(struct stage *stage, struct fuzz_input *input)
{
    const struct gg_action *action = gg_action_at(&gg_modules, fuzz_take(input, 1) % 16);
    if (action)
        gg_game_run_action(stage->game, action->name, "");
    else
        json_decref(gg_game_describe(stage->game));
}

/* A hello, then steps: each a byte that chooses it, and its own bytes. */
FUZZ(shared_memory)
{
    static void (*const steps[])(struct stage *, struct fuzz_input *) = {
        send_frame, send_anything, scribble,    change_device, change_link, tick,
        act,        send_counts,   send_marker, send_node,     send_image};
    const uint64_t choice = fuzz_take(&input, 1);
    struct gg_hello hello = {.api = choice % 8};
    const struct fuzz_input program = fuzz_take_part(&input);
    memcpy(hello.program, program.bytes, GG_MIN(program.size, sizeof hello.program));
    static struct stage stage;
    bool playing = stage_init(&stage, choice & 8, hello);
    for (size_t i = 0; playing && input.size && i < MAX_STEPS; i++) {
        steps[fuzz_take(&input, 1) % GG_COUNT(steps)](&stage, &input);
        playing = !gg_game_is_over(stage.game);
    }
    stage_finish(&stage);
}

static const struct gg_hello sound_hello = {.api = GG_API_VULKAN, .program = "game"};

FUZZ(profile)
{
    mkdir("gpugauge", 0700);
    mkdir("gpugauge/profiles", 0700);
    fuzz_write("gpugauge/profiles/default.ini", input);
    static struct stage stage;
    if (stage_init(&stage, true, sound_hello))
        play_a_little(&stage);
    stage_finish(&stage);
    unlink("gpugauge/profiles/default.ini");
}

FUZZ(control)
{
    /* With no slash and no escape, a request names no file outside the scratch folder. */
    if (memchr(input.bytes, '/', input.size) || memchr(input.bytes, '\\', input.size))
        return;
    static struct stage stage;
    EXPECT(stage_init(&stage, true, sound_hello));
    do {
        play_a_little(&stage);
        const struct fuzz_input request = fuzz_take_part(&input);
        gg_control_answer(&stage.session, stage.game, -1, (const char *)request.bytes,
                          request.size);
    } while (input.size && stage.client->frame < 12);
    stage_finish(&stage);
}
