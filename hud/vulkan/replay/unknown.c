#include "hud/vulkan/replay/unknown.h"

#include "hud/vulkan/replay/buffers.h"

#include <string.h>

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)
#define TRAMPOLINE_SIZE 16

/* clang-format off */
#if defined(__x86_64__) && !defined(__ILP32__)
#define BRANCH_TARGET "endbr64\n"
/* Saves the registers that hold arguments. Those in xmm0 to xmm7 are floats at most. */
#define NOTE_AND_JUMP \
    ".irp r, rdi, rsi, rdx, rcx, r8, r9\n push %\\r\n .cfi_adjust_cfa_offset 8\n .endr\n" \
    "sub $72, %rsp\n .cfi_adjust_cfa_offset 72\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movq %xmm\\n, 8 * \\n(%rsp)\n .endr\n" \
    "mov %eax, %esi\n" \
    "call gg_note_unknown_command\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movq 8 * \\n(%rsp), %xmm\\n\n .endr\n" \
    "add $72, %rsp\n .cfi_adjust_cfa_offset -72\n" \
    ".irp r, r9, r8, rcx, rdx, rsi, rdi\n pop %\\r\n .cfi_adjust_cfa_offset -8\n .endr\n" \
    "jmp *%rax\n"
#elif defined(__i386__)
#define BRANCH_TARGET "endbr32\n"
/* All arguments are on the stack. */
#define NOTE_AND_JUMP \
    "sub $12, %esp\n .cfi_adjust_cfa_offset 12\n" \
    "mov %eax, 4(%esp)\n" \
    "mov 16(%esp), %eax\n" \
    "mov %eax, (%esp)\n" \
    "call gg_note_unknown_command\n" \
    "add $12, %esp\n .cfi_adjust_cfa_offset -12\n" \
    "jmp *%eax\n"
#endif

#ifdef NOTE_AND_JUMP
/* Each trampoline puts its index in eax. */
__asm__(".pushsection .text\n"
        ".balign " TEXT(TRAMPOLINE_SIZE) "\n"
        ".globl gg_trampolines\n .hidden gg_trampolines\n .type gg_trampolines, @function\n"
        "gg_trampolines:\n"
        ".cfi_startproc\n"
        ".set .Lindex, 0\n"
        ".rept " TEXT(GG_UNKNOWN_COMMAND_LIMIT) "\n"
        BRANCH_TARGET
        "mov $.Lindex, %eax\n"
        "jmp 1f\n"
        ".balign " TEXT(TRAMPOLINE_SIZE) "\n"
        ".set .Lindex, .Lindex + 1\n"
        ".endr\n"
        "1:\n"
        NOTE_AND_JUMP
        ".cfi_endproc\n"
        ".size gg_trampolines, . - gg_trampolines\n"
        ".popsection\n");
/* clang-format on */

__attribute__((visibility("hidden"))) extern const char gg_trampolines[][TRAMPOLINE_SIZE];

static PFN_vkVoidFunction trampoline(size_t index)
{
    return (PFN_vkVoidFunction)gg_trampolines[index];
}
#else
static PFN_vkVoidFunction trampoline(size_t index)
{
    (void)index;
    return NULL;
}
#endif

__attribute__((used)) PFN_vkVoidFunction gg_note_unknown_command(VkCommandBuffer commands,
                                                                 uint32_t index)
{
    const struct gg_target target = gg_replay_target(commands);
    const struct gg_unknown_command *command = &target.replay->unknown_commands[index];
    if (target.buffer) {
        struct gg_recording *recording = &target.buffer->recording;
        target.buffer->journal.failed = true;
        recording->draws += command->is_draw;
        recording->missed_draws += command->is_draw && !command->is_hooked_below;
    }
    return command->next;
}

PFN_vkVoidFunction gg_hook_unknown_command(struct gg_replay *replay, const char *name,
                                           PFN_vkVoidFunction next)
{
    const struct gg_device_state *device = replay->device;
    PFN_vkVoidFunction hook = NULL;
    pthread_mutex_lock(&replay->lock);
    for (size_t i = 0; i < GG_UNKNOWN_COMMAND_LIMIT; i++) {
        struct gg_unknown_command *command = &replay->unknown_commands[i];
        if (!command->name)
            *command = (struct gg_unknown_command){
                .name = strdup(name),
                .next = next,
                .is_draw = strstr(name, "vkCmdDraw") || strstr(name, "vkCmdExecuteGenerated"),
                .is_hooked_below = next != device->vk.GetDeviceProcAddr(device->handle, name)};
        if (command->name && strcmp(command->name, name) == 0) {
            hook = trampoline(i);
            break;
        }
    }
    pthread_mutex_unlock(&replay->lock);
    replay->expects_failure = true;
    if (!hook)
        replay->misses_commands = true;
    return hook;
}
