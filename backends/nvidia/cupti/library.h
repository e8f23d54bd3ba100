/* Finding and loading CUPTI, which comes with the CUDA toolkit and not with the driver. */
#pragma once

#include "backends/nvidia/cupti/abi.h"
#include "backends/nvidia/cupti/failure.h"

#define GG_CUPTI_SPARE_BYTES 256

struct gg_cupti_library {
#define X(call, type, last) int (*(call))(struct gg_cupti_##type *);
    GG_CUPTI_CALLS(X)
#undef X
    size_t device;  /* CUDA's index of the GPU */
    int capability; /* 86 for compute capability 8.6 */
};

/* Loads a CUPTI that suits the driver, and starts CUDA without a context. Neither is ever
 * unloaded, since they leave threads and exit handlers behind. */
bool gg_cupti_load(struct gg_cupti_library *library, const char *pci_address,
                   struct gg_cupti_failure *failure);

/* For each CALL, defines gg_CALL(library, parameters, failure), which is true on success.
 * CUPTI zeroes the members that an older structure lacks, past its `size` (13.2 does so in
 * cuptiProfilerHostInitialize). So it gets a copy with room to spare. */
#define X(call, type, last)                                                                        \
    static inline bool gg_##call(const struct gg_cupti_library *library,                           \
                                 struct gg_cupti_##type *parameters,                               \
                                 struct gg_cupti_failure *failure)                                 \
    {                                                                                              \
        struct {                                                                                   \
            struct gg_cupti_##type known;                                                          \
            uint8_t room[GG_CUPTI_SPARE_BYTES];                                                    \
        } copy = {.known = *parameters};                                                           \
        copy.known.size = GG_CUPTI_SIZE(type, last);                                               \
        int result = library->call(&copy.known);                                                   \
        *parameters = copy.known;                                                                  \
        if (result != GG_CUPTI_SUCCESS && failure)                                                 \
            gg_cupti_fail_call(failure, #call, result);                                            \
        return result == GG_CUPTI_SUCCESS;                                                         \
    }
GG_CUPTI_CALLS(X)
#undef X
