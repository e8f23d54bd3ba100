/* Experiments on a simulated game, whose costs are known. */
#include "monitor/frames/limit.h"
#include "monitor/modules/overrides/experiment.h"
#include "tests/support/test.h"

#include <math.h>

#define LAG_FRAMES 2
#define COMPILE_MS 400

/* Costs are in ms a frame. The CPU and the GPU work side by side. */
struct model {
    double code, calls, vertices, blending, shading, textures, compute, cap;
    bool no_gpu_times, software;
    enum gg_override misses; /* this override misses a tenth of the draws, which cost the most */
    bool culls;              /* it draws half as much when its pixels are not shaded */
    bool bursts;             /* two of three presents come at once */
    double scatter;          /* of single frames */
    double wander;           /* of the machine's speed, which keeps a level for about a second */
    double drift;            /* of that speed, per second */
    double hitches;          /* the chance of a frame of 100 ms more */
    double growth;           /* of the scene, per second; its draws grow too */
    double change_s;         /* when the scene triples, or 0 */
};

struct simulation {
    struct model model;
    uint64_t now_ns, frames;
    double wander, owed_ms;
    uint32_t compiled;
    enum gg_override queue[LAG_FRAMES];
    struct gg_draw_counters counters;
};

static double uniform(void)
{
    return ((double)(test_random() >> 11) + 0.5) / 0x1p53;
}

