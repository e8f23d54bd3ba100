/* DRM usage per process: the kernel's documented examples, and made-up /proc trees. */
#include "backends/drm/clients.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define KIB 1024.0
#define MIB (1024 * KIB)
#define PID 77

static struct gg_drm_usage parse_example(const char *name)
{
    struct gg_drm_usage usage;
    REQUIRE(
        gg_drm_usage_parse(test_read(test_data_path(test_format("fdinfo/%s.txt", name))), &usage));
    return usage;
}

static struct gg_engine_usage engine(const struct gg_drm_usage *usage, const char *name)
{
    const struct gg_engine_usage *found = gg_drm_usage_engine(usage, name);
    REQUIRE(found);
    return *found;
}

TEST(every_example_gives_its_client_engine_time_and_memory)
{
    static const struct {
        const char *name;
        const char *driver;
        unsigned id;
        const char *engine;
        double busy_ns;
        double system_bytes;
    } examples[] = {
        {"i915-kdoc", "i915", 7, "render", 9288864723, 0},
        {"panfrost-kdoc", "panfrost", 14, "vertex-tiler", 71932239, 36496 * KIB},
        {"panthor-kdoc", "panthor", 10, "panthor", 111110952750, 16480 * KIB},
        {"panthor-kdoc-internal-bos", "panthor", 10, "panthor", 111110952750, 16480 * KIB},
        {"v3d-rpi-utils", "v3d", 14, "render", 1400777565939, 43264 * KIB},
        {"xe-kdoc", "xe", 3, "rcs", 0, 192 * KIB},
    };
    for (size_t i = 0; i < GG_COUNT(examples); i++) {
        struct gg_drm_usage usage = parse_example(examples[i].name);
        CHECK_TEXT(usage.driver, examples[i].driver);
        CHECK_EQUAL(usage.client_id, examples[i].id);
        CHECK_EQUAL(engine(&usage, examples[i].engine).busy_ns, examples[i].busy_ns);
        CHECK_EQUAL(usage.resident_bytes[GG_REGION_SYSTEM], examples[i].system_bytes);
    }
}

TEST(capacities_and_total_cycles_are_neither_engines_nor_memory)
{
    struct gg_drm_usage i915 = parse_example("i915-kdoc");
    CHECK_EQUAL(i915.engine_count, 4);
    CHECK_EQUAL(engine(&i915, "video").capacity, 2);
    CHECK_EQUAL(engine(&i915, "video-enhance").capacity, 1);
    CHECK(!i915.has_region[GG_REGION_VRAM]);

    struct gg_drm_usage xe = parse_example("xe-kdoc");
    CHECK_TEXT(xe.pci_address, "0000:03:00.0");
    CHECK_EQUAL(xe.engine_count, 5);
    CHECK_EQUAL(engine(&xe, "rcs").cycles, 28257900);
    CHECK_EQUAL(engine(&xe, "rcs").total_cycles, 7655183225);
    CHECK_EQUAL(xe.resident_bytes[GG_REGION_VRAM], 23992 * KIB);
}

TEST(amdgpu_memory_counts_once_under_either_name)
{
    struct gg_drm_usage usage;
    const char *old = "drm-client-id:\t1\ndrm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t4 KiB\n";
    REQUIRE(gg_drm_usage_parse(test_format("%s", old), &usage));
    CHECK_EQUAL(usage.resident_bytes[GG_REGION_VRAM], 2 * MIB);
    REQUIRE(gg_drm_usage_parse(test_format("drm-resident-vram:\t2 MiB\n%s", old), &usage));
    CHECK_EQUAL(usage.resident_bytes[GG_REGION_VRAM], 2 * MIB);
    CHECK_EQUAL(usage.resident_bytes[GG_REGION_SYSTEM], 4 * KIB);
}

TEST(nonsense_is_passed_over)
{
    struct gg_drm_usage usage;
    CHECK(!gg_drm_usage_parse(test_format("pos:\t0\nflags:\t02\n"), &usage));
    char *text =
        test_format("drm-client-id: 1\r\ndrm-engine-a: -5 ns\ndrm-engine-b: 5 ms\n"
                    "drm-engine-c: 99999999999999999999999 ns\ndrm-\n:\ndrm-engine-d: 7 ns\n"
                    "drm-engine-capacity-d: 0\ndrm-resident-vram: 3 furlongs\n");
    REQUIRE(gg_drm_usage_parse(text, &usage));
    CHECK_EQUAL(usage.engine_count, 1);
    CHECK_EQUAL(engine(&usage, "d").capacity, 1);
    CHECK(!usage.has_region[GG_REGION_VRAM]);
}

