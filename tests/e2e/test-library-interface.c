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

/* GLib aborts when memory runs out, which must not happen in another program or in a game. */
TEST(only_the_command_uses_glib)
{
    static const char glib_uses[] = "nm --undefined-only $files | grep -E ' g(lib)?_'; "
                                    "ldd $files 2>/dev/null | grep libglib";
    const char *build = test_build_path("");
    const struct process *command =
        process_run("cd '%s' && files=bin/gpugauge && %s", build, glib_uses);
    CHECK_CONTAINS(command->out, " g_free");
    CHECK_CONTAINS(command->out, "libglib");
    const struct process *libraries = process_run(
        "cd '%s' && files=$(ls lib/libgpugauge.so lib/libgpugauge.a lib/gpugauge/*.so) && %s",
        build, glib_uses);
    CHECK_TEXT(libraries->err, "");
    CHECK_TEXT(libraries->out, "");
}
