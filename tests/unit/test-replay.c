/* The replay stage between stand-ins: which recording runs, and how long each one lives. */
#include "tests/replay/stand-in.h"
#include "tests/support/process.h"

#include <unistd.h>

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define SECONDARY VK_COMMAND_BUFFER_LEVEL_SECONDARY
#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT

static void stop(void *unused)
{
    (void)unused;
    stand_in_stop();
    CHECK_EQUAL(stand_in.live_pools + stand_in.live_fences, 0);
}

static void start(bool is_translator)
{
    stand_in = (struct stand_in){.features = GG_FEATURE_CAPTURE | GG_FEATURE_OVERRIDES,
                                 .is_translator = is_translator};
    stand_in_start();
    test_defer(stop, &stand_in);
}

static VkCommandBuffer begin_new(VkCommandBufferLevel level, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = stand_in_allocate(level);
    stand_in_begin(commands, usage);
    return commands;
}

static VkCommandBuffer draw_and_end(VkCommandBuffer commands)
{
    VK(CmdDraw)(commands, 3, 1, 0, 0);
    VK(EndCommandBuffer)(commands);
    return commands;
}

static VkCommandBuffer executing(VkCommandBuffer secondary, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = begin_new(PRIMARY, usage);
    VK(CmdExecuteCommands)(commands, 1, &secondary);
    VK(EndCommandBuffer)(commands);
    return commands;
}

static void render(VkCommandBuffer commands, uint32_t chained_type)
{
    VkDeviceGroupRenderPassBeginInfo link = {.sType = chained_type};
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .clearValue.color.float32 = {0.5F}};
    VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO, &link, .colorAttachmentCount = 1,
                            .pColorAttachments = &colour};
    VK(CmdBeginRendering)(commands, &info);
    explicit_bzero(&link, sizeof link);
    explicit_bzero(&colour, sizeof colour);
    explicit_bzero(&info, sizeof info);
}

static VkCommandBuffer with_unknown_structure(VkCommandBufferLevel level)
{
    VkCommandBuffer commands = begin_new(level, 0);
    render(commands, 999);
    return draw_and_end(commands);
}

TEST(a_reused_buffer_runs_in_the_wanted_mode_and_each_is_recorded_once)
{
    start(false);
    stand_in.override = GG_OVERRIDE_WIREFRAME;
    VkCommandBuffer commands = draw_and_end(begin_new(PRIMARY, 0));
    for (int round = 0; round < 3; round++) {
        stand_in.override = GG_OVERRIDE_WIREFRAME;
        CHECK_TEXT(stand_in_run(commands), "{plain wireframe: draw 3}");
        stand_in.override = GG_OVERRIDE_NONE;
        stand_in.level = GG_LEVEL_PASSES;
        CHECK_TEXT(stand_in_run(commands), "{passes none: draw 3}");
        stand_in.level = GG_LEVEL_NONE;
        CHECK_TEXT(stand_in_run(commands), "{plain none: draw 3}");
    }
    CHECK_EQUAL(stand_in.begun, 3);
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_WIREFRAME], 0);
    VK(ResetCommandBuffer)(commands, 0);
    CHECK_EQUAL(stand_in.live_buffers, 1);
}

TEST(a_substitute_with_previews_is_freed_once_it_has_finished)
{
    start(false);
    VkCommandBuffer commands = executing(draw_and_end(begin_new(SECONDARY, 0)), 0);
    stand_in.level = GG_LEVEL_DRAWS;
    CHECK_TEXT(stand_in_run(commands), "{draws previews none: {draws previews none: draw 3}}");
    stand_in.level = GG_LEVEL_NONE;
    CHECK_TEXT(stand_in_run(commands), "{plain none: {plain none: draw 3}}");
    CHECK_EQUAL(stand_in.live_buffers, 4);
    stand_in.fences_signal = true;
    stand_in_run(commands);
    CHECK_EQUAL(stand_in.live_buffers, 2);
}