static void open_node(int pid, int descriptor, const char *node)
{
    test_write(test_format("root/proc/%d/fd/.keep", pid), "");
    REQUIRE(symlink(test_format("/dev/dri/%s", node),
                    test_format("root/proc/%d/fd/%d", pid, descriptor)) == 0);
}

static void write_client(int pid, int descriptor, const char *driver, int id, const char *lines)
{
    test_write("next",
               test_format("drm-driver:\t%s\ndrm-client-id:\t%d\ndrm-pdev:\t0000:03:00.0\n%s",
                           driver, id, lines));
    test_write(test_format("root/proc/%d/fdinfo/.keep", pid), "");
    REQUIRE(rename("next", test_format("root/proc/%d/fdinfo/%d", pid, descriptor)) == 0);
}

static void finish_clients(void *clients)
{
    gg_clients_finish(clients);
}

/* Finds the clients of PID, and takes their first reading. */
static struct gg_clients *follow(void)
{
    static struct gg_io io = {.root = "root"};
    static const struct gpugauge_gpu gpu = {
        .pci_address = "0000:03:00.0", .card = "card0", .render_node = "renderD128"};
    struct gg_clients *clients = test_allocate(sizeof *clients);
    *clients = (struct gg_clients){.gpu = &gpu, .io = &io};
    test_defer(finish_clients, clients);
    REQUIRE(gg_clients_scan(clients, PID));
    gg_clients_read(clients, 0);
    return clients;
}

TEST(a_duplicated_descriptor_counts_once_and_two_clients_add_up)
{
    static const int ids[] = {5, 5, 6};
    for (int i = 0; i < 3; i++)
        write_client(PID, i, "amdgpu", ids[i], "drm-memory-vram:\t1024 KiB\n");
    struct gg_clients *clients = follow();
    /* The engines appear only once they have been used. */
    for (int i = 0; i < 3; i++)
        write_client(
            PID, i, "amdgpu", ids[i],
            "drm-memory-vram:\t1024 KiB\ndrm-engine-gfx:\t100 ns\ndrm-engine-dec:\t400 ns\n");
    struct gg_client_work work = gg_clients_read(clients, 1000);
    CHECK(work.is_complete && work.has_class[GG_COMPUTE_ENGINES]);
    CHECK_EQUAL(work.busy_ns[GG_MAIN_ENGINES], 200);
    CHECK_EQUAL(work.busy_ns[GG_VIDEO_ENGINES], 800);
    CHECK_EQUAL(work.resident_bytes[GG_REGION_VRAM], 2 * MIB);
}

TEST(cycles_are_shared_by_capacity)
{
    const char *lines = "drm-cycles-rcs:\t%d\ndrm-total-cycles-rcs:\t%d\ndrm-cycles-ccs:\t%d\n"
                        "drm-total-cycles-ccs:\t%d\ndrm-engine-capacity-ccs:\t4\n";
    write_client(PID, 3, "xe", 1, test_format(lines, 10, 5000, 0, 5000));
    struct gg_clients *clients = follow();
    write_client(PID, 3, "xe", 1, test_format(lines, 60, 5200, 400, 5200));
    struct gg_client_work work = gg_clients_read(clients, 1000);
    CHECK_EQUAL(work.busy_ns[GG_GRAPHICS_ENGINES], 250);
    CHECK_EQUAL(work.busy_ns[GG_COMPUTE_ENGINES], 500);
    CHECK_EQUAL(work.busy_ns[GG_MAIN_ENGINES], 500);
    CHECK(!work.has_class[GG_VIDEO_ENGINES]);
}

#define GAP (-1)

