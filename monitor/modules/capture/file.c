#include "monitor/modules/capture/file.h"

#include "common/base/error.h"
#include "common/tool/json.h"
#include "monitor/game/output.h"
#include "monitor/modules/capture/counters.h"
#include "monitor/modules/capture/notes.h"
#include "monitor/modules/capture/pictures/picture.h"
#include "monitor/modules/capture/pictures/previews.h"
#include "monitor/modules/capture/tree.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct gg_capture_file {
    json_t *description; /* NULL for a screenshot */
    struct gg_nodes nodes;
    bool overflowed;
    struct gg_present *present;   /* NULL for a frame that was timed by pass alone */
    struct gg_previews *previews; /* NULL if there are none */
    struct gg_image image;
    uint8_t *pixels; /* NULL if no image was sent */

    struct gg_save save;
    pthread_t thread;
    atomic_bool is_done;
    char *error; /* NULL if it was saved */
};

static void add_note(json_t *description, json_t *note)
{
    json_array_append_new(json_object_get(description, "notes"), note);
}

static void add_tree(const struct gg_capture_file *file)
{
    json_t *description = file->description, *gaps = json_array();
    json_t *previews = file->previews ? gg_capture_previews(file->previews) : NULL;
    bool truncated;
    json_object_set_new(description, "tree", gg_capture_tree(&file->nodes, previews, &truncated));
    json_decref(previews);
    if (!gg_notes_add_gaps(gaps, &file->nodes, file->present, truncated || file->overflowed))
        json_object_set_new(description, "complete_ranking", json_false());
    /* The gaps matter most, so they come first. */
    json_array_extend(gaps, json_object_get(description, "notes"));
    json_object_set_new(description, "notes", gaps);
}

static int commit(struct gg_capture_file *file, const void *bytes, size_t size)
{
    return gg_save_commit(&file->save, fwrite(bytes, 1, size, file->save.stream) == size);
}

static int write_capture(struct gg_capture_file *file)
{
    add_tree(file);
    struct gg_png png = {0};
    if (file->pixels && gg_png_encode(&file->image, file->pixels, &png) < 0)
        add_note(file->description, json_sprintf("There is no image: %s.", gpugauge_last_error()));
    json_object_set_new(file->description, "image", png.bytes ? gg_png_json(&png) : json_null());
    free(png.bytes);
    char *text = json_dumps(file->description, JSON_COMPACT | GG_JSON_DIGITS);
    if (!text) {
        gg_save_cancel(&file->save);
        return gg_fail_memory();
    }
    const int result = commit(file, text, strlen(text));
    free(text);
    return result;
}

static int write_screenshot(struct gg_capture_file *file)
{
    struct gg_png png;
    if (gg_png_encode(&file->image, file->pixels, &png) < 0) {
        gg_save_cancel(&file->save);
        return -1;
    }
    const int result = commit(file, png.bytes, png.size);
    free(png.bytes);
    return result;
}

static void release_contents(struct gg_capture_file *file)
{
    json_decref(file->description);
    gg_nodes_finish(&file->nodes);
    g_free(file->previews);
    g_free(file->pixels);
    g_free(file->present);
}

static void *write_in_background(void *context)
{
    struct gg_capture_file *file = context;
    if ((file->description ? write_capture(file) : write_screenshot(file)) < 0)
        file->error = g_strdup(gpugauge_last_error());
    release_contents(file);
    file->is_done = true;
    return NULL;
}

static struct gg_capture_file *start(const struct gg_game *game, struct gg_capture_file *file)
{
    if (gg_begin_output(game, file->description ? ".capture.json" : ".png", &file->save) == 0) {
        const int error = pthread_create(&file->thread, NULL, write_in_background, file);
        if (!error)
            return file;
        gg_save_cancel(&file->save);
        gg_fail(error, "cannot write %s: %s", file->save.path, strerror(error));
    }
    release_contents(file);
    g_free(file);
    return NULL;
}

bool gg_capture_file_is_done(const struct gg_capture_file *file)
{
    return file->is_done;
}

