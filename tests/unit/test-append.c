#include "common/base/text.h"
#include "tests/support/test.h"

TEST(appending_fills_the_buffer_and_reports_truncation)
{
    char text[8] = "";
    CHECK(gg_append(text, sizeof text, "%s", "abc"));
    CHECK(gg_append(text, sizeof text, ", %d", 12));
    CHECK_TEXT(text, "abc, 12");
    CHECK(!gg_append(text, sizeof text, "x"));
    CHECK_TEXT(text, "abc, 12");
    text[5] = '\0';
    CHECK(!gg_append(text, sizeof text, "xyz"));
    CHECK_TEXT(text, "abc, xy");
}
