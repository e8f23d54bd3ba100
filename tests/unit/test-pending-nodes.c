/* The Vulkan layer's nodes before their results are known: chains of passes, and bound objects. */
#include "hud/vulkan/queries/bindings.h"
#include "tests/support/test.h"

#include <stdio.h>

#define SHADER(number) ((VkShaderEXT)(uintptr_t)(number))

/* Objects with an odd handle have a name. */
void gg_object_name(const struct gg_device_state *device, VkObjectType type, uint64_t handle,
                    char name[GG_OBJECT_NAME_SIZE])
{
    (void)device;
    snprintf(name, GG_OBJECT_NAME_SIZE, handle % 2 ? "%s %u" : "",
             type == VK_OBJECT_TYPE_PIPELINE ? "pipeline" : "shader", (unsigned)handle);
}

static struct gg_pending_node *add(struct gg_node_list *list, enum gg_capture_node_type type)
{
    struct gg_pending_node *node = gg_node_list_add(list, type, "");
    REQUIRE(node != NULL);
    return node;
}

/* Adds a part with three draws and a label that ends after the first. */
static void add_part(struct gg_node_list *list, bool resumes, bool suspends)
{
    const uint32_t position = list->count;
    *add(list, GG_NODE_PASS) = (struct gg_pending_node){.type = GG_NODE_PASS,
                                                        .continues = resumes,
                                                        .draw_count = 3,
                                                        .statistics_count = 1,
                                                        .begin = resumes ? 0 : 100 + position,
                                                        .end = suspends ? 0 : 200 + position};
    add(list, GG_NODE_LABEL_END)->draw_count = 1;
    add(list, GG_NODE_PASS_END)->continues = suspends;
}

static const char *outline(const struct gg_node_list *list)
{
    static const char letters[GG_NODE_TYPES] = {
        [GG_NODE_PASS] = '(',      [GG_NODE_PASS_END] = ')', [GG_NODE_LABEL] = 'L',
        [GG_NODE_LABEL_END] = 'l', [GG_NODE_DRAW] = 'd',     [GG_NODE_PREVIEW] = 'p',
        [GG_NODE_COMMANDS] = '?'};
    const char *text = "";
    for (uint32_t i = 0; i < list->count; i++)
        text = test_format("%s%c", text, letters[list->items[i].type]);
    return text;
}

TEST(a_chain_of_three_parts_becomes_one_pass)
{
    struct gg_node_list list = {0};
    add_part(&list, false, true);
    add_part(&list, true, true);
    add_part(&list, true, false);
    add_part(&list, false, false);
    gg_node_list_join_passes(&list);
    REQUIRE(CHECK_TEXT(outline(&list), "(lll)(l)"));
    const struct gg_pending_node *pass = list.items;
    CHECK(pass->begin == 100 && pass->end == 206 && !pass->problem);
    CHECK(pass->draw_count == 9 && pass->statistics_count == 3);
    CHECK_EQUAL(list.items[3].draw_count, 7);
    CHECK_EQUAL(list.items[6].draw_count, 1);
    gg_node_list_clear(&list);
}

/* That buffer may end one chain and begin another. */
TEST(a_chain_through_an_uninspected_buffer_has_no_time)
{
    struct gg_node_list list = {0};
    add_part(&list, false, true);
    gg_node_list_add_unknown(&list, "", GG_QUERY_RECORDED_BEFORE);
    add_part(&list, true, true);
    gg_node_list_join_passes(&list);
    REQUIRE(CHECK_TEXT(outline(&list), "(l)?(l)"));
    CHECK(list.items[0].problem == GG_QUERY_SUSPENDED && !list.items[0].end);
    CHECK(list.items[4].problem == GG_QUERY_SUSPENDED && !list.items[4].begin);
    gg_node_list_clear(&list);
}

static void add_pass_of_labelled_draws(struct gg_node_list *list)
{
    add(list, GG_NODE_PASS)->draw_count = 3;
    for (int i = 0; i < 3; i++) {
        add(list, GG_NODE_LABEL);
        add(list, GG_NODE_DRAW)->is_detail = true;
        add(list, GG_NODE_LABEL_END);
    }
    add(list, GG_NODE_PASS_END);
    add(list, GG_NODE_PREVIEW)->is_detail = true;
}

