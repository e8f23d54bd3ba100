/* The parts of the rig for amdgpu. Registers go by their byte offsets. */
#pragma once

#include "tests/drivers/gpu.h"

/* amdgpu.c: a time in ticks of this chip's clock. */
uint64_t amd_ticks(uint64_t ns);

/* amd-packets.c: runs a buffer of PM4 packets. */
void amd_play(uint64_t address, uint32_t word_count);

/* radv-queries.c. Copying is false unless the dispatch is RADV's copy of query results. */
void amd_sample_statistics(uint64_t address);
bool radv_copy_query_results(uint32_t group_count);

/* amd-registers.c */
void amd_set_register(uint32_t offset, uint32_t value);
uint32_t amd_register(uint32_t offset);
uint64_t amd_read_counter(uint32_t offset);

/* amd-pstate.c. Setting returns 0 or an errno. */
uint32_t amd_get_pstate(void);
int amd_set_pstate(uint32_t context, uint32_t pstate);
void amd_free_context(uint32_t context);
