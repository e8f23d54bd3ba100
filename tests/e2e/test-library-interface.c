/* What a program that links the library sees of it. */
#include "tests/support/process.h"

static const char *list_names(const char *command)
{
    struct process *listing = process_run("%s | sort -u", command);
    CHECK_TEXT(listing->err, "");
    return listing->out;
}

static const char *list_symbols(const char *option, const char *library)
{
    /* Type A is the version's name; names with two underscores are the sanitizers'. */
    return list_names(test_format("nm %s --defined-only '%s' | awk 'NF == 3 && $2 != \"A\" && "
                                  "$3 !~ /^__/ { sub(/@.*/, \"\", $3); print $3 }'",
                                  option, test_build_path(library)));
}

TEST(the_libraries_export_the_headers_functions_and_nothing_else)
{
    const char *declared =
        list_names(test_format("cc -E -P '%s' | grep -o 'gpugauge_[a-z0-9_]*(' | tr -d '('",
                               test_source_path("include/gpugauge.h")));
    CHECK_CONTAINS(declared, "gpugauge_sampler_create\n");
    CHECK_TEXT(list_symbols("--dynamic", "lib/libgpugauge.so"), declared);
    CHECK_TEXT(list_symbols("--extern-only", "lib/libgpugauge.a"), declared);
}

TEST(the_shared_library_is_versioned)
{
    const char *library = test_build_path("lib/libgpugauge.so");
    CHECK_CONTAINS(process_run("readelf -d '%s'", library)->out, "[libgpugauge.so.0]");
    CHECK_CONTAINS(process_run("nm -D '%s'", library)->out, "gpugauge_version@@GPUGAUGE_0.1");
}

static void check_headers(const char *compiler)
{
    CHECK_EXIT(process_run("for header in '%s'/*.h; do printf '#include \"%%s\"\\nint x;\\n' "
                           "\"$header\" | %s -pedantic-errors -Wall -Wextra -Wconversion -Werror "
                           "-fsyntax-only - || exit; done",
                           test_source_path("include"), compiler),
               0);
}

TEST(public_headers_are_pedantic_c)
{
    check_headers("cc -x c -std=c99 -Wstrict-prototypes");
    check_headers("cc -x c -std=c17");
}

TEST(public_headers_are_cpp)
{
    require_program("c++");
    check_headers("c++ -x c++ -std=c++11");
    test_write("main.cpp", "#include <gpugauge.h>\nint main() { return !gpugauge_version(); }\n");
    CHECK_EXIT(process_run("c++ -c -I'%s' main.cpp", test_source_path("include")), 0);
    CHECK_CONTAINS(process_run("nm main.o")->out, " U gpugauge_version\n");
}
