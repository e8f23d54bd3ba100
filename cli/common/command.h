/* To add a command, define it in cli/NAME/command.c, declare it here and list it in cli/main.c. */
#pragma once

struct gg_command {
    const char *name;
    const char *summary;
    /* argv[0] is the command's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

extern const struct gg_command gg_command_ctl, gg_command_metrics, gg_command_monitor,
    gg_command_probe, gg_command_record, gg_command_report, gg_command_run, gg_command_sample,
    gg_command_selftest, gg_command_serve, gg_command_top;