TEST(a_late_batch_keeps_its_passes_where_its_draws_have_no_room)
{
    struct gg_node_list list = {0};
    add_pass_of_labelled_draws(&list);
    add_pass_of_labelled_draws(&list);
    gg_node_list_fit(&list, GG_DRAW_NODE_LIMIT - list.count);
    CHECK_TEXT(outline(&list), "(LdlLdlLdl)p(LdlLdlLdl)p");
    gg_node_list_fit(&list, GG_DRAW_NODE_LIMIT - 4);
    REQUIRE(CHECK_TEXT(outline(&list), "(LdlL?l)p(L?l)p"));
    CHECK_EQUAL(list.items[5].problem, GG_QUERY_NODE_LIMIT);
    gg_node_list_clear(&list);
}

TEST(a_buffer_of_another_level_gives_its_passes_alone)
{
    struct gg_node_list draws = {0}, passes = {0}, captured = {0};
    const struct gg_query_counts none = {0};
    add_pass_of_labelled_draws(&draws);
    gg_node_list_append(&passes, GG_LEVEL_PASSES, &draws, GG_LEVEL_DRAWS, none);
    CHECK_TEXT(outline(&passes), "()");
    gg_node_list_append(&captured, GG_LEVEL_DRAWS, &passes, GG_LEVEL_PASSES, none);
    REQUIRE(CHECK_TEXT(outline(&captured), "(?)"));
    CHECK_EQUAL(captured.items[1].problem, GG_QUERY_NOT_REPLAYED);
    gg_node_list_clear(&draws);
    gg_node_list_clear(&passes);
    gg_node_list_clear(&captured);
}

static struct gg_pending_node describe(struct gg_bindings *bindings, enum gg_bind_point point)
{
    struct gg_pending_node node = {0};
    gg_bindings_describe(bindings, NULL, point, &node);
    return node;
}

static const char *name_at(struct gg_bindings *bindings, enum gg_bind_point point)
{
    const struct gg_pending_node node = describe(bindings, point);
    return test_format("%s", node.text);
}

static void bind_shader(struct gg_bindings *bindings, VkShaderStageFlagBits stage,
                        VkShaderEXT shader)
{
    gg_bindings_set_shaders(bindings, 1, &stage, &shader);
}

TEST(a_set_of_shader_objects_stands_for_a_pipeline)
{
    struct gg_bindings bindings = {0};
    gg_bindings_set_pipeline(&bindings, VK_PIPELINE_BIND_POINT_GRAPHICS, (VkPipeline)(uintptr_t)9);
    bind_shader(&bindings, VK_SHADER_STAGE_COMPUTE_BIT, SHADER(7));
    CHECK_TEXT(name_at(&bindings, GG_BOUND_GRAPHICS), "pipeline 9");
    CHECK_TEXT(name_at(&bindings, GG_BOUND_COMPUTE), "shader 7");
    CHECK_EQUAL(describe(&bindings, GG_BOUND_RAYS).object, 0);

    bind_shader(&bindings, VK_SHADER_STAGE_VERTEX_BIT, SHADER(1));
    bind_shader(&bindings, VK_SHADER_STAGE_FRAGMENT_BIT, SHADER(3));
    const struct gg_pending_node first = describe(&bindings, GG_BOUND_GRAPHICS);
    CHECK_TEXT(first.text, "shader 3");
    bind_shader(&bindings, VK_SHADER_STAGE_FRAGMENT_BIT, SHADER(4));
    const struct gg_pending_node second = describe(&bindings, GG_BOUND_GRAPHICS);
    CHECK_TEXT(second.text, "shader 1");
    CHECK(second.object != first.object);
    bind_shader(&bindings, VK_SHADER_STAGE_FRAGMENT_BIT, SHADER(3));
    CHECK(describe(&bindings, GG_BOUND_GRAPHICS).object == first.object);
}
