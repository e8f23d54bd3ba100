#include "backends/nvidia/cupti/pass.h"

#include <stdlib.h>

static bool create_host(const struct gg_cupti_chip *chip, void **host,
                        struct gg_cupti_failure *failure)
{
    struct gg_cupti_host request = {.type = GG_CUPTI_PROFILER_TYPE_PM_SAMPLING,
                                    .chip = chip->name,
                                    .availability = chip->availability};
    if (!gg_cuptiProfilerHostInitialize(chip->library, &request, NULL))
        return gg_cupti_fail(failure, GPUGAUGE_DRIVER_TOO_OLD, "install a later CUPTI",
                             "this CUPTI cannot sample the chip %s", chip->name);
    *host = request.host;
    return true;
}

static void destroy_host(const struct gg_cupti_chip *chip, void *host)
{
    if (host)
        gg_cuptiProfilerHostDeinitialize(chip->library, &(struct gg_cupti_object){.object = host},
                                         NULL);
}

/* Each name gets a new host object, since one that has refused a name refuses all later ones. */
static bool has_metric(const struct gg_cupti_chip *chip, const char *name,
                       struct gg_cupti_failure *failure)
{
    struct gg_cupti_metrics metrics = {.names = &name, .count = 1};
    bool exists = *name && create_host(chip, &metrics.host, failure) &&
                  gg_cuptiProfilerHostConfigAddMetrics(chip->library, &metrics, NULL);
    destroy_host(chip, metrics.host);
    return exists;
}

static bool is_metric(const char *weight)
{
    return *weight && strcmp(weight, GG_CUPTI_TIME) != 0;
}

bool gg_cupti_look_up(const struct gg_cupti_chip *chip, const struct gg_cupti_term *terms,
                      struct gg_cupti_choice *choices, struct gg_cupti_failure *failure)
{
    for (size_t i = 0; i < GG_CUPTI_COUNTERS && !failure->status; i++) {
        const struct gg_cupti_term *term = &terms[i];
        choices[i] = (struct gg_cupti_choice){.fit = GG_CUPTI_FITS};
        if (!*term->names[0])
            choices[i].fit = GG_CUPTI_LEFT_OUT;
        else if (is_metric(term->weight) && !has_metric(chip, term->weight, failure))
            choices[i].fit = GG_CUPTI_UNKNOWN_WEIGHT;
        else if (has_metric(chip, term->names[0], failure))
            choices[i].name = 0;
        else if (has_metric(chip, term->names[1], failure))
            choices[i].name = 1;
        else
            choices[i].fit = GG_CUPTI_UNKNOWN_METRIC;
    }
    return !failure->status;
}

size_t gg_cupti_pass_find(const struct gg_cupti_pass *pass, const char *name)
{
    size_t i = 0;
    while (i < pass->count && strcmp(pass->names[i], name) != 0)
        i++;
    return i;
}

static void add_term(struct gg_cupti_pass *pass, const struct gg_cupti_term *term,
                     struct gg_cupti_choice choice)
{
    if (gg_cupti_pass_find(pass, term->names[choice.name]) == pass->count)
        pass->names[pass->count++] = term->names[choice.name];
    if (is_metric(term->weight) && gg_cupti_pass_find(pass, term->weight) == pass->count)
        pass->names[pass->count++] = term->weight;
}

void gg_cupti_pass_finish(struct gg_cupti_pass *pass, const struct gg_cupti_chip *chip)
{
    destroy_host(chip, pass->host);
    free(pass->image);
    pass->host = NULL;
    pass->image = NULL;
}

/* Builds the pass's image, and returns how many passes it really needs; 0 on failure. All names go
 * in one call to a new host object, since CUPTI starts another pass with each call. */
static size_t build(struct gg_cupti_pass *pass, const struct gg_cupti_chip *chip,
                    struct gg_cupti_failure *failure)
{
    const struct gg_cupti_library *library = chip->library;
    gg_cupti_pass_finish(pass, chip);
    if (!create_host(chip, &pass->host, failure))
        return 0;
    struct gg_cupti_metrics metrics = {.host = pass->host, .names = pass->names, pass->count};
    struct gg_cupti_config_size size = {.host = pass->host};
    if (!gg_cuptiProfilerHostConfigAddMetrics(library, &metrics, failure) ||
        !gg_cuptiProfilerHostGetConfigImageSize(library, &size, failure))
        return 0;
    pass->image_size = size.image_size;
    if (!(pass->image = calloc(1, pass->image_size)))
        return gg_cupti_fail(failure, GPUGAUGE_FAILED, "", "out of memory");
    struct gg_cupti_config_image image = {.host = pass->host, pass->image_size, pass->image};
    struct gg_cupti_passes passes = {.image_size = pass->image_size, pass->image};
    bool is_built = gg_cuptiProfilerHostGetConfigImage(library, &image, failure) &&
                    gg_cuptiProfilerHostGetNumOfPasses(library, &passes, failure);
    return is_built ? GG_MAX(passes.passes, 1) : 0;
}

static bool fits_alone(const struct gg_cupti_chip *chip, const struct gg_cupti_term *term,
                       struct gg_cupti_choice choice)
{
    struct gg_cupti_pass pass = {0};
    add_term(&pass, term, choice);
    size_t passes = build(&pass, chip, &(struct gg_cupti_failure){0});
    gg_cupti_pass_finish(&pass, chip);
    return passes == 1;
}

bool gg_cupti_pass_init(struct gg_cupti_pass *pass, const struct gg_cupti_chip *chip,
                        const struct gg_cupti_term *terms, struct gg_cupti_choice *choices,
                        struct gg_cupti_failure *failure)
{
    if (!gg_cupti_look_up(chip, terms, choices, failure))
        return false;
    for (size_t i = 0; i < GG_CUPTI_COUNTERS; i++) {
        if (choices[i].fit == GG_CUPTI_FITS)
            add_term(pass, &terms[i], choices[i]);
    }
    size_t passes = build(pass, chip, failure);
    if (passes <= 1)
        return passes == 1;

    pass->count = 0;
    for (size_t i = 0; passes && i < GG_CUPTI_COUNTERS; i++) {
        if (choices[i].fit != GG_CUPTI_FITS)
            continue;
        size_t count = pass->count;
        add_term(pass, &terms[i], choices[i]);
        passes = build(pass, chip, failure);
        if (passes > 1) {
            pass->count = count;
            choices[i].fit =
                fits_alone(chip, &terms[i], choices[i]) ? GG_CUPTI_CROWDED_OUT : GG_CUPTI_TOO_BIG;
        }
    }
    return passes && build(pass, chip, failure);
}
