#include "common/base/ini.h"
#include "tests/support/process.h"

#include <gpugauge.h>

static void on_section(void *context, const char *kind, const char *name, unsigned line)
{
    const char **events = context;
    *events = test_format("%s%u [%s|%s]\n", *events, line, kind, name);
}

static void on_entry(void *context, const char *key, const char *value, unsigned line)
{
    const char **events = context;
    *events = test_format("%s%u %s=%s\n", *events, line, key, value);
}

static void on_problem(void *context, const char *cause, unsigned line)
{
    const char **events = context;
    *events = test_format("%s%u %.14s\n", *events, line, cause);
}

static const char *read_file(const char *path)
{
    static const struct gg_ini_handler handler = {on_section, on_entry, on_problem};
    const char *events = "";
    return gg_ini_read_file(path, &handler, &events) ? events : gpugauge_last_error();
}

static const char *read_text(const char *text)
{
    test_write("my.ini", text);
    return read_file("my.ini");
}

TEST(long_names_values_and_comments_are_not_cut)
{
    const char *digits = test_format("%01000d", 7);
    CHECK_TEXT(
        read_text(test_format("[metric %s]\n# %s = 1\nkey = %s ; x\n", digits, digits, digits)),
        test_format("1 [metric|%s]\n3 key=%s ; x\n", digits, digits));
}

TEST(every_section_and_every_error_has_its_line)
{
    CHECK_TEXT(read_text("[a]\n[a]\r\nword\r\r= 1\n[b\n  c: d=e\n; f\n[g] h\n"),
               "1 [a|]\n2 [a|]\n3 expected 'key \n5 expected 'key \n6 a section's li\n6 [b|]\n"
               "7 c=d=e\n9 a section's li\n9 [g|]\n");
}

TEST(a_section_behind_invisible_characters_is_not_lost)
{
    CHECK_TEXT(read_text("a = 1\n\xef\xbb\xbf[b]\n\f[c]\n\xc2\xa0[d]\n"),
               "1 a=1\n2 [b|]\n3 [c|]\n4 [d|]\n");
}

TEST(utf16_with_a_byte_order_mark_reads_like_utf8)
{
    const char *expected = read_text("\xef\xbb\xbf[hud]\r\nlabel = °C 🎮\r\n");
    CHECK_TEXT(expected, "1 [hud|]\n2 label=°C 🎮\n");
    CHECK_EXIT(
        process_run("for order in LE BE; do iconv -f UTF-8 -t UTF-16$order my.ini >$order; done"),
        0);
    CHECK_TEXT(read_file("LE"), expected);
    CHECK_TEXT(read_file("BE"), expected);
}

TEST(what_is_not_text_is_refused)
{
    test_write_bytes("surrogate", "\xff\xfe#\0\0\xdc#\0", 8);
    CHECK_CONTAINS(read_file("surrogate"), "cannot read surrogate: Invalid");
    test_write_bytes("nul", "# a comment before\n\0", 20);
    CHECK_TEXT(read_file("nul"), "nul: this is not text: byte 20 is a NUL");
}
