/* Each thread's lane: its ring of records and its stack of open tasks. */
#include "hud/itt/recorder.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* How many of a lane's records are reserved for thread names. */
#define THREAD_NAME_RESERVE 8u

/* Private to the lane's thread, which trusts these values and not their copies in shared memory. */
struct lane_writer {
    alignas(64) struct gg_lane *lane;
    uint32_t thread;
    uint32_t written;
    uint32_t read; /* cached from the lane */
    uint32_t depth;
    uint32_t open_sequence;
};

static struct lane_writer writers[GG_LANE_COUNT];
static _Atomic bool taken[GG_LANE_COUNT];
static _Atomic uint32_t taken_count;
static pthread_key_t writer_key;
static bool usable; /* false in a forked child, whose name ids would be wrong on a new link */
static _Atomic bool is_paused;

static void publish(_Atomic uint32_t *destination, uint32_t value)
{
    atomic_store_explicit(destination, value, memory_order_release);
}

static void append(struct lane_writer *writer, const struct gg_marker_record *record)
{
    struct gg_lane *lane = writer->lane;
    const uint32_t capacity =
        GG_LANE_CAPACITY - (record->kind == GG_MARKER_THREAD_NAME ? 0 : THREAD_NAME_RESERVE);
    if (writer->written - writer->read >= capacity)
        writer->read = lane->read;
    if (writer->written - writer->read >= capacity) {
        publish(&lane->dropped, lane->dropped + 1);
        return;
    }
    lane->records[writer->written % GG_LANE_CAPACITY] = *record;
    publish(&lane->written, ++writer->written);
}

static void begin_stack_change(struct lane_writer *writer)
{
    publish(&writer->lane->open_sequence, writer->open_sequence + 1);
    atomic_thread_fence(memory_order_release);
}

static void end_stack_change(struct lane_writer *writer, uint32_t depth)
{
    writer->depth = depth;
    publish(&writer->lane->depth, depth);
    publish(&writer->lane->open_sequence, writer->open_sequence += 2);
}

static struct gg_open_task remove_open_task(struct lane_writer *writer, uint32_t level,
                                            uint32_t depth)
{
    struct gg_open_task *destination = &writer->lane->open[level];
    const struct gg_open_task task = *destination;
    begin_stack_change(writer);
    if (level + 1 < depth)
        memmove(destination, destination + 1, (depth - level - 1) * sizeof *destination);
    end_stack_change(writer, depth - 1);
    return task;
}

static void end_task(struct lane_writer *writer, uint32_t level, uint32_t depth, bool unfinished)
{
    const struct gg_open_task task = remove_open_task(writer, level, depth);
    if (!task.begin_ns)
        return;
    append(writer, &(struct gg_marker_record){
                       .begin_ns = task.begin_ns,
                       .end_ns = gg_clock_ns(),
                       .thread = writer->thread,
                       .name = task.name,
                       .domain = task.domain,
                       .kind = level + 1 == depth ? GG_MARKER_TASK : GG_MARKER_SPAN,
                       .unfinished = unfinished,
                   });
}

static void release_lane(void *owner)
{
    struct lane_writer *writer = owner;
    if (!gg_recorder_markers())
        return;
    for (uint32_t depth = writer->depth; depth > 0; depth--)
        end_task(writer, depth - 1, depth, true);
    taken[writer - writers] = false;
    taken_count--;
}

static struct lane_writer *set_up_writer(struct gg_markers *markers, uint32_t index)
{
    struct lane_writer *writer = &writers[index];
    taken_count++;
    writer->lane = &markers->lanes[index];
    if (pthread_setspecific(writer_key, writer) != 0) {
        release_lane(writer);
        return NULL;
    }
    writer->lane->thread = writer->thread = gg_thread_id();
    for (uint32_t used = markers->lanes_used;
         used <= index && !atomic_compare_exchange_weak(&markers->lanes_used, &used, index + 1);)
        continue;
    char kernel_name[16] = "";
    if (prctl(PR_GET_NAME, kernel_name) == 0 && *kernel_name)
        append(writer, &(struct gg_marker_record){.begin_ns = gg_clock_ns(),
                                                  .thread = writer->thread,
                                                  .name = gg_name_intern(kernel_name),
                                                  .kind = GG_MARKER_THREAD_NAME});
    return writer;
}

