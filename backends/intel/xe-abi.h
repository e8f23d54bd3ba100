/* The part of the xe driver's interface that we use. Debian 12 has no xe_drm.h. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

enum gg_xe_query_id {
    GG_XE_QUERY_ENGINES = 0,
    GG_XE_QUERY_REGIONS = 1,
    GG_XE_QUERY_CONFIG = 2,
    GG_XE_QUERY_GT_LIST = 3,
    GG_XE_QUERY_TOPOLOGY = 5,
    GG_XE_QUERY_ENGINE_CYCLES = 6,
    GG_XE_QUERY_OA_UNITS = 8,
};

struct gg_xe_query {
    uint64_t extensions;
    uint32_t id;
    uint32_t size; /* 0 queries the size; then it must be exact */
    uint64_t data;
    uint64_t reserved[2];
};

#define GG_XE_ENGINE_CLASS_COMPUTE 4

struct gg_xe_engine_id {
    uint16_t engine_class, instance, gt, pad;
};

/* Where the entries begin in the lists of engines, regions, the config and GTs, after a count. */
#define GG_XE_LIST_START 8

struct gg_xe_engine {
    struct gg_xe_engine_id id;
    uint64_t reserved[3];
};

struct gg_xe_region {
    uint16_t memory_class, instance;
    uint32_t min_page_size;
    uint64_t total_bytes;
    uint64_t used_bytes;
    uint64_t unused[8];
};

struct gg_xe_gt {
    uint16_t type, tile, id, pad[3];
    uint32_t reference_hz;
    uint64_t unused[10];
};

enum gg_xe_topology_type {
    GG_XE_TOPOLOGY_GEOMETRY_DSS = 1,
    GG_XE_TOPOLOGY_COMPUTE_DSS = 2,
    GG_XE_TOPOLOGY_L3_BANKS = 3,
    GG_XE_TOPOLOGY_EUS_PER_DSS = 4,
    GG_XE_TOPOLOGY_SIMD16_EUS_PER_DSS = 5,
};

/* Its mask follows, without padding. */
struct gg_xe_topology {
    uint16_t gt, type;
    uint32_t mask_size;
};

struct gg_xe_engine_cycles {
    struct gg_xe_engine_id engine;
    int32_t clock_id;
    uint32_t width;
    uint64_t cycles;
    uint64_t began_ns;
    uint64_t took_ns;
};

enum gg_xe_unit_type {
    GG_XE_UNIT_OAG = 0,
    GG_XE_UNIT_OAM = 1,
    GG_XE_UNIT_OAM_SAG = 2
};

#define GG_XE_UNITS_START 16

/* Its engines follow. */
struct gg_xe_oa_unit {
    uint64_t extensions;
    uint32_t id, type;
    uint64_t capabilities;
    uint64_t timestamp_hz;
    uint64_t unused[4];
    uint64_t engine_count;
};

enum gg_xe_operation {
    GG_XE_OPEN_STREAM = 0,
    GG_XE_ADD_CONFIG = 1,
    GG_XE_REMOVE_CONFIG = 2
};

struct gg_xe_observation {
    uint64_t extensions;
    uint64_t type; /* 0 is OA */
    uint64_t operation;
    uint64_t parameter;
};

enum gg_xe_property_id {
    GG_XE_PROPERTY_UNIT = 1,
    GG_XE_PROPERTY_SAMPLE = 2,
    GG_XE_PROPERTY_CONFIG = 3,
    GG_XE_PROPERTY_FORMAT = 4,
    GG_XE_PROPERTY_EXPONENT = 5,
};

struct gg_xe_property {
    uint64_t next;
    uint32_t extension; /* 0 sets a property */
    uint32_t pad;
    uint32_t id;
    uint32_t pad2;
    uint64_t value;
    uint64_t reserved[2];
};

struct gg_xe_oa_config {
    uint64_t extensions;
    char uuid[36];
    uint32_t write_count;
    uint64_t writes;
};

#define GG_XE_REPORT_LOST 1
#define GG_XE_BUFFER_OVERFLOW 2

struct gg_xe_stream_status {
    uint64_t extensions;
    uint64_t bits;
    uint64_t reserved[3];
};

#define GG_XE_IOCTL_QUERY _IOWR('d', 0x40, struct gg_xe_query)
#define GG_XE_IOCTL_OBSERVATION _IOW('d', 0x4b, struct gg_xe_observation)
#define GG_XE_STREAM_ENABLE _IO('i', 0)
#define GG_XE_STREAM_DISABLE _IO('i', 1)
#define GG_XE_STREAM_STATUS _IO('i', 3)

#define GG_XE_ASSERT(type, size, member, offset)                                                   \
    static_assert(sizeof(struct type) == (size) && offsetof(struct type, member) == (offset), #type)
GG_XE_ASSERT(gg_xe_query, 40, data, 16);
GG_XE_ASSERT(gg_xe_engine, 32, id.gt, 4);
GG_XE_ASSERT(gg_xe_region, 88, used_bytes, 16);
GG_XE_ASSERT(gg_xe_gt, 96, reference_hz, 12);
GG_XE_ASSERT(gg_xe_topology, 8, mask_size, 4);
GG_XE_ASSERT(gg_xe_engine_cycles, 40, cycles, 16);
GG_XE_ASSERT(gg_xe_oa_unit, 72, timestamp_hz, 24);
GG_XE_ASSERT(gg_xe_observation, 32, operation, 16);
GG_XE_ASSERT(gg_xe_property, 48, value, 24);
GG_XE_ASSERT(gg_xe_oa_config, 56, write_count, 44);
GG_XE_ASSERT(gg_xe_stream_status, 40, bits, 8);
#undef GG_XE_ASSERT
