/* Captures, previews, overrides and experiments on real programs. The pages and pictures are left
 * in the build tree's screenshots/, to be looked at. */
#include "tests/support/watch.h"
#include "tests/support/wine.h"

#include <stdlib.h>

struct subject {
    const char *name, *command;
    unsigned first_frame; /* by which it draws its scene */
    size_t min_passes;    /* that have draws */
    size_t min_colours;
};

struct census {
    size_t passes, draws, pictures;
};

static const char *text_at(json_t *root, const char *path)
{
    const char *text = json_string_value(test_json_at(root, path));
    return text ? text : "";
}

static size_t count_colours(const struct image *image)
{
    bool *seen = test_allocate(1 << 24);
    size_t count = 0;
    for (unsigned y = 0; y < image->height; y++) {
        for (unsigned x = 0; x < image->width; x++) {
            count += !seen[image_pixel(image, x, y)];
            seen[image_pixel(image, x, y)] = true;
        }
    }
    return count;
}

static void count_previews(json_t *pass, struct census *census)
{
    size_t index;
    json_t *preview;
    json_array_foreach (json_object_get(pass, "previews"), index, preview) {
        CHECK(*text_at(preview, "format") && test_json_number(test_json_at(preview, "width")) > 0);
        CHECK(*text_at(preview, "image/png") || *text_at(preview, "reason"));
        census->pictures += *text_at(preview, "image/png") != '\0';
    }
}

static void take_census(json_t *nodes, struct census *census)
{
    size_t index;
    json_t *node;
    json_array_foreach (nodes, index, node) {
        const char *type = text_at(node, "type");
        if (strcmp(type, "label") != 0)
            CHECK_THAT(json_is_number(test_json_at(node, "gpu_ms")), "%s has no time: %s",
                       text_at(node, "name"), text_at(node, "reason"));
        census->draws += strcmp(type, "draw") == 0;
        census->passes +=
            strcmp(type, "pass") == 0 && test_json_number(test_json_at(node, "details/draws")) > 0;
        count_previews(node, census);
        take_census(json_object_get(node, "children"), census);
    }
}

static char *kept_path(const struct subject *subject, const char *ending)
{
    return test_build_path(test_format("screenshots/analyzer-%s%s", subject->name, ending));
}

/* The game is kept off the network, and its monitor's socket is in the same namespace. */
static struct process *control(const char *action)
{
    return process_run("nsenter --target $(cat run.pid) --user --net --preserve-credentials "
                       "gpugauge ctl %s",
                       action);
}

/* Runs the action, and moves the file that it saves to `path`. */
static void save(const char *action, const char *pattern, const char *path)
{
    REQUIRE(CHECK_EXIT(control(action), 0));
    REQUIRE(CHECK_EXIT(
        process_run("until mv out/%s '%s' 2>/dev/null; do sleep 0.05; done", pattern, path), 0));
}

static json_t *check_capture(const struct subject *subject)
{
    const char *path = kept_path(subject, ".capture.json");
    save("capture", "*.capture.json", path);
    json_t *file = test_json(test_read(path));
    struct census census = {0};
    take_census(json_object_get(file, "tree"), &census);
    CHECK_THAT(census.passes >= subject->min_passes && census.draws >= census.passes &&
                   census.pictures >= census.passes,
               "%zu passes, %zu draws, %zu pictures", census.passes, census.draws, census.pictures);
    CHECK_THAT(json_is_true(test_json_at(file, "complete_ranking")), "%s",
               text_at(file, "notes/0"));
    CHECK(test_json_number(test_json_at(file, "frame/undisturbed/frame_ms")) > 0);
    CHECK(*text_at(file, "image/png"));
    CHECK_EXIT(process_run("gpugauge report --html '%s' '%s'", kept_path(subject, ".html"), path),
               0);
    return file;
}

static size_t colours_under(const struct subject *subject, const char *override)
{
    CHECK_EXIT(control(test_format("override %s", override)), 0);
    /* Frames that were recorded ahead may still have the earlier override. */
    CHECK_EXIT(process_run("end=$(($(wc -l <run.csv) + 8)); "
                           "until [ $(wc -l <run.csv) -ge $end ]; do sleep 0.05; done"),
               0);
    const char *path = kept_path(subject, test_format("-%s.png", override));
    save("screenshot", "*.png", path);
    if (strcmp(override, "none") != 0)
        wait_for_text("run.csv", override);
    return count_colours(image_read_png(path));
}

