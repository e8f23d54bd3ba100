/* The GPU's view of memory: the shim's buffers, and the addresses that they are bound to. Buffers
 * and addresses belong to the descriptor that made them. */
#pragma once

#include "tests/drivers/rig.h"

void memory_add_buffer(int file, uint32_t handle, uint64_t size, uint64_t mmap_offset);
void memory_close_buffer(int file, uint32_t handle);
void *memory_of_buffer(int file, uint32_t handle);

/* Replaces what the range was bound to. A handle of 0 leaves it unbound. */
void memory_bind(int file, uint64_t address, uint64_t size, uint32_t handle, uint64_t offset);

/* Chooses whose addresses the functions below take. */
void memory_use(int file);
/* NULL unless all of the range is in one binding. */
void *memory_find(uint64_t address, uint64_t size);
/* These abort where a GPU would fault. */
void *memory_at(uint64_t address, uint64_t size);
uint64_t memory_read(uint64_t address, size_t size);
void memory_write(uint64_t address, uint64_t value, size_t size);
