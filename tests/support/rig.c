#include "tests/support/rig.h"

#include <gpugauge.h>
#include <stdlib.h>

void rig_isolate(void)
{
    test_setenv("DISPLAY", NULL);
    test_setenv("PATH", test_format("%s:%s", test_build_path("tests/games"), getenv("PATH")));
}

struct process *rig_monitor(const char *flags)
{
    struct process *monitor = process_start("exec gpugauge monitor %s", flags);
    wait_for_text(monitor->err_path, "waiting for games");
    return monitor;
}

struct process *rig_stop(struct process *monitor)
{
    process_signal(monitor, SIGTERM);
    CHECK_EXIT(process_wait(monitor), 0);
    return monitor;
}

struct client *rig_link(struct client_setup setup)
{
    return test_defer(client_destroy, client_connect(setup));
}

struct client *rig_game(const char *program)
{
    struct client *client = rig_link((struct client_setup){.program = program});
    REQUIRE(client_accepted(client));
    client_set_device(client, GG_DEVICE_SOFTWARE | RIG_TIMED, "");
    return client;
}

void rig_draw(struct client *client, unsigned frames)
{
    for (unsigned i = 0; i < frames; i++) {
        uint64_t begin_ns = gpugauge_now_ns();
        test_sleep_ms(2);
        client_batch(client, 0, begin_ns, begin_ns + GG_MILLISECOND);
        client_present(client, gpugauge_now_ns(), GG_MILLISECOND / 2);
    }
    REQUIRE(client_wait_until_read(client));
}

json_t *rig_list(void)
{
    return test_json(process_run("gpugauge ctl list --json")->out);
}

void rig_wait_for(struct client *drawing, const char *path, const char *json)
{
    json_t *wanted = test_json_at(test_json(test_format("[%s]", json)), "0");
    uint64_t deadline_ns = gpugauge_now_ns() + 60 * GG_SECOND;
    while (!json_equal(test_json_at(rig_list(), path), wanted)) {
        if (gpugauge_now_ns() > deadline_ns)
            test_abort(__FILE__, __LINE__, "%s never became %s", path, json);
        if (drawing)
            rig_draw(drawing, 10);
        else
            test_sleep_ms(30);
    }
}
