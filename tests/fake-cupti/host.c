/* CUPTI's host calls. NVIDIA's own library answers them if `real` names it. Without it, each
 * metric with a planted value exists, and all fit one pass. */
#include "tests/fake-cupti/fake.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NAMES 128

struct host {
    void *real;
    char *names[MAX_NAMES];
    size_t count;
};

/* Returns 0 if there is no real library. */
static int forward(const char *call, void *parameters)
{
    const char *path = fake_text("real", NULL);
    if (!path)
        return 0;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    int (*function)(void *) = library ? (int (*)(void *))dlsym(library, call) : NULL;
    return function ? function(parameters) : GG_CUPTI_ERROR_UNKNOWN;
}

/* `object` is the member of the parameters that holds our host object. */
static int forward_for(const char *call, void *parameters, void **object)
{
    struct host *host = *object;
    *object = host->real;
    int result = forward(call, parameters);
    *object = host;
    return result;
}

CALL(cuptiProfilerHostInitialize, struct gg_cupti_host *request)
{
    /* Since 13.2, CUPTI zeroes its newer members whatever the size says. Later ones may have more.
     */
    memset(request + 1, 0, 128);
    /* Only a real GPU could give an image of its counters. */
    struct gg_cupti_host by_name = *request;
    by_name.availability = NULL;
    int result = request->availability ? forward(__func__, &by_name) : FAKE_INVALID_PARAMETER;
    struct host *host = result ? NULL : calloc(1, sizeof *host);
    if (host)
        host->real = by_name.host;
    request->host = host;
    return result;
}

CALL(cuptiProfilerHostDeinitialize, struct gg_cupti_object *request)
{
    int result = forward_for(__func__, request, &request->object);
    struct host *host = request->object;
    for (size_t i = 0; i < host->count; i++)
        free(host->names[i]);
    free(host);
    return result;
}

CALL(cuptiProfilerHostConfigAddMetrics, struct gg_cupti_metrics *request)
{
    struct host *host = request->host;
    int result = forward_for(__func__, request, &request->host);
    for (size_t i = 0; i < request->count && !result; i++) {
        if (host->count == MAX_NAMES ||
            (!host->real && !fake_metric(request->names[i], (struct fake_work){0}, &(double){0})))
            return FAKE_INVALID_PARAMETER;
        host->names[host->count++] = strdup(request->names[i]);
    }
    return result;
}

CALL(cuptiProfilerHostGetConfigImageSize, struct gg_cupti_config_size *request)
{
    request->image_size = 1;
    return forward_for(__func__, request, &request->host);
}

CALL(cuptiProfilerHostGetConfigImage, struct gg_cupti_config_image *request)
{
    return forward_for(__func__, request, &request->host);
}

CALL(cuptiProfilerHostGetNumOfPasses, struct gg_cupti_passes *request)
{
    request->passes = 1;
    return forward(__func__, request);
}

size_t fake_passes(const uint8_t *image, size_t size)
{
    struct gg_cupti_passes request = {sizeof request, NULL, size, (uint8_t *)image, 0};
    return cuptiProfilerHostGetNumOfPasses(&request) ? 0 : request.passes;
}

CALL(cuptiProfilerHostEvaluateToGpuValues, struct gg_cupti_evaluation *request)
{
    const struct host *host = request->host;
    const struct fake_image *image = (const struct fake_image *)request->image;
    for (size_t i = 0; i < request->count; i++) {
        bool is_configured = false;
        for (size_t j = 0; j < host->count; j++)
            is_configured |= strcmp(host->names[j], request->names[i]) == 0;
        if (!is_configured || request->index >= image->count ||
            !fake_metric(request->names[i], image->samples[request->index].work,
                         &request->values[i]))
            return FAKE_INVALID_PARAMETER;
    }
    return 0;
}