int gg_capture_file_finish(struct gg_capture_file *file, char path[PATH_MAX])
{
    pthread_join(file->thread, NULL);
    memcpy(path, file->save.path, PATH_MAX);
    const int result = file->error ? gg_fail(EIO, "%s", file->error) : 0;
    g_free(file->error);
    g_free(file);
    return result;
}

static void copy_image(struct gg_capture_file *file, const struct gg_capture *sent)
{
    file->image = *(const volatile struct gg_image *)&sent->image;
    const size_t size = gg_image_size(&file->image);
    file->pixels = memcpy(g_malloc(size + 1), sent->pixels, size);
}

static void copy_previews(struct gg_capture_file *file, const struct gg_previews *sent)
{
    const uint32_t count = sent->count, bytes = sent->bytes;
    if (!count)
        return;
    file->previews = g_new0(struct gg_previews, 1);
    file->previews->count = count;
    memcpy(file->previews->items, sent->items,
           GG_MIN(count, GG_PREVIEW_LIMIT) * sizeof *sent->items);
    memcpy(file->previews->texels, sent->texels, GG_MIN(bytes, GG_PREVIEW_BYTE_LIMIT));
    if (count > GG_PREVIEW_LIMIT)
        add_note(file->description,
                 json_sprintf("Only the first %u targets have previews.", GG_PREVIEW_LIMIT));
}

static struct gg_capture_file *create(json_t *description, struct gg_nodes nodes)
{
    struct gg_capture_file *file = g_new0(struct gg_capture_file, 1);
    file->description = description;
    file->nodes = nodes;
    json_object_set_new(description, "pass_times_frame", json_null());
    json_object_set_new(description, "complete_ranking", json_true());
    return file;
}

static void take_pass_times(struct gg_capture_file *file, const struct gg_captured_frame *captured)
{
    const struct gg_pass_times times =
        gg_pass_times_apply(&file->nodes, captured->link_frame, captured->history);
    /* With several presents in a frame, the offset holds for no other frame. */
    if (times.replaced && !captured->other_presents)
        json_object_set_new(file->description, "pass_times_frame",
                            json_integer(times.frame + captured->frame_offset));
    gg_notes_add_pass_times(json_object_get(file->description, "notes"), &times);
}

struct gg_capture_file *gg_capture_save(const struct gg_game *game, json_t *description,
                                        const struct gg_captured_frame *captured)
{
    const struct gg_capture *sent = captured->sent;
    const uint32_t count = sent->node_count;
    struct gg_capture_file *file =
        create(description, gg_nodes_copy(sent->nodes, GG_MIN(count, GG_NODE_LIMIT)));
    file->overflowed = count > GG_NODE_LIMIT;
    file->present = g_memdup2(&captured->present, sizeof captured->present);
    if (captured->other_presents) {
        add_note(description, json_sprintf("The frame has %u presents, as with several windows. "
                                           "Only the work that led to one of them is here.",
                                           captured->other_presents + 1));
        json_object_set_new(description, "complete_ranking", json_false());
    }
    copy_previews(file, &sent->previews);
    take_pass_times(file, captured);
    if (captured->is_vulkan)
        gg_capture_add_counter_notes(json_object_get(description, "notes"), file->nodes.items,
                                     file->nodes.count, game->presenter->device.vendor_id);
    if (captured->has_image)
        copy_image(file, sent);
    else
        add_note(description,
                 json_string("There is no image: the game stopped before it was sent."));
    return start(game, file);
}

struct gg_capture_file *gg_capture_save_passes(const struct gg_game *game, json_t *description,
                                               struct gg_nodes nodes)
{
    add_note(description, json_string("This frame is from the history of pass times, so it has no "
                                      "times of draws, previews or image."));
    return start(game, create(description, nodes));
}

struct gg_capture_file *gg_screenshot_save(const struct gg_game *game,
                                           const struct gg_capture *sent)
{
    struct gg_capture_file *file = g_new0(struct gg_capture_file, 1);
    copy_image(file, sent);
    return start(game, file);
}