/* Reads a client whose fdinfo is `format` with each pair of totals, 1000 ns apart. */
static void check_steps(const char *format, size_t count, const int (*steps)[3])
{
    write_client(PID, 3, "xe", 1, test_format(format, steps[0][0], steps[0][1]));
    struct gg_clients *clients = follow();
    for (size_t i = 1; i < count; i++) {
        write_client(PID, 3, "xe", 1, test_format(format, steps[i][0], steps[i][1]));
        struct gg_client_work work = gg_clients_read(clients, 1000);
        CHECK_EQUAL(work.is_complete ? work.busy_ns[GG_MAIN_ENGINES] : GAP, steps[i][2]);
    }
}

#define CHECK_STEPS(format, ...)                                                                   \
    check_steps(format, GG_COUNT(((const int[][3]){__VA_ARGS__})), (const int[][3]){__VA_ARGS__})
#define IN_NS "drm-engine-render:\t%d ns\ndrm-engine-copy:\t%d ns\n"
#define IN_CYCLES "drm-cycles-rcs:\t%d\ndrm-total-cycles-rcs:\t%d\n"

TEST(a_total_that_falls_for_a_while_is_not_counted_twice)
{
    CHECK_STEPS(IN_NS, {1000}, {995, 0, 0}, {1000, 0, 0}, {1300, 0, 300});
    CHECK_STEPS(IN_NS, {1000}, {200, 0, GAP}, {1100, 0, GAP}, {1400, 0, 300});
}

TEST(a_total_that_stays_down_gives_a_gap_and_then_the_load)
{
    CHECK_STEPS(IN_NS, {90000}, {100, 0, GAP}, {400, 0, GAP}, {700, 0, 300});
    CHECK_STEPS(IN_CYCLES, {500, 90000}, {550, 40, GAP}, {600, 140, GAP}, {650, 240, 500});
    CHECK_STEPS(IN_CYCLES, {500, 1000}, {10, 1100, GAP}, {60, 1200, GAP}, {110, 1300, 500});
}

TEST(a_timestamp_that_stands_still_gives_no_load)
{
    CHECK_STEPS(IN_CYCLES, {500, 1000}, {550, 1000, GAP});
}

TEST(rocm_work_is_not_taken_for_none)
{
    write_client(PID, 3, "amdgpu", 1, "drm-engine-gfx:\t100 ns\n");
    write_client(PID, 4, "none", 2, "");
    test_write("root/proc/77/fd/.keep", "");
    REQUIRE(symlink("/dev/kfd", "root/proc/77/fd/4") == 0);
    test_write("root/sys/class/kfd/kfd/proc/77/pasid", "");
    REQUIRE(mkdir("root/sys/class/kfd/kfd/proc/77/queues", 0777) == 0);
    struct gg_clients *clients = follow();
    CHECK(gg_clients_read(clients, 1000).has_class[GG_COMPUTE_ENGINES]);

    test_write("root/sys/class/kfd/kfd/proc/77/queues/0/type", "0");
    REQUIRE(gg_clients_scan(clients, PID));
    struct gg_client_work work = gg_clients_read(clients, 1000);
    CHECK(!work.has_class[GG_COMPUTE_ENGINES] && !work.has_class[GG_MAIN_ENGINES]);
    CHECK(work.has_class[GG_GRAPHICS_ENGINES] && work.has_class[GG_VIDEO_ENGINES]);
}

TEST(work_on_user_queues_is_not_taken_for_none)
{
    write_client(PID, 3, "amdgpu", 1, "drm-engine-dec:\t100 ns\n");
    test_write("root/sys/module/amdgpu/parameters/user_queue", "0\n");
    CHECK(gg_clients_read(follow(), 1000).has_class[GG_MAIN_ENGINES]);

    test_write("root/sys/module/amdgpu/parameters/user_queue", "-1\n");
    struct gg_clients *clients = follow();
    struct gg_client_work work = gg_clients_read(clients, 1000);
    CHECK(!work.has_class[GG_MAIN_ENGINES] && work.has_class[GG_VIDEO_ENGINES]);
    write_client(PID, 3, "amdgpu", 1, "drm-engine-gfx:\t100 ns\n");
    work = gg_clients_read(clients, 1000);
    CHECK(work.has_class[GG_MAIN_ENGINES] && work.has_class[GG_COMPUTE_ENGINES]);
}

TEST(work_done_before_a_client_was_found_makes_a_gap)
{
    write_client(PID, 3, "i915", 1, "drm-engine-render:\t1000 ns\n");
    struct gg_clients *clients = follow();
    write_client(PID, 4, "i915", 2, "drm-engine-render:\t999999 ns\n");
    REQUIRE(gg_clients_scan(clients, PID));
    CHECK(!gg_clients_read(clients, 1000).is_complete);
    CHECK(gg_clients_read(clients, 1000).is_complete);
}

