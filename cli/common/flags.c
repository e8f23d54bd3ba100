#include "cli/common/flags.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/tool/message.h"

#include <errno.h>
#include <getopt.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long() returns this plus a flag's index, which no character can be confused with. */
#define FIRST_CODE 256

const struct gg_option gg_gpu_option = {
    .flag = "gpu", .argument = "ID", .help = "this GPU, by its PCI address or DRM node"};
const struct gg_option gg_set_option = {.flag = "set",
                                        .argument = "NAME",
                                        .help =
                                            "a set of metrics; `gpugauge metrics list` names them"};
const struct gg_option gg_metrics_option = {
    .flag = "metrics", .argument = "A,B", .help = "these metrics: alone, or after those of --set"};
const struct gg_option gg_json_option = {.flag = "json", .help = "print JSON, for programs"};
const struct gg_option gg_record_option = {
    .flag = "record",
    .argument = "FILE",
    .help = "also save the drivers' raw replies, as `gpugauge record` does"};
const struct gg_option gg_replay_option = {
    .flag = "replay", .argument = "FILE", .help = "read this recording in place of the machine"};

/* Indexes `flags`, then `more_flags`. NULL past the end. */
static const struct gg_flag *flag_at(const struct gg_usage *usage, int index)
{
    const struct gg_flag *const tables[] = {usage->flags, usage->more_flags};
    for (size_t i = 0; i < GG_COUNT(tables); i++) {
        for (const struct gg_flag *flag = tables[i]; flag && flag->option; flag++) {
            if (index-- == 0)
                return flag;
        }
    }
    return NULL;
}

void gg_print_usage(const struct gg_usage *usage, FILE *stream)
{
    fputs(usage->synopsis, stream);
    const struct gg_flag *flag;
    for (int i = 0; (flag = flag_at(usage, i)); i++) {
        const struct gg_option *option = flag->option;
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->flag,
                 option->argument ? option->argument : "");
        if (i == 0)
            fputc('\n', stream);
        if (!flag->hidden)
            fprintf(stream, "  %-23s %s\n", form, option->help);
    }
    if (usage->notes)
        fprintf(stream, "\n%s", usage->notes);
}

static void free_name(void *long_option)
{
    g_free((char *)((struct option *)long_option)->name);
}

/* getopt_long() takes an exact match over an ambiguous one, so a preferred flag gets an entry for
 * each of its abbreviations. */
static GArray *create_long_options(const struct gg_usage *usage)
{
    GArray *table = g_array_new(true, true, sizeof(struct option));
    g_array_set_clear_func(table, free_name);
    const struct gg_flag *flag;
    for (int i = 0; (flag = flag_at(usage, i)); i++) {
        const struct gg_option *option = flag->option;
        const size_t full_length = strlen(option->flag);
        for (size_t length = flag->preferred ? 1 : full_length; length <= full_length; length++) {
            struct option entry = {g_strndup(option->flag, length),
                                   option->argument ? required_argument : no_argument, NULL,
                                   FIRST_CODE + i};
            g_array_append_val(table, entry);
        }
    }
    return table;
}

static _Noreturn void exit_with_error(const char *command, const char *error, const char *word)
{
    gg_message("%s: %s '%s'; see --help", command, error, word);
    exit(GG_EXIT_USAGE);
}

/* The word that getopt_long() will parse next. After an error, optind may or may not have passed
 * that word, so it cannot be found afterwards. */
static const char *peek_flag(int argc, char **argv)
{
    for (int i = optind; i < argc; i++) {
        if (argv[i][0] == '-' && argv[i][1])
            return argv[i];
    }
    return "";
}

/* NULL after the last flag. The value is in optarg. */
static const struct gg_flag *next_flag(const struct gg_usage *usage,
                                       const struct option *long_options, int argc, char **argv)
{
    const char *word = peek_flag(argc, argv);
    optarg = NULL;
    int code = getopt_long(argc, argv, usage->stops_at_operand ? "+:" : ":", long_options, NULL);
    /* Reject a flag as a value: `--log -- GAME` must not write a file called "--". */
    if (code == ':' || (optarg && !strchr(word, '=') && gg_starts_with(optarg, "--")))
        exit_with_error(argv[0], "a value must follow", word);
    if (code != '?')
        return code < 0 ? NULL : flag_at(usage, code - FIRST_CODE);
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0)
        exit_with_error(
            argv[0], word[1] == '-' ? "unknown option" : "options have two dashes, unlike", word);
    gg_print_usage(usage, stdout);
    exit(EXIT_SUCCESS);
}

char **gg_parse_flags(const struct gg_usage *usage, int argc, char **argv)
{
    GArray *long_options = create_long_options(usage);
    opterr = 0;
    optind = 0; /* starts a new scan */
    for (const struct gg_flag *flag;
         (flag = next_flag(usage, (void *)long_options->data, argc, argv));) {
        if (flag->text)
            *flag->text = optarg;
        if (flag->given)
            *flag->given = true;
        if (flag->parse && flag->parse(flag, optarg) < 0) {
            gg_message("%s: --%s %s", argv[0], flag->option->flag, gpugauge_last_error());
            exit(GG_EXIT_USAGE);
        }
    }
    g_array_unref(long_options);
    return argv + optind;
}

void gg_reject_operands(const char *command, char **operands)
{
    if (*operands)
        exit_with_error(command, "unexpected", *operands);
}

int gg_fail_value(const char *wanted, const char *value)
{
    return gg_fail(EINVAL, "wants %s, not '%s'", wanted, value);
}
