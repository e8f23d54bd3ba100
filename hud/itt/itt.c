/* The ITT collector. Each function has the name and parameters of its __itt_ counterpart. */
#include "common/base/macros.h"
#include "hud/itt/counters.h"
#include "hud/itt/recorder.h"

#include <stdio.h>
#include <string.h>

/* Indexed by interned name, so that creating the same handle repeatedly takes no more memory. */
static struct itt_domain domains[GG_NAME_COUNT];
static struct itt_string strings[GG_NAME_COUNT];

static _Atomic bool detached;

static uint32_t cached_name(_Atomic uint32_t *cache, const char *text)
{
    uint32_t name = *cache;
    if (name == GG_NAME_NONE || name >= GG_NAME_COUNT)
        *cache = name = gg_name_intern(text);
    return name;
}

static uint32_t domain_of(struct itt_domain *domain)
{
    return domain ? cached_name(&domain->our_name_id, domain->text) : GG_NAME_NONE;
}

static uint32_t name_of(struct itt_string *string)
{
    return string ? cached_name(&string->our_name_id, string->text) : GG_NAME_NONE;
}

static struct itt_domain *domain_create(const char *text)
{
    const uint32_t name = gg_name_intern(text);
    struct itt_domain *domain = &domains[name];
    if (!domain->text) {
        domain->enabled = 1;
        domain->our_name_id = name;
        domain->text = gg_name_text(name);
    }
    return text ? domain : NULL;
}

static struct itt_string *string_handle_create(const char *text)
{
    const uint32_t name = gg_name_intern(text);
    struct itt_string *string = &strings[name];
    if (!string->text) {
        string->our_name_id = name;
        string->text = gg_name_text(name);
    }
    return text ? string : NULL;
}

static void thread_set_name(const char *text)
{
    if (text && *text)
        gg_record_thread_name(gg_name_intern(text));
}

static void task_begin(struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       struct itt_string *name)
{
    (void)id, (void)parent;
    gg_task_begin(domain_of(domain), name_of(name));
}

/* The task is named by the function's address, because dladdr() takes the loader's lock. */
static void task_begin_fn(struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                          void *function)
{
    (void)id, (void)parent;
    char address[24];
    snprintf(address, sizeof address, "%p", function);
    gg_task_begin(domain_of(domain), gg_name_intern(address));
}

static void task_end(struct itt_domain *domain)
{
    gg_task_end(domain_of(domain));
}

static uint64_t key_of(struct itt_domain *domain, const struct itt_id *id)
{
    return gg_span_key(domain_of(domain), id ? id->words : NULL, id ? GG_COUNT(id->words) : 0);
}

static void task_begin_overlapped(struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                                  struct itt_string *name)
{
    (void)parent;
    gg_span_begin(key_of(domain, &id), domain_of(domain), name_of(name));
}

static void task_end_overlapped(struct itt_domain *domain, struct itt_id id)
{
    gg_span_end(key_of(domain, &id));
}

/* A region may have the same id as a task, so its key must differ. */
static uint64_t region_key_of(struct itt_domain *domain, const struct itt_id *id)
{
    return key_of(domain, id) ^ 1;
}

static void region_begin(struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                         struct itt_string *name)
{
    (void)parent;
    gg_span_begin(region_key_of(domain, &id), domain_of(domain), name_of(name));
}

static void region_end(struct itt_domain *domain, struct itt_id id)
{
    gg_span_end(region_key_of(domain, &id));
}

static void marker(struct itt_domain *domain, struct itt_id id, struct itt_string *name, int scope)
{
    (void)id;
    gg_record_instant(domain_of(domain), name_of(name),
                      scope == ITT_SCOPE_GLOBAL    ? GG_SCOPE_GLOBAL
                      : scope == ITT_SCOPE_PROCESS ? GG_SCOPE_PROCESS
                                                   : GG_SCOPE_THREAD);
}

static void frame_begin_v3(struct itt_domain *domain, const struct itt_id *id)
{
    gg_marked_frame_begin(key_of(domain, id), domain_of(domain));
}

static void frame_end_v3(struct itt_domain *domain, const struct itt_id *id)
{
    gg_marked_frame_end(id ? key_of(domain, id) : 0, domain_of(domain));
}

static void frame_submit_v3(struct itt_domain *domain, const struct itt_id *id, uint64_t begin_ns,
                            uint64_t end_ns)
{
    (void)id;
    gg_marked_frame_submit(domain_of(domain), begin_ns == ITT_NO_TIMESTAMP ? 0 : begin_ns,
                           end_ns == ITT_NO_TIMESTAMP ? gg_clock_ns() : end_ns);
}

static uint64_t get_timestamp(void)
{
    return gg_clock_ns();
}

