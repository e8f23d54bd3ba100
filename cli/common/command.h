/* cli/commands/NAME.c defines gg_command_NAME; the build lists the files. */
#pragma once

struct gg_command {
    const char *summary;
    /* argv[0] is the subcommand's name; the result is the exit status. */
    int (*run)(int argc, char **argv);
};