TEST(arguments_are_copied_to_any_depth)
{
    start(false);
    VkCommandBuffer commands = begin_new(PRIMARY, 0);
    struct {
        VkMultiDrawInfoEXT draws[3];
        VkAccelerationStructureGeometryKHR geometries[2];
        const VkAccelerationStructureGeometryKHR *pointers[2];
        VkAccelerationStructureBuildRangeInfoKHR ranges[2];
        const VkAccelerationStructureBuildRangeInfoKHR *rows[1];
        VkAccelerationStructureBuildGeometryInfoKHR build;
    } it = {.draws = {{0, 4}, {0, 5}, {0, 6}},
            .pointers = {&it.geometries[1], &it.geometries[0]},
            .ranges = {{.primitiveCount = 7}, {.primitiveCount = 8}},
            .rows = {it.ranges},
            .build = {.geometryCount = 2, .ppGeometries = it.pointers}};
    for (uint32_t i = 0; i < 2; i++)
        it.geometries[i].geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
            VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR, .maxVertex = i};
    VK(CmdBuildAccelerationStructuresKHR)(commands, 1, &it.build, it.rows);
    render(commands, VK_STRUCTURE_TYPE_DEVICE_GROUP_RENDER_PASS_BEGIN_INFO);
    VK(CmdDrawMultiEXT)(commands, 2, it.draws, 1, 0, 2 * sizeof *it.draws);
    VK(CmdDrawMultiEXT)(commands, 2, it.draws, 1, 0, 0);
    explicit_bzero(&it, sizeof it);
    VK(EndCommandBuffer)(commands);
    stand_in.level = GG_LEVEL_PASSES;
    CHECK_TEXT(stand_in_run(commands), "{passes none: build 1 7 build 0 8 render 0.5 +1000060003 "
                                       "draw 4 draw 6 draw 4 draw 4}");
}

TEST(a_layout_outlives_the_journals_that_hold_it)
{
    const VkAllocationCallbacks allocator = {0};
    VkPipelineLayout layout = (VkPipelineLayout)&allocator;
    start(false);
    stand_in.level = GG_LEVEL_PASSES;
    VkCommandBuffer buffers[3];
    for (size_t i = 0; i < GG_COUNT(buffers); i++) {
        buffers[i] = begin_new(PRIMARY, 0);
        VK(CmdPushConstants)(buffers[i], layout, 0, 0, 4, "abcd");
        VK(EndCommandBuffer)(buffers[i]);
        if (i != 1)
            continue;
        VK(DestroyPipelineLayout)(stand_in_device, layout, NULL);
        VK(ResetCommandBuffer)(buffers[0], 0);
        CHECK_TEXT(stand_in_run(buffers[1]), "{passes none: push abcd}");
        CHECK_EQUAL(stand_in.destroyed_layouts, 0);
        VK(ResetCommandBuffer)(buffers[1], 0);
        CHECK_EQUAL(stand_in.destroyed_layouts, 1);
    }
    VK(DestroyPipelineLayout)(stand_in_device, layout, &allocator);
    CHECK_EQUAL(stand_in.destroyed_layouts, 2);
    CHECK_TEXT(stand_in_run(buffers[2]), "{plain none: push abcd}");
}

TEST(a_buffer_that_runs_once_is_recorded_only_once)
{
    start(false);
    stand_in.level_ahead = GG_LEVEL_DRAWS;
    stand_in.override = GG_OVERRIDE_SCISSOR;
    VkCommandBuffer commands = draw_and_end(begin_new(PRIMARY, ONE_TIME));
    stand_in.override = GG_OVERRIDE_NO_DRAWS;
    CHECK_TEXT(stand_in_run(commands), "{draws previews scissor-1x1: draw 3}");
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_NO_DRAWS], 0);

    /* Without the flag, the buffer's last recording tells. */
    stand_in_begin(commands, 0);
    CHECK_TEXT(stand_in_run(draw_and_end(commands)), "{draws previews no-draws: draw 3}");
    CHECK_EQUAL(stand_in.begun, 2);
    CHECK_TEXT(stand_in_run(commands), "{plain no-draws: draw 3}");

    /* For a new buffer, the game's other buffers do. */
    for (int i = 0; i < 40; i++)
        stand_in_run(draw_and_end(begin_new(PRIMARY, 0)));
    CHECK_TEXT(stand_in_run(with_unknown_structure(PRIMARY)),
               "{draws previews no-draws: render 0.5 +999 draw 3}");
}

TEST(a_translators_buffers_take_the_mode_of_the_moment)
{
    start(true);
    stand_in.level = GG_LEVEL_DRAWS;
    stand_in.override = GG_OVERRIDE_SCISSOR;
    CHECK_TEXT(stand_in_run(with_unknown_structure(PRIMARY)),
               "{draws previews scissor-1x1: render 0.5 +999 draw 3}");
    VkCommandBuffer reused = draw_and_end(begin_new(PRIMARY, 0));
    stand_in_run(reused);
    stand_in.level = GG_LEVEL_NONE;
    stand_in.override = GG_OVERRIDE_NONE;
    CHECK_TEXT(stand_in_run(reused), "{plain none: draw 3}");
}

