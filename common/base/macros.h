/* Macros for all code, including the libraries that run in the game. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GG_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define GG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GG_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Durations are in nanoseconds. */
#define GG_MICROSECOND UINT64_C(1000)
#define GG_MILLISECOND UINT64_C(1000000)
#define GG_SECOND UINT64_C(1000000000)

/* PCI vendor ids. */
#define GG_VENDOR_AMD 0x1002
#define GG_VENDOR_INTEL 0x8086
#define GG_VENDOR_NVIDIA 0x10de