static struct itt_counter *counter_create_typed(const char *name, const char *domain, int type)
{
    return name ? gg_counter_get(gg_name_intern(domain), gg_name_intern(name), type) : NULL;
}

static struct itt_counter *counter_create(const char *name, const char *domain)
{
    return counter_create_typed(name, domain, ITT_U64);
}

static struct itt_counter *counter_create_v3(struct itt_domain *domain, const char *name, int type)
{
    return name ? gg_counter_get(domain_of(domain), gg_name_intern(name), type) : NULL;
}

static void counter_inc_delta(struct itt_counter *counter, uint64_t change)
{
    gg_counter_add(counter, (double)change);
}

static void counter_dec_delta(struct itt_counter *counter, uint64_t change)
{
    gg_counter_add(counter, -(double)change);
}

static void counter_inc(struct itt_counter *counter)
{
    gg_counter_add(counter, 1);
}

static void counter_dec(struct itt_counter *counter)
{
    gg_counter_add(counter, -1);
}

static void counter_inc_delta_v3(struct itt_domain *domain, struct itt_string *name,
                                 uint64_t change)
{
    counter_inc_delta(gg_counter_get(domain_of(domain), name_of(name), ITT_U64), change);
}

static void counter_dec_delta_v3(struct itt_domain *domain, struct itt_string *name,
                                 uint64_t change)
{
    counter_dec_delta(gg_counter_get(domain_of(domain), name_of(name), ITT_U64), change);
}

static void counter_inc_v3(struct itt_domain *domain, struct itt_string *name)
{
    counter_inc_delta_v3(domain, name, 1);
}

static void counter_dec_v3(struct itt_domain *domain, struct itt_string *name)
{
    counter_dec_delta_v3(domain, name, 1);
}

static void pause_scoped(int scope)
{
    if (scope & ITT_COLLECT_HOST)
        gg_recorder_pause(true);
}

static void resume_scoped(int scope)
{
    if (scope & ITT_COLLECT_HOST)
        gg_recorder_pause(detached);
}

static void pause_all(void)
{
    pause_scoped(ITT_COLLECT_HOST);
}

static void resume_all(void)
{
    resume_scoped(ITT_COLLECT_HOST);
}

static void detach(void)
{
    detached = true;
    pause_all();
}

/* clang-format off */
#define AS(name, function) {"__itt_" #name, (itt_function *)(function)}
#define SAME_NAME(name) AS(name, name)
static const struct itt_implementation {
    const char *name;
    itt_function *function;
} implementations[] = {
    SAME_NAME(domain_create), SAME_NAME(string_handle_create), SAME_NAME(thread_set_name),
    SAME_NAME(task_begin), SAME_NAME(task_begin_fn), SAME_NAME(task_end),
    SAME_NAME(task_begin_overlapped), SAME_NAME(task_end_overlapped),
    SAME_NAME(region_begin), SAME_NAME(region_end),
    SAME_NAME(marker), SAME_NAME(frame_begin_v3), SAME_NAME(frame_end_v3),
    SAME_NAME(frame_submit_v3), SAME_NAME(get_timestamp),
    SAME_NAME(counter_create), SAME_NAME(counter_create_typed), SAME_NAME(counter_create_v3),
    AS(counter_set_value, gg_counter_set), AS(counter_set_value_v3, gg_counter_set),
    SAME_NAME(counter_inc), SAME_NAME(counter_inc_delta),
    SAME_NAME(counter_inc_v3), SAME_NAME(counter_inc_delta_v3),
    SAME_NAME(counter_dec), SAME_NAME(counter_dec_delta),
    SAME_NAME(counter_dec_v3), SAME_NAME(counter_dec_delta_v3),
    AS(pause, pause_all), AS(resume, resume_all), SAME_NAME(pause_scoped), SAME_NAME(resume_scoped),
    SAME_NAME(detach),
};
/* clang-format on */

static itt_function *function_for(const struct itt_entry *entry)
{
    for (size_t i = 0; i < GG_COUNT(implementations); i++) {
        if (strcmp(implementations[i].name, entry->name) == 0)
            return implementations[i].function;
    }
    return entry->fallback;
}

/* Each stub calls this once, with its mutex held. Without a monitor the stub gets its own fallback
 * functions, as if there were no collector. */
GG_EXPORT void __itt_api_init(struct itt_global *stub, int groups);
void __itt_api_init(struct itt_global *stub, int groups)
{
    (void)groups;
    if (!stub || memcmp(stub->magic, ITT_MAGIC, sizeof stub->magic) != 0)
        return;
    const bool wanted = gg_recorder_open();
    for (const struct itt_entry *entry = stub->entries; entry->name; entry++)
        *entry->pointer = wanted ? function_for(entry) : entry->fallback;
}
