#include "common/tool/json.h"
#include "common/tool/terminal.h"
#include "tests/support/test.h"

#include <stdlib.h>

static const char *replaced(const char *text)
{
    return gg_replace_controls(test_format("%s", text), '?');
}

TEST(c0_del_and_c1_are_replaced)
{
    CHECK_TEXT(replaced("a\033[2J\r\n\t\177z"), "a?[2J????z");
    CHECK_TEXT(replaced("\xc2\x80 \xc2\x9b \xc2\x9f \xc2\xa0"), "? ? ? \xc2\xa0");
}

TEST(a_c1_byte_is_replaced_only_outside_a_valid_character)
{
    CHECK_TEXT(replaced("\x9b \xc0\x9b \xe2\x9b"), "? \xc0? \xe2?");
    CHECK_TEXT(replaced("\xc3\x9b \xe2\x9b\x84 caf\xe9"), "\xc3\x9b \xe2\x9b\x84 caf\xe9");
}

TEST(a_buffer_without_an_end_is_terminated)
{
    char name[4] = {'a', '\177', 'c', 'd'};
    gg_sanitize_text(name, sizeof name);
    CHECK_TEXT(name, "a?c");
}

TEST(only_the_formats_newlines_are_printed)
{
    FILE *file = fopen("out", "we");
    REQUIRE(file);
    gg_printf(file, "\n%s %d\n\n%-4s|%s", "a\nb", 7, "\xc2\x9b", "\n");
    gg_printf(file, "%s\n", "");
    fclose(file);
    CHECK_TEXT(test_read("out"), "\na?b 7\n\n?  |?\n");
}

static const char *padded(const char *text)
{
    return test_format("%-*s|", gg_field_width(text, 5), text);
}

TEST(fields_are_measured_in_columns)
{
    CHECK_TEXT(padded("°C"), "°C   |");
    CHECK_TEXT(padded("原神"), "原神 |");
    CHECK_TEXT(padded("e\xcc\x81"), "e\xcc\x81    |");
    CHECK_TEXT(padded("原神原神"), "原神原神|");
}

TEST(printed_json_escapes_every_control_and_keeps_its_value)
{
    json_t *value = test_json("[\"\\u001b\\u007f\\u009bé\"]");
    FILE *file = fopen("out", "we");
    REQUIRE(file);
    gg_json_print(file, value, JSON_INDENT(1));
    fclose(file);
    CHECK_TEXT(test_read("out"), "[\n \"\\u001B\\u007F\\u009Bé\"\n]");
    CHECK(json_equal(test_json(test_read("out")), value));
}