TEST(secondary_buffers_follow_the_buffer_that_executes_them)
{
    start(false);
    VkCommandBuffer secondary = draw_and_end(begin_new(SECONDARY, 0));
    VkCommandBuffer stubborn = with_unknown_structure(SECONDARY);
    stand_in.override = GG_OVERRIDE_SCISSOR;
    for (int frame = 0; frame < 3; frame++)
        CHECK_TEXT(stand_in_run(executing(secondary, ONE_TIME)),
                   "{plain scissor-1x1: {plain scissor-1x1: draw 3}}");
    CHECK_EQUAL(stand_in.begun, 2 + 3 + 1);
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_SCISSOR], 0);
    CHECK_TEXT(stand_in_run(executing(stubborn, ONE_TIME)),
               "{plain scissor-1x1: {plain none: render 0.5 +999 draw 3}}");
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_SCISSOR], 1);
    CHECK_CONTAINS(stand_in_run(executing(stubborn, 0)), " none: {plain none: render");
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_SCISSOR], 2);
}

TEST(after_a_journal_has_failed_reusable_buffers_are_ready_for_a_capture)
{
    start(false);
    stand_in.override = GG_OVERRIDE_SCISSOR;
    CHECK_TEXT(stand_in_run(with_unknown_structure(PRIMARY)),
               "{plain none: render 0.5 +999 draw 3}");
    CHECK_TEXT(stand_in_run(with_unknown_structure(PRIMARY)),
               "{draws none: render 0.5 +999 draw 3}");
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_SCISSOR], 2);
    stand_in.override = GG_OVERRIDE_NONE;
    CHECK_TEXT(stand_in_run(draw_and_end(begin_new(PRIMARY, 0))), "{plain none: draw 3}");
}

TEST(private_copies_of_a_secondary_buffer_do_not_pile_up)
{
    start(false);
    with_unknown_structure(PRIMARY);
    VkCommandBuffer shared =
        draw_and_end(begin_new(SECONDARY, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
    VkCommandBuffer commands = stand_in_allocate(PRIMARY);
    unsigned live_buffers[3];
    for (size_t i = 0; i < GG_COUNT(live_buffers); i++) {
        stand_in_begin(commands, 0);
        VK(CmdExecuteCommands)(commands, 1, &shared);
        VK(EndCommandBuffer)(commands);
        stand_in_run(commands);
        CHECK_TEXT(stand_in_run(commands), "{plain none: {plain none: draw 3}}");
        live_buffers[i] = stand_in.live_buffers;
    }
    CHECK_EQUAL(live_buffers[2], live_buffers[0]);
}

TEST(without_memory_the_games_own_buffer_runs)
{
    static char data[65536];
    start(false);
    stand_in.features = GG_FEATURE_OVERRIDES;
    stand_in.override = GG_OVERRIDE_SCISSOR;
    VkCommandBuffer huge = begin_new(PRIMARY, 0);
    for (size_t size = 0; size <= 256 << 20; size += sizeof data)
        VK(CmdUpdateBuffer)(huge, VK_NULL_HANDLE, 0, sizeof data, data);
    CHECK_TEXT(stand_in_run(draw_and_end(huge)), "{plain none: draw 3}");
    CHECK_TEXT(stand_in_run(draw_and_end(begin_new(PRIMARY, 0))), "{plain scissor-1x1: draw 3}");
    VkCommandBuffer refused = draw_and_end(begin_new(PRIMARY, 0));
    stand_in.refuses_buffers = true;
    CHECK_TEXT(stand_in_run(refused), "{plain none: draw 3}");
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_SCISSOR], 2);
}

TEST(a_command_without_a_hook_stops_all_replay)
{
    start(false);
    VkCommandBuffer commands = draw_and_end(begin_new(PRIMARY, 0));
    for (int i = 0; i < 300; i++)
        stand_in_find(test_format("vkCmdDrawFuture%d", i));
    stand_in.override = GG_OVERRIDE_SCISSOR;
    CHECK_TEXT(stand_in_run(commands), "{plain none: draw 3}");
    CHECK_EQUAL(stand_in.missed_draws[GG_OVERRIDE_SCISSOR], 1);
}

static void check_future_command(const char *program)
{
    CHECK_TEXT(process_run("%s", program)->out,
               "{plain none: draw 3 future 1 2.5 300000004 5 6 7 8 9.5 a0000000b} 2 missed\n");
}

TEST(an_unknown_command_reaches_the_driver_whole_and_is_never_dropped)
{
    check_future_command(test_build_path("tests/replay/future-command"));
}

TEST(so_it_does_in_a_game_of_32_bits)
{
    const char *program = test_build_path("tests/games/32/future-command");
    if (access(program, X_OK) != 0)
        test_skip("it needs the 32-bit compiler of scripts/packages/games-32.txt");
    check_future_command(program);
}
