/* Facts about the system. Every machine has the same keys. A fact that a snapshot lacks is unknown,
 * and is never filled in from the local machine. */
#include "backends/core/gpu.h"
#include "common/base/number.h"
#include "counters/machine/facts.h"

#include <hwloc.h>
#include <linux/capability.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#define FIELD_SIZE 256

/* Returns `value`, which is empty if there is no such file or key. */
static char *read_field(struct gg_io *io, const char *path, const char *key, char value[FIELD_SIZE])
{
    char text[8192];
    if (gg_io_read(io, text, sizeof text, "%s", path) < 0 ||
        !gg_find_field(text, key, value, FIELD_SIZE))
        value[0] = '\0';
    return value;
}

/* The host's name is left out, since this may be recorded. */
static ssize_t query_kernel(void *context, void *reply, size_t size)
{
    (void)context, (void)size;
    struct utsname system;
    if (uname(&system) != 0)
        return -1;
    struct utsname *names = reply;
    snprintf(names->release, sizeof names->release, "%s", system.release);
    snprintf(names->machine, sizeof names->machine, "%s", system.machine);
    return sizeof *names;
}

static void add_software(struct gpugauge_facts *facts, struct gg_io *io)
{
    char text[FIELD_SIZE];
    if (!*read_field(io, "/etc/os-release", "PRETTY_NAME", text))
        read_field(io, "/usr/lib/os-release", "PRETTY_NAME", text);
    char *name = text;
    if (*name == '"' || *name == '\'') {
        name++;
        *strchrnul(name, text[0]) = '\0';
    }
    gg_facts_add_text(facts, "os", "OS", name);

    struct utsname system = {0};
    gg_io_query(io, query_kernel, NULL, &system, sizeof system, "uname");
    system.release[sizeof system.release - 1] = system.machine[sizeof system.machine - 1] = '\0';
    gg_io_read_line(io, system.release, sizeof system.release, "/proc/sys/kernel/osrelease");
    gg_io_read_line(io, system.machine, sizeof system.machine, "/proc/sys/kernel/arch");
    gg_facts_add_text(facts, "kernel", "Kernel", system.release);
    gg_facts_add_text(facts, "architecture", "Architecture", system.machine);
}

static void add_hardware(struct gpugauge_facts *facts, struct gg_io *io)
{
    char text[FIELD_SIZE];
    /* ARM's cpuinfo has no model, but the board has a name. */
    if (!*read_field(io, "/proc/cpuinfo", "model name", text))
        gg_io_read_line(io, text, sizeof text, "/sys/firmware/devicetree/base/model");
    gg_facts_add_text(facts, "cpu", "CPU", text);

    double kib = gg_parse_number(read_field(io, "/proc/meminfo", "MemTotal", text), NULL);
    gg_facts_add_number(facts, "memory_mib", "Memory (MiB)", kib > 0 ? round(kib / 1024) : NAN);
}

static hwloc_topology_t load_topology(void)
{
    /* I/O devices are left out, as by default: listing them would wake GPUs. */
    const unsigned long flags =
        HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
    hwloc_topology_t topology;
    /* Without sysfs, hwloc prints a complaint. */
    if (!gg_io_exists(&(struct gg_io){0}, "/sys/devices/system/cpu") ||
        hwloc_topology_init(&topology) != 0)
        return NULL;
    if (hwloc_topology_set_flags(topology, flags) == 0 && hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

static const struct {
    const char *key;
    const char *label;
    hwloc_obj_type_t type;
} levels[] = {
    {"cpu_packages", "CPU packages", HWLOC_OBJ_PACKAGE},
    {"cpu_cores", "CPU cores", HWLOC_OBJ_CORE},
    {"cpu_threads", "CPU threads", HWLOC_OBJ_PU},
    {"numa_nodes", "NUMA nodes", HWLOC_OBJ_NUMANODE},
};

static ssize_t query_topology(void *context, void *reply, size_t size)
{
    (void)context;
    hwloc_topology_t topology = load_topology();
    if (!topology)
        return -1;
    for (size_t i = 0; i < GG_COUNT(levels); i++)
        ((int32_t *)reply)[i] = hwloc_get_nbobjs_by_type(topology, levels[i].type);
    hwloc_topology_destroy(topology);
    return (ssize_t)size;
}

static void add_topology(struct gpugauge_facts *facts, struct gg_io *io)
{
    int32_t counts[GG_COUNT(levels)] = {0};
    gg_io_query(io, query_topology, NULL, counts, sizeof counts, "topology");
    for (size_t i = 0; i < GG_COUNT(levels); i++)
        gg_facts_add_number(facts, levels[i].key, levels[i].label,
                            counts[i] > 0 ? (double)counts[i] : NAN);
}

static ssize_t query_is_root(void *context, void *reply, size_t size)
{
    (void)context;
    *(uint8_t *)reply = geteuid() == 0;
    return (ssize_t)size;
}

static void add_privileges(struct gpugauge_facts *facts, struct gg_io *io)
{
    char text[FIELD_SIZE] = "";
    uint8_t is_root = 0;
    if (gg_io_query(io, query_is_root, NULL, &is_root, sizeof is_root, "is root") >= 0) {
        uint64_t capabilities =
            strtoull(read_field(io, "/proc/self/status", "CapEff", text), NULL, 16);
        snprintf(text, sizeof text, "%s%s%s", is_root ? "root" : "ordinary user",
                 capabilities >> CAP_SYS_ADMIN & 1 ? ", CAP_SYS_ADMIN" : "",
                 capabilities >> CAP_PERFMON & 1 ? ", CAP_PERFMON" : "");
    }
    gg_facts_add_text(facts, "privileges", "Privileges", text);

    static const struct {
        const char *key;
        const char *label;
        const char *path;
    } settings[] = {
        {"perf_event_paranoid", "perf paranoid", "kernel/perf_event_paranoid"},
        {"i915_perf_stream_paranoid", "i915 paranoid", "dev/i915/perf_stream_paranoid"},
        {"xe_observation_paranoid", "xe paranoid", "dev/xe/observation_paranoid"},
    };
    for (size_t i = 0; i < GG_COUNT(settings); i++) {
        int64_t level;
        bool known = gg_io_read_integer(io, &level, "/proc/sys/%s", settings[i].path);
        gg_facts_add_number(facts, settings[i].key, settings[i].label, known ? (double)level : NAN);
    }
}

struct gpugauge_facts *gpugauge_machine_read_facts(const struct gpugauge_machine *machine)
{
    struct gpugauge_facts *facts = gg_facts_create();
    if (!facts)
        return NULL;
    struct gg_io io = {.root = machine->root};
    gg_facts_add_text(facts, "gpugauge_version", "gpugauge", gpugauge_version());
    gg_facts_add_text(facts, "root", "Read from", machine->root);
    add_software(facts, &io);
    add_hardware(facts, &io);
    add_topology(facts, &io);
    add_privileges(facts, &io);
    return facts;
}
