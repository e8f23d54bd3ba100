/* What OA needs from a kernel driver. Failure is false or -1, with errno. */
#pragma once

#include "backends/intel/oa-clock.h"
#include "backends/intel/oa-program.h"

struct gg_oa_device {
    const struct gg_oa_driver *driver;
    struct gg_io *io;
    int node; /* the render node */
    struct gg_oa_hardware hardware;
    struct gg_oa_unit_info {
        bool exists;
        uint32_t id;
        uint64_t timestamp_hz;
        /* An engine whose timestamp is in step with the unit's, though perhaps at a lower rate. */
        uint64_t engine_hz;
        uint16_t engine_class, engine_instance, gt;
    } units[GG_OA_UNITS];
};

/* Receives the contents of a read. A loss may be announced before the reports that precede it. */
struct gg_oa_callbacks {
    void (*report)(void *context, const uint8_t *report);
    void (*reports_lost)(void *context);
    void (*overflowed)(void *context); /* and the unit was restarted */
    void *context;
};

struct gg_oa_driver {
    const char *name;
    const char *paranoid_sysctl;
    /* Fills in the hardware and the units. */
    bool (*describe)(struct gg_oa_device *device);
    /* Returns the config's id. */
    int (*add_config)(struct gg_oa_device *device, const struct gg_oa_program *program);
    bool (*remove_config)(struct gg_oa_device *device, uint64_t id);
    /* Returns a running stream that never blocks. Reports are 2^(exponent + 1) ticks apart. */
    int (*open_stream)(struct gg_oa_device *device, unsigned unit, uint64_t config_id,
                       const struct gg_oa_layout *layout, unsigned exponent);
    /* One read into `buffer`. Returns its length, which is 0 if no report is pending. */
    ssize_t (*read_stream)(struct gg_oa_device *device, int stream,
                           const struct gg_oa_layout *layout, uint8_t *buffer, size_t size,
                           const struct gg_oa_callbacks *callbacks);
    /* The pair's ticks are the engine's. */
    bool (*read_clock)(struct gg_oa_device *device, unsigned unit, struct gg_oa_clock_pair *pair);
};

extern const struct gg_oa_driver gg_oa_i915;
extern const struct gg_oa_driver gg_oa_xe;

/* ioctl(), repeated while it is interrupted. For use inside a gg_io_query callback. */
int gg_oa_ioctl(int node, unsigned long request, void *argument);
/* read() through gg_io. Returns 0 for EAGAIN. */
ssize_t gg_oa_read_bytes(struct gg_io *io, int stream, uint8_t *buffer, size_t size);

/* Parses the result of i915's topology query into the subslice mask and the EU count. */
bool gg_i915_parse_topology(struct gg_oa_hardware *hardware, const uint8_t *result, size_t size);