static double normal(void)
{
    return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

static double gpu_cost(const struct model *model, enum gg_override override)
{
    const double parts[] = {model->vertices, model->blending, model->shading, model->textures};
    const size_t kept = override == GG_OVERRIDE_NONE || override == model->misses
                            ? GG_COUNT(parts)
                            : (size_t)(override - GG_OVERRIDE_NO_DRAWS);
    double ms = 0;
    for (size_t i = 0; i < kept; i++)
        ms += parts[i];
    return model->compute + (model->culls && override == GG_OVERRIDE_SCISSOR ? ms / 2 : ms);
}

static void count_draws(struct simulation *game, enum gg_override override, double size)
{
    const bool is_culled = game->model.culls && override == GG_OVERRIDE_SCISSOR;
    const uint32_t draws = (uint32_t)(size * (is_culled ? 500 : 1000));
    const uint32_t missed = override && override == game->model.misses ? draws / 10 : 0;
    game->counters.presents++;
    game->counters.draws[override][GG_DRAW_OVERRIDDEN] += draws - missed;
    game->counters.draws[override][GG_DRAW_MISSED] += missed;
}

static struct gg_frame next_frame(struct simulation *game, enum gg_override asked)
{
    const struct model *model = &game->model;
    const enum gg_override override = game->queue[game->frames % LAG_FRAMES];
    game->queue[game->frames++ % LAG_FRAMES] = asked;
    const double s = (double)game->now_ns / 1e9;
    const double size = exp(model->growth * s) * (model->change_s && s > model->change_s ? 3 : 1);
    const double speed = size * exp(game->wander + model->drift * s + model->scatter * normal());
    const double gpu_ms = speed * gpu_cost(model, override);
    const double cpu_ms =
        speed * (model->code + (override == GG_OVERRIDE_NO_DRAWS ? 0 : model->calls));
    const double usual_ms = fmax(fmax(gpu_ms, cpu_ms), model->cap);
    game->owed_ms += usual_ms + (uniform() < model->hitches ? 100 : 0) +
                     (game->compiled >> override & 1 ? 0 : COMPILE_MS);
    game->compiled |= 1u << override;
    const double ms = model->bursts && game->frames % 3 ? usual_ms / 20 : game->owed_ms;
    game->owed_ms -= ms;
    const double memory = exp(-ms / 1000);
    game->wander = memory * game->wander + sqrt(1 - memory * memory) * model->wander * normal();
    count_draws(game, override, size);
    const struct gg_frame frame = {
        .begin_ns = game->now_ns,
        .end_ns = game->now_ns + (uint64_t)(ms * 1e6),
        .frame_ms = ms,
        .cpu_busy_ms = cpu_ms,
        .gpu_busy_ms = model->no_gpu_times ? NAN : gpu_ms,
        .limit = gg_limit_of(
            (struct gg_frame_shares){.gpu = gpu_ms / usual_ms, .cpu = cpu_ms / usual_ms},
            GG_LIMIT_UNKNOWN),
        .overrides = override ? 1u << override : 0};
    game->now_ns = frame.end_ns;
    return frame;
}

static const struct gg_experiment *run(struct model model)
{
    static struct gg_experiment experiment;
    struct simulation game = {.model = model, .compiled = 1, .wander = model.wander * normal()};
    gg_experiment_start(&experiment, model.software, 0);
    while (!experiment.finished) {
        const struct gg_frame frame = next_frame(&game, gg_experiment_override(&experiment));
        gg_experiment_add_frame(&experiment, &frame, &game.counters, game.now_ns);
        gg_experiment_tick(&experiment, game.now_ns);
    }
    return &experiment;
}

static struct model with_noise(struct model model)
{
    model.scatter = 0.1;
    model.wander = 0.05;
    model.drift = 0.01;
    model.hitches = 0.002;
    return model;
}

static const struct {
    struct model model;
    enum gg_bottleneck bottleneck;
} clear_cases[] = {
    {{.code = 2, .vertices = 14, .shading = 3}, GG_BOTTLENECK_VERTICES},
    {{.code = 2, .vertices = 2, .blending = 14, .shading = 2}, GG_BOTTLENECK_BLENDING},
    {{.code = 2, .vertices = 2, .shading = 14, .textures = 2}, GG_BOTTLENECK_SHADING},
    {{.code = 2, .vertices = 2, .shading = 2, .textures = 14}, GG_BOTTLENECK_TEXTURES},
    {{.code = 2, .shading = 2, .compute = 16}, GG_BOTTLENECK_OTHER_GPU},
    {{.code = 16, .shading = 8}, GG_BOTTLENECK_CPU},
    {{.code = 12, .calls = 4, .shading = 8}, GG_BOTTLENECK_CPU},
    {{.code = 4, .calls = 14, .vertices = 3}, GG_BOTTLENECK_DRAW_CALLS},
    {{.code = 4, .shading = 8, .cap = 16.7}, GG_BOTTLENECK_WAIT},
    {{.code = 2, .vertices = 6, .blending = 6, .shading = 6, .textures = 6}, GG_BOTTLENECK_MIXED},
    {{.code = 2, .vertices = 14, .shading = 3, .bursts = true}, GG_BOTTLENECK_VERTICES},
    {{.code = 20, .shading = 400}, GG_BOTTLENECK_SHADING},
};

TEST(a_clear_bottleneck_is_named_through_noise_with_or_without_gpu_times)
{
    for (size_t i = 0; i < 2 * GG_COUNT(clear_cases); i++) {
        struct model model = with_noise(clear_cases[i / 2].model);
        model.no_gpu_times = i % 2;
        model.drift *= 20 / fmax(model.shading, 20);
        int right = 0, wrong = 0;
        for (int repeat = 0; repeat < 100; repeat++) {
            const enum gg_bottleneck found = run(model)->conclusion.bottleneck;
            right += found == clear_cases[i / 2].bottleneck;
            wrong += found != clear_cases[i / 2].bottleneck && found != GG_BOTTLENECK_UNKNOWN &&
                     !(found == GG_BOTTLENECK_PIXELS &&
                       model.blending + model.shading + model.textures > 10);
        }
        CHECK_THAT(right >= 90 && wrong <= 1, "case %zu: %d right, %d wrong", i, right, wrong);
    }
}

TEST(the_savings_are_the_planted_costs_despite_lag_compiles_and_drift)
{
    const struct gg_experiment *experiment = run((struct model){.code = 1,
                                                                .compute = 2,
                                                                .vertices = 1,
                                                                .blending = 2,
                                                                .shading = 11,
                                                                .textures = 4,
                                                                .drift = 0.01});
    const double shares[] = {0, 0.9, 0.85, 0.75, 0.2};
    for (enum gg_override i = GG_OVERRIDE_NO_DRAWS; i < GG_TRIED_END; i++)
        CHECK_NEAR(experiment->savings.of[i].saved[GG_TIMING_FRAME].value, shares[i], 0.002);
    CHECK_TEXT(experiment->conclusion.text, "Bound by pixel shading: 55% of the GPU's time.");
}

/* Frame scatter alone would give a noise that these runs exceed most of the time. */
TEST(the_noise_covers_chance_savings_when_the_speed_wanders)
{
    const struct model noises[] = {{.scatter = 0.2},
                                   {.scatter = 0.02, .wander = 0.1},
                                   {.scatter = 0.02, .wander = 0.03, .drift = -0.02},
                                   {.scatter = 0.05, .hitches = 0.03}};
    for (size_t i = 0; i < GG_COUNT(noises); i++) {
        struct model model = noises[i];
        model.code = 16;
        model.shading = 2;
        int beyond = 0, blamed = 0;
        for (int repeat = 0; repeat < 500; repeat++) {
            const struct gg_experiment *experiment = run(model);
            const enum gg_bottleneck found = experiment->conclusion.bottleneck;
            blamed += found != GG_BOTTLENECK_CPU && found != GG_BOTTLENECK_UNKNOWN;
            for (enum gg_override j = GG_OVERRIDE_NO_DRAWS; j < GG_TRIED_END; j++) {
                const struct gg_share saved = experiment->savings.of[j].saved[GG_TIMING_FRAME];
                beyond += fabs(saved.value) > saved.noise;
            }
        }
        CHECK_THAT(beyond <= 100 && blamed <= 1, "noise %zu: %d of 2000 beyond it, %d blamed", i,
                   beyond, blamed);
    }
}

static double random_cost(void)
{
    return 0.2 + 20 * pow(uniform(), 4);
}

/* Within a tenth, either of two costs may be called the larger. */
static bool is_true_of(const struct model *model, enum gg_bottleneck bottleneck)
{
    const double gpu = gpu_cost(model, GG_OVERRIDE_NONE), cpu = model->code + model->calls;
    const double near_frame = 0.85 * fmax(fmax(gpu, cpu), model->cap);
    const double parts[] = {[GG_BOTTLENECK_VERTICES] = model->vertices,
                            [GG_BOTTLENECK_BLENDING] = model->blending,
                            [GG_BOTTLENECK_SHADING] = model->shading,
                            [GG_BOTTLENECK_TEXTURES] = model->textures,
                            [GG_BOTTLENECK_OTHER_GPU] = model->compute};
    double largest = 0;
    for (size_t i = 0; i < GG_COUNT(parts); i++)
        largest = fmax(largest, parts[i]);
    switch (bottleneck) {
    case GG_BOTTLENECK_UNKNOWN:
        return true;
    case GG_BOTTLENECK_CPU:
        return cpu > near_frame && model->calls < 0.65 * cpu;
    case GG_BOTTLENECK_DRAW_CALLS:
        return cpu > near_frame && model->calls > 0.4 * cpu;
    case GG_BOTTLENECK_WAIT:
        return model->cap > near_frame;
    case GG_BOTTLENECK_MIXED:
        return gpu > near_frame && largest < 0.65 * gpu;
    case GG_BOTTLENECK_PIXELS:
        return gpu > near_frame && model->blending + model->shading + model->textures > 0.45 * gpu;
    default:
        return gpu > near_frame && parts[bottleneck] > 0.9 * largest;
    }
}

TEST(random_games_get_a_true_conclusion_or_none)
{
    const int games = 3000;
    int wrong = 0, undecided = 0;
    for (int i = 0; i < games; i++) {
        const struct model model = with_noise((struct model){.code = 1 + 2 * random_cost(),
                                                             .calls = random_cost(),
                                                             .vertices = random_cost(),
                                                             .blending = random_cost(),
                                                             .shading = random_cost(),
                                                             .textures = random_cost(),
                                                             .compute = random_cost(),
                                                             .cap = i % 3 ? 0 : 16.7,
                                                             .no_gpu_times = i % 2});
        const struct gg_conclusion conclusion = run(model)->conclusion;
        wrong += !is_true_of(&model, conclusion.bottleneck);
        undecided += conclusion.bottleneck == GG_BOTTLENECK_UNKNOWN;
    }
    CHECK_THAT(wrong <= games / 200 && undecided <= games / 4, "%d wrong, %d undecided", wrong,
               undecided);
}

TEST(gpu_times_show_what_vsync_hides)
{
    struct model model = {.code = 2, .shading = 13, .textures = 7, .cap = 16.7};
    CHECK_EQUAL(run(model)->conclusion.bottleneck, GG_BOTTLENECK_SHADING);
    model.no_gpu_times = true;
    CHECK_EQUAL(run(model)->conclusion.doubt, GG_DOUBT_AMBIGUOUS);
}

/* SuperTuxKart's figures on llvmpipe. */
static struct gg_savings racing_game(void)
{
    const struct gg_share saved_ms[] = {{0, 0}, {65.2, 3.1}, {60.5, 3.7}, {57, 4.2}, {35.4, 6.5}};
    struct gg_savings savings = {.rounds = 4, .unchanged_ms = {75.9, NAN, 6.5}};
    for (enum gg_override i = 0; i < GG_TRIED_END; i++) {
        savings.of[i] = (struct gg_saving){
            .saved = {{saved_ms[i].value / 75.9, saved_ms[i].noise / 75.9}, {NAN, NAN}},
            .limit = i ? GG_LIMIT_WAIT : GG_LIMIT_UNKNOWN,
            .draws = {.presents = 100, .all = 6200}};
    }
    return savings;
}

TEST(pixels_are_named_as_a_whole_when_their_parts_are_too_close)
{
    const struct gg_savings savings = racing_game();
    CHECK_TEXT(gg_conclude(&savings, true).text,
               "Bound by pixels: 80% of the frame (textures about 47%, pixel shading about 28%).");
}

TEST(many_spared_draws_do_not_hide_a_few_missed_ones)
{
    struct gg_savings savings = racing_game();
    savings.of[GG_OVERRIDE_SMALL_TEXTURES].saved[GG_TIMING_FRAME].value = 0;
    for (enum gg_override i = GG_OVERRIDE_NO_DRAWS; i < GG_TRIED_END; i++)
        savings.of[i].draws.spared = 2000;
    CHECK_EQUAL(gg_conclude(&savings, true).bottleneck, GG_BOTTLENECK_SHADING);
    savings.of[GG_OVERRIDE_SMALL_TEXTURES].draws.missed = 100;
    CHECK_EQUAL(gg_conclude(&savings, true).doubt, GG_DOUBT_DRAWS_UNCHANGED);
}

TEST(a_small_saving_above_a_limiter_is_not_blamed_on_noise)
{
    const struct model model = {.code = 2,
                                .vertices = 6,
                                .blending = 11,
                                .shading = 0.5,
                                .textures = 0.5,
                                .cap = 16.7,
                                .no_gpu_times = true};
    CHECK_CONTAINS(run(model)->conclusion.text, "the CPU or a limiter hides");
}

TEST(missed_draws_are_not_blamed_on_the_wrong_part)
{
    struct model model = {.code = 2, .textures = 16, .misses = GG_OVERRIDE_SMALL_TEXTURES};
    CHECK_TEXT(run(model)->conclusion.text,
               "Cannot tell: it looks like pixel shading, but the time may be in the 10% of draws "
               "that small-textures left unchanged.");
    model = (struct model){.code = 2, .shading = 16, .misses = GG_OVERRIDE_FLAT_SHADER};
    CHECK_EQUAL(run(model)->conclusion.doubt, GG_DOUBT_DRAWS_UNCHANGED);
    model.misses = GG_OVERRIDE_SCISSOR;
    CHECK_EQUAL(run(model)->conclusion.doubt, GG_DOUBT_DRAWS_UNCHANGED);
    model = (struct model){.code = 2, .vertices = 16, .misses = GG_OVERRIDE_NO_DRAWS};
    CHECK_CONTAINS(run(model)->conclusion.text, "the draws that were left unchanged");
}

TEST(a_software_driver_does_not_tell_many_draws_from_their_vertices)
{
    const struct model model = {.code = 2, .calls = 16, .shading = 0.1, .software = true};
    CHECK_CONTAINS(run(model)->conclusion.text, "left to vertices or to the driver's work");
}

TEST(a_scene_that_changes_is_measured_afterwards_or_not_at_all)
{
    const struct gg_experiment *experiment =
        run((struct model){.code = 2, .shading = 10, .change_s = 3});
    CHECK_EQUAL(experiment->conclusion.bottleneck, GG_BOTTLENECK_SHADING);
    CHECK_NEAR(experiment->savings.unchanged_ms[GG_TIMING_FRAME], 30, 0.01);
    CHECK_EQUAL(run((struct model){.code = 1, .shading = 3, .growth = 0.1})->conclusion.doubt,
                GG_DOUBT_SCENE_CHANGED);
    CHECK_CONTAINS(run((struct model){.code = 2, .vertices = 16, .culls = true})->conclusion.text,
                   "a different number of draws under scissor-1x1");
}

TEST(a_game_with_too_few_frames_or_no_draws_ends_the_experiment)
{
    CHECK_EQUAL(run((struct model){.shading = 4000})->conclusion.doubt, GG_DOUBT_FEW_FRAMES);

    struct gg_experiment *experiment = test_allocate(sizeof *experiment);
    struct simulation game = {.model = {.code = 10}, .compiled = 1};
    gg_experiment_start(experiment, false, 0);
    while (!experiment->finished) {
        const struct gg_frame frame = next_frame(&game, GG_OVERRIDE_NONE);
        gg_experiment_add_frame(experiment, &frame, &game.counters, game.now_ns);
        gg_experiment_tick(experiment, game.now_ns);
    }
    CHECK_TEXT(experiment->conclusion.text,
               "Cannot tell: the game makes no draws that no-draws reaches.");
    CHECK(game.now_ns < 5 * GG_SECOND);
}
