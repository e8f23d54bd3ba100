#include "cli/common/command.h"
#include "cli/common/common.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct gg_command *const commands[] = {
    &gg_command_ctl,      &gg_command_metrics, &gg_command_monitor, &gg_command_probe,
    &gg_command_record,   &gg_command_report,  &gg_command_run,     &gg_command_sample,
    &gg_command_selftest, &gg_command_serve,   &gg_command_top,
};

static void print_usage(FILE *stream)
{
    fputs("usage: gpugauge COMMAND [OPTION...]\n\n", stream);
    for (size_t i = 0; i < GG_COUNT(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`gpugauge COMMAND --help` lists a command's options; --version names the release.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return GG_EXIT_USAGE;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        static char help[] = "--help";
        argv[1] = argv[2];
        argv[2] = help;
    }
    for (size_t i = 0; i < GG_COUNT(commands); i++) {
        if (strcmp(argv[1], commands[i]->name) == 0)
            return commands[i]->run(argc - 1, argv + 1);
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("gpugauge %s\n", gpugauge_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    gg_message(
        "unknown command '%s'; see gpugauge --help, or start a game with gpugauge run -- GAME",
        argv[1]);
    return GG_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        gg_message("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
