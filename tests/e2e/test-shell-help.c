/* The man page and bash completion, which both follow from the tool's help. */
#include "tests/support/process.h"

static const char *complete(const char *line)
{
    test_write("complete.sh",
               test_format(". '%s'\n"
                           "COMP_WORDS=(%s) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                           "_gpugauge gpugauge \"${COMP_WORDS[-1]}\"\n"
                           "echo \"${COMPREPLY[*]}\"\n",
                           test_build_path("share/bash-completion/completions/gpugauge"), line));
    return process_run("bash complete.sh")->out;
}

TEST(bash_completes_commands_options_and_the_game)
{
    CHECK_TEXT(complete("gpugauge prob"), "probe\n");
    CHECK_TEXT(complete("gpugauge run --no-hu"), "--no-hud\n");
    CHECK_TEXT(complete("gpugauge ctl scr"), "screenshot\n");
    CHECK_TEXT(complete("gpugauge metrics imp"), "import\n");
    CHECK_TEXT(complete("gpugauge metrics import --out"), "--output\n");
    CHECK_TEXT(complete("gpugauge metrics list --metric"), "--metric-file\n");
    CHECK_TEXT(complete("gpugauge ctl --ga"), "--game\n");
    CHECK_TEXT(complete("gpugauge report fra"), "\n");
    CHECK_CONTAINS(complete("gpugauge run -- mkfif"), "mkfifo");
    CHECK_TEXT(complete("gpugauge run -- game --no-hu"), "\n");
}

TEST(the_man_page_renders_with_each_commands_options)
{
    require_program("groff");
    struct process *page = process_run("groff -k -ww -man -Tascii -P-cbou '%s'",
                                       test_build_path("share/man/man1/gpugauge.1"));
    CHECK_TEXT(page->err, "");
    CHECK_CONTAINS(page->out, "gpugauge probe");
    CHECK_CONTAINS(page->out, "--no-hud");
    CHECK_CONTAINS(page->out, "--output");
    CHECK_CONTAINS(page->out, "usage: gpugauge metrics list");
}

TEST(help_takes_a_command)
{
    CHECK_CONTAINS(process_run("gpugauge help run")->out, "usage: gpugauge run");
    CHECK_CONTAINS(process_run("gpugauge run -h")->out, "usage: gpugauge run");
    CHECK_CONTAINS(process_run("gpugauge report a.csv --help")->out, "usage: gpugauge report");
}