static void check_overrides(const struct subject *subject)
{
    const size_t flat = colours_under(subject, "flat-shader");
    const char *others[] = {"no-draws", "scissor-1x1", "small-textures", "wireframe"};
    for (size_t i = 0; i < GG_COUNT(others); i++)
        colours_under(subject, others[i]);
    const size_t restored = colours_under(subject, "none");
    CHECK_THAT(restored >= subject->min_colours && (restored < 100 || flat < restored / 4),
               "%zu colours when flat, and %zu afterwards", flat, restored);

    struct process *experiment = control("experiment --json");
    CHECK_EXIT(experiment, 0);
    test_write(kept_path(subject, "-experiment.json"), experiment->out);
    json_t *rows = test_json_at(test_json(experiment->out), "games/0/experiment/overrides");
    CHECK_TEXT(text_at(rows, "0/name"), "no-draws");
    CHECK(test_json_number(test_json_at(rows, "0/saved_ms")) > 0);
    for (size_t i = 0; i < json_array_size(rows); i++)
        CHECK_EQUAL(test_json_number(test_json_at(json_array_get(rows, i), "missed_pct")), 0);
}

/* Returns the capture. */
static json_t *analyze(const struct subject *subject)
{
    const char *offline = "unshare --map-current-user --net";
    if (process_run("%s true", offline)->status)
        test_skip("the game cannot be kept off the network here");
    CHECK_EXIT(process_run("mkdir -p '%s'", test_build_path("screenshots")), 0);
    struct process *run = process_start("echo $$ >run.pid; exec %s gpugauge run --capture "
                                        "--override none --log run.csv --out out -- %s",
                                        offline, subject->command);
    for (unsigned frame = 10; frame <= subject->first_frame; frame += 10)
        wait_for_text("run.csv", test_format("\n%u,", frame));
    json_t *file = check_capture(subject);
    check_overrides(subject);
    CHECK(!process_has_ended(run));
    process_signal(run, SIGTERM);
    process_wait(run);
    return file;
}

TIMED_TEST(vkmarks_desktop)
{
    watch_prepare("vkmark");
    analyze(
        &(struct subject){"vkmark", "vkmark --winsys xcb -b desktop:duration=600", 20, 1, 1000});
}

TIMED_TEST(glmark2s_blurred_desktop)
{
    watch_prepare("glmark2");
    analyze(
        &(struct subject){"glmark2", "glmark2 -s 400x300 -b desktop:duration=600", 20, 8, 1000});
}

TIMED_TEST(glmark2s_shadows_on_opengl_es)
{
    watch_prepare("glmark2-es2");
    analyze(&(struct subject){"glmark2-es2", "glmark2-es2 -s 400x300 -b shadow:duration=600", 20, 2,
                              20});
}

static void analyze_supertuxkart(const char *driver)
{
    watch_prepare("supertuxkart");
    analyze(&(struct subject){
        test_format("supertuxkart-%s", driver),
        test_format("supertuxkart --render-driver=%s --screensize=640x480 --windowed --no-sound "
                    "--race-now --track=sandtrack --numkarts=2",
                    driver),
        150, 1, 1000});
}

TIMED_TEST(supertuxkart_on_vulkan)
{
    analyze_supertuxkart("vulkan");
}

TIMED_TEST(supertuxkart_on_opengl)
{
    analyze_supertuxkart("gl");
}

TIMED_TEST(direct3d_11_on_dxvk)
{
    const struct subject subject = {"dxvk", "wine labels-d3d11.exe", 20, 1, 1};
    display_start();
    wine_install("labels-d3d11.exe", WINE_DXVK);
    wine_boot();
    analyze(&subject);
    json_t *report = test_json(
        process_run("gpugauge report --json '%s'", kept_path(&subject, ".capture.json"))->out);
    const char *costliest = test_defer(free, json_dumps(test_json_at(report, "draws/0"), 0));
    CHECK_CONTAINS(costliest, "heavy");
    CHECK_CONTAINS(costliest, "scene");
    CHECK(!strstr(costliest, "sky"));
}
