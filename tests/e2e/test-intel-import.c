/* `gpugauge metrics import` on sound and faulty files. Its numbers are in test-intel-oracle.c. */
#include "tests/support/process.h"

#include <unistd.h>

#define SAVED "config/gpugauge/metrics/intel-tglgt2.ini"
#define REGISTERS                                                                                  \
    "<register_config type='NOA'><register address='0x9840' value='0'/></register_config>"

static char *counter(const char *symbol, const char *equation)
{
    return test_format(
        "<counter name='N' symbol_name='%s' data_type='float' units='percent' equation='%s'/>\n",
        symbol, equation);
}

static struct process *import_set(const char *attributes, const char *content)
{
    test_write(
        "in.xml",
        test_format("<metrics>\n<set chipset='TGLGT2' symbol_name='Mine' %s>\n%s</set></metrics>",
                    attributes, content));
    return process_run("gpugauge metrics import in.xml");
}

TEST(all_of_intels_files_import_and_load_together)
{
    struct process *all =
        process_run("for file in '%s'/*/*.xml; do gpugauge metrics import \"$file\" || exit; done",
                    test_data_path("oa-xml"));
    CHECK_EXIT(all, 0);
    CHECK_TEXT(all->err, "");
    CHECK_CONTAINS(all->out, "Wrote 26 sets with 574 metrics for tglgt2");
    CHECK_EXIT(process_run("gpugauge metrics check config/gpugauge/metrics"), 0);
}

TEST(sets_can_be_chosen)
{
    char *xml = test_data_path("oa-xml/i915/oa-tglgt2.xml");
    struct process *some = process_run(
        "gpugauge metrics import --set renderbasic,TestOa --output - '%s' | grep '^\\[set'", xml);
    CHECK_TEXT(some->out, "[set oa-render-basic]\n[set oa-test-oa]\n");
    struct process *unknown =
        process_run("gpugauge metrics import --set RenderBasic,Nope '%s'", xml);
    CHECK_EXIT(unknown, 1);
    CHECK_CONTAINS(unknown->err, "has no set Nope");
    CHECK(access(SAVED, F_OK) != 0);
}

TEST(a_faulty_counter_is_named_and_the_rest_kept)
{
    static const char *const cases[][2] = {
        {"A 1 READ UADD", "UADD lacks an operand"},
        {"A 45 READ", "no report has A 45"},
        {"1 2", "does not come to one value"},
        {"", "does not come to one value"},
        {"$Novel", "'$Novel' is not known"},
        {"1 2 POW", "'POW' is not known"},
        {"A 1 UADD", "without READ"},
        {"1 2 READ", "needs a bank"},
        {"$Bad 1 UADD", "in a circle"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *import =
            import_set("", test_format("%s%s" REGISTERS, counter("Bad", cases[i][0]),
                                       counter("Good", "B 7 READ 0.5 UMUL")));
        CHECK_EXIT(import, 1);
        CHECK_CONTAINS(import->err, "in.xml:3: counter Bad is left out: ");
        CHECK_CONTAINS(import->err, cases[i][1]);
        CHECK_CONTAINS(test_read(SAVED), "fallback = floor(oa.b7 * 0.5)\n");
    }
    CHECK_EXIT(process_run("gpugauge metrics check " SAVED), 0);
}

TEST(references_that_double_are_refused_quickly)
{
    char *counters = counter("C0", "A 0 READ");
    for (int i = 1; i < 60; i++)
        counters = test_format(
            "%s%s", counters,
            counter(test_format("C%d", i), test_format("$C%d $C%d FADD", i - 1, i - 1)));
    struct process *import = import_set("", test_format("%s" REGISTERS, counters));
    CHECK_EXIT(import, 1);
    CHECK_CONTAINS(import->err, "longer than 3900 characters");
    CHECK_EXIT(process_run("gpugauge metrics check " SAVED), 0);
}

TEST(a_faulty_set_leaves_the_earlier_import_alone)
{
    char *good = counter("Good", "A 1 READ");
    CHECK_EXIT(import_set("", test_format("%s" REGISTERS, good)), 0);
    char *saved = test_read(SAVED);
    static const char *const cases[][3] = {
        {"", "", "it has no registers"},
        {"oa_format='9000B'", REGISTERS, "format 9000B is not known"},
        {"",
         "<register_config type='OA'><register address='1' value='0x1ffffffff'/></register_config>",
         "no 32-bit number"},
        {"", REGISTERS "<register_config type='NEW'/>", "not of type NOA, OA or FLEX"},
        {"", "<a><a><a><a><a><a><a><a>", "in.xml:4: elements are nested more than 8 deep"},
        {"", "<unclosed>", "in.xml:4: mismatched tag"},
    };
    for (size_t i = 0; i < GG_COUNT(cases); i++) {
        struct process *import = import_set(cases[i][0], test_format("%s%s", good, cases[i][1]));
        CHECK_EXIT(import, 1);
        CHECK_CONTAINS(import->err, cases[i][2]);
        CHECK_TEXT(test_read(SAVED), saved);
    }
}

TEST(other_files_are_refused_and_never_overwritten)
{
    test_write("page.xml", "<html/>");
    CHECK_CONTAINS(process_run("gpugauge metrics import page.xml")->err,
                   "page.xml:1: this is not Intel's");
    CHECK_CONTAINS(process_run("gpugauge metrics import none.xml")->err, "cannot read none.xml");
    CHECK_EXIT(process_run("gpugauge metrics import a.xml b.xml"), 2);
    test_write(SAVED, "[metric mine]\nformula = 1\n");
    CHECK_CONTAINS(import_set("", test_format("%s" REGISTERS, counter("Good", "1")))->err,
                   "is not from an earlier import");
    CHECK_TEXT(test_read(SAVED), "[metric mine]\nformula = 1\n");
}

TEST(text_stays_text)
{
    CHECK_EXIT(import_set("name='a&#10;[metric planted]&#13;formula = 1'",
                          "<counter name='&quot;Hits #1 ; %s' symbol_name='../X y' equation='1' "
                          "description='&#10;[set planted]'/>" REGISTERS),
               0);
    struct process *list = process_run("gpugauge metrics list --all --json --metric-file " SAVED);
    json_t *catalog = test_json(list->out);
    CHECK_TEXT(list->err, "");
    CHECK(test_json_at(catalog, "metrics/mine_x_y"));
    CHECK(!test_json_at(catalog, "metrics/planted") && !test_json_at(catalog, "sets/planted"));
}