TEST(other_gpus_are_left_out)
{
    write_client(PID, 3, "xe", 1, "");
    open_node(PID, 3, "renderD129");
    test_write("root/proc/77/fdinfo/4",
               "drm-driver: xe\ndrm-client-id: 2\ndrm-pdev: 0000:04:00.0\n");
    CHECK_EQUAL(follow()->count, 0);
}

static void destroy_machine(void *machine)
{
    gpugauge_machine_destroy(machine);
}

static void destroy_catalog(void *catalog)
{
    gpugauge_catalog_destroy(catalog);
}

static void destroy_sampler(void *sampler)
{
    gpugauge_sampler_destroy(sampler);
}

static struct gpugauge_sampler *start(const char *formula)
{
    test_write("root/sys/class/drm/card0/device/uevent",
               "DRIVER=msm\nPCI_SLOT_NAME=0000:03:00.0\n");
    struct gpugauge_machine *machine = test_defer(destroy_machine, gpugauge_machine_create("root"));
    struct gpugauge_catalog *catalog = test_defer(destroy_catalog, gpugauge_catalog_create());
    REQUIRE(gpugauge_catalog_define(catalog, "mine", formula) == 0);
    struct gpugauge_sampler *sampler =
        test_defer(destroy_sampler,
                   gpugauge_sampler_create(machine, gpugauge_machine_gpu_at(machine, 0), catalog));
    REQUIRE(gpugauge_sampler_add_metric(sampler, "mine") == 0);
    gpugauge_sampler_set_process(sampler, PID);
    REQUIRE(gpugauge_sampler_start(sampler) == 0);
    return sampler;
}

/* A time that the samples have passed. */
static uint64_t settle(struct gpugauge_sampler *sampler)
{
    uint64_t time_ns = 0;
    for (int round = 0; round < 2; round++) {
        time_ns = gpugauge_now_ns();
        while (gpugauge_sampler_settled_ns(sampler) <= time_ns)
            gpugauge_sampler_flush(sampler, GG_SECOND);
    }
    return time_ns;
}

static double rise_of(const char *counter)
{
    write_client(PID, 3, "msm", 1, "drm-engine-gpu:\t1000 ns\n");
    write_client(88, 3, "msm", 2, "drm-engine-gpu:\t1000 ns\n");
    struct gpugauge_sampler *sampler = start(counter);
    uint64_t begin_ns = settle(sampler);
    settle(sampler);
    write_client(PID, 3, "msm", 1, "drm-engine-gpu:\t1500 ns\n");
    write_client(88, 3, "msm", 2, "drm-engine-gpu:\t1030 ns\n");
    settle(sampler);
    struct gpugauge_value value;
    gpugauge_sampler_read(sampler, begin_ns, settle(sampler), &value);
    return value.number;
}

TEST(the_game_counts_alone)
{
    CHECK_NEAR(rise_of("fdinfo.main_busy_ns"), 500, 1e-6);
}

TEST(the_device_counts_every_process)
{
    test_write("root/proc/2/comm", "kthreadd\n");
    CHECK_NEAR(rise_of("clients.main_busy_ns"), 530, 1e-6);
}

static struct gpugauge_value describe(const char *formula)
{
    struct gpugauge_value value;
    gpugauge_sampler_describe(start(formula), 0, &value);
    return value;
}

TEST(a_container_s_processes_are_not_the_device)
{
    write_client(PID, 3, "msm", 1, "drm-engine-gpu:\t1000 ns\n");
    test_write("root/proc/2/comm", "bash\n");
    CHECK_CONTAINS(describe("gpu_load_pct").reason, "does not show them all");
}

TEST(a_driver_without_usage_says_so)
{
    test_write("root/proc/77/fdinfo/3", "pos:\t0\n");
    open_node(PID, 3, "card0");
    struct gpugauge_value value = describe("game_gpu_load_pct");
    CHECK_EQUAL(value.status, GPUGAUGE_DRIVER_TOO_OLD);
    CHECK_CONTAINS(value.reason, "msm driver gives no usage per process");
}
