#include "hud/vulkan/replay/commands.h"

#include "hud/vulkan/replay/substitutes.h"
#include "hud/vulkan/replay/templates.h"

#include <stdlib.h>
#include <string.h>

/* For a structure that starts with its sType. The size is 0 if we cannot copy it. */
static size_t size_of_tagged(const void *it);
static void deepen_tagged(struct gg_journal *journal, void *it);

static void *copy_chain(struct gg_journal *journal, const void *chain)
{
    if (!chain)
        return NULL;
    const size_t size = size_of_tagged(chain);
    void *copy = size ? gg_journal_copy(journal, chain, 1, size) : NULL;
    if (copy)
        deepen_tagged(journal, copy);
    else
        journal->failed = true;
    return copy;
}

static struct gg_journal *note_command(struct gg_target target, uint32_t draws)
{
    if (!target.buffer)
        return NULL;
    target.buffer->recording.draws += draws;
    return gg_buffer_open_journal(target.buffer);
}

#include "journal-commands.h"

_Static_assert(GG_COUNT(known_commands) <= GG_KNOWN_COMMAND_LIMIT, "raise the limit");

static int compare_name(const void *name, const void *row)
{
    return strcmp(name, ((const struct gg_vulkan_hook *)row)->name);
}

PFN_vkVoidFunction gg_hook_known_command(struct gg_replay *replay, const char *name,
                                         PFN_vkVoidFunction next)
{
    const struct gg_vulkan_hook *row =
        bsearch(name, known_commands, GG_COUNT(known_commands), sizeof *row, compare_name);
    if (!row)
        return NULL;
    replay->commands[row - known_commands] = next;
    return row->function;
}

void gg_journal_open(struct gg_journal *journal, const VkCommandBufferBeginInfo *info,
                     VkCommandBufferLevel level)
{
    VkCommandBufferBeginInfo used = *info;
    if (level == VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
        used.pInheritanceInfo = NULL;
    } else if (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) {
        VkRenderPass pass = info->pInheritanceInfo->renderPass;
        journal->inherits_rendering = !pass;
        gg_journal_hold(journal, GG_HELD_RENDER_PASS, (uint64_t)pass);
    }
    journal->begin = copy_chain(journal, &used);
    journal->is_open = true;
}
