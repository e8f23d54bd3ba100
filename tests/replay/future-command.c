/* Prints what the driver gets of a command that the layer does not know, and how many draws then
 * miss an override. It is a program of its own, so that it can be built for 32 bits too. */
#include "tests/replay/stand-in.h"

#include <stdio.h>

int main(void)
{
    stand_in_start();
    stand_in_find("vkCmdDrawFuture2");
    VkCommandBuffer commands = stand_in_allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    stand_in_begin(commands, 0);
    VK(CmdDraw)(commands, 3, 1, 0, 0);
    VK(CmdDrawFuture)(commands, 1, 2.5F, 0x300000004, 5, 6, 7, 8, 9.5F, 0xa0000000b);
    VK(EndCommandBuffer)(commands);
    stand_in.override = GG_OVERRIDE_NO_DRAWS;
    printf("%s", stand_in_run(commands));
    printf(" %u missed\n", stand_in.missed_draws[GG_OVERRIDE_NO_DRAWS]);
    stand_in_stop();
    return 0;
}