/* Prefers a lane that is at most half full, or short-lived threads would all fill
 * the first lane. */
__attribute__((noinline)) static struct lane_writer *claim_lane(struct gg_markers *markers)
{
    for (uint32_t max_unread = GG_LANE_CAPACITY / 2; max_unread <= GG_LANE_CAPACITY;
         max_unread *= 2) {
        for (uint32_t i = 0; i < GG_LANE_COUNT && taken_count < GG_LANE_COUNT; i++) {
            if (!taken[i] && markers->lanes[i].written - markers->lanes[i].read <= max_unread &&
                !atomic_exchange(&taken[i], true))
                return set_up_writer(markers, i);
        }
    }
    return NULL;
}

static struct lane_writer *thread_writer(struct gg_markers *markers)
{
    struct lane_writer *writer = pthread_getspecific(writer_key);
    return writer ? writer : claim_lane(markers);
}

void gg_record(struct gg_marker_record *record)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (!markers || (is_paused && record->kind != GG_MARKER_THREAD_NAME))
        return;
    struct lane_writer *writer = thread_writer(markers);
    if (!writer) {
        markers->dropped++;
        return;
    }
    if (!record->thread)
        record->thread = writer->thread;
    append(writer, record);
}

void gg_record_instant(uint32_t domain, uint32_t name, enum gg_marker_scope scope)
{
    gg_record(&(struct gg_marker_record){.begin_ns = gg_clock_ns(),
                                         .name = name,
                                         .domain = domain,
                                         .kind = GG_MARKER_INSTANT,
                                         .scope = (uint8_t)scope});
}

void gg_record_counter(uint32_t domain, uint32_t name, double value)
{
    gg_record(&(struct gg_marker_record){.begin_ns = gg_clock_ns(),
                                         .value = value,
                                         .name = name,
                                         .domain = domain,
                                         .kind = GG_MARKER_COUNTER});
}

void gg_record_thread_name(uint32_t name)
{
    gg_record(&(struct gg_marker_record){
        .begin_ns = gg_clock_ns(), .name = name, .kind = GG_MARKER_THREAD_NAME});
}

void gg_task_begin(uint32_t domain, uint32_t name)
{
    struct gg_markers *markers = gg_recorder_markers();
    struct lane_writer *writer = markers ? thread_writer(markers) : NULL;
    if (!writer)
        return;
    uint32_t depth = writer->depth;
    /* The stack is full. Drop the oldest task, so that unpaired begins cannot block new tasks. */
    if (depth == GG_LANE_DEPTH) {
        markers->unpaired_name = remove_open_task(writer, 0, depth--).name;
        markers->unpaired_begins++;
    }
    const uint64_t begin_ns = is_paused ? 0 : gg_clock_ns();
    begin_stack_change(writer);
    writer->lane->open[depth] = (struct gg_open_task){begin_ns, name, domain};
    end_stack_change(writer, depth + 1);
}

void gg_task_end(uint32_t domain)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (!markers)
        return;
    struct lane_writer *writer = thread_writer(markers);
    if (!writer) {
        markers->dropped++;
        return;
    }
    const uint32_t depth = writer->depth;
    for (uint32_t level = depth; level-- > 0;) {
        if (writer->lane->open[level].domain == domain) {
            end_task(writer, level, depth, false);
            return;
        }
    }
    markers->unpaired_ends++;
}

void gg_recorder_pause(bool paused)
{
    is_paused = paused;
}

bool gg_recorder_is_paused(void)
{
    return is_paused;
}

static void disable_after_fork(void)
{
    usable = false;
}

static void init_process(void)
{
    const char *disabled = secure_getenv(GG_DISABLE_VARIABLE);
    usable = !(disabled && *disabled) && pthread_key_create(&writer_key, release_lane) == 0 &&
             pthread_atfork(NULL, NULL, disable_after_fork) == 0;
}

bool gg_recorder_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_process);
    const struct gg_shared *shared =
        usable && gg_link_open(GG_API_MARKERS, "") ? gg_link_shared() : NULL;
    return shared &&
           (shared->control.state == GG_LINK_PENDING || gg_link_wants(GG_FEATURE_MARKERS));
}
