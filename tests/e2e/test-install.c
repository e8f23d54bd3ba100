/* Each way of installing gives a working tool and library, with the checkout out of reach. */
#include "tests/support/display.h"
#include "tests/support/intel.h"
#include "tests/support/mesa-source.h"

#include <unistd.h>

static const char *here(const char *relative)
{
    char folder[256];
    REQUIRE(getcwd(folder, sizeof folder));
    return test_format("%s/%s", folder, relative);
}

static struct process *make(const char *arguments)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("a sanitized build is not for installing");
#endif
    return process_run("MAKEFLAGS= make -C '%s' BUILD='%s' %s", test_source_path(""),
                       test_build_path("."), arguments);
}

/* Runs a script in a mount namespace in which the checkout and the build tree are empty. */
static struct process *run_apart(const char *script)
{
    if (process_run("unshare -rm mount -t tmpfs none .")->status != 0)
        test_skip("this user may not make a mount namespace, to hide the checkout in");
    test_write("apart.sh", test_format("mount -t tmpfs none '%s'\nmount -t tmpfs none '%s'\n%s\n",
                                       test_build_path("."), test_source_path(""), script));
    return process_run("unshare -rm sh -e apart.sh");
}

/* The loader says which libraries it puts in a device's chain. */
static void check_one_layer_from(const struct process *game, const char *prefix)
{
    const char *mark = "Inserted device layer \"VK_LAYER_GPUGAUGE";
    const char *first = strcasestr(game->err, mark);
    REQUIRE(CHECK_THAT(first, "no layer was loaded: %.2000s", game->err));
    CHECK_CONTAINS(test_format("%.*s", (int)strcspn(first, "\n"), first), prefix);
    CHECK(!strcasestr(first + 1, mark));
}

static void check_main_job(const char *prefix)
{
    require_program("vkcube");
    display_start();
    struct process *run = run_apart(test_format(
        "VK_LOADER_DEBUG=layer '%s/bin/gpugauge' run --log run.csv -- vkcube --c 30", prefix));
    REQUIRE(CHECK_EXIT(run, 0));
    check_one_layer_from(run, prefix);
    struct table *log = table_read("run.csv");
    REQUIRE(log->rows == 30);
    CHECK(table_number(log, 10, "gpu_busy_ms") > 0);
}

static void check_examples_build(const char *prefix)
{
    CHECK_EXIT(process_run("cp -R '%s' examples", test_source_path("examples")), 0);
    test_write(
        "examples/version.c",
        "#include <gpugauge.h>\n#include <stdio.h>\n"
        "int main(void) { return !gpugauge_catalog_create() || !puts(gpugauge_version()); }\n");
    test_setenv("PKG_CONFIG_PATH", test_format("%s/lib/pkgconfig", prefix));
    struct process *build =
        run_apart("for source in examples/*.c; do\n"
                  "  pkg-config --cflags --libs gpugauge | xargs cc $source -o ${source%.c}\n"
                  "done\n"
                  "examples/version");
    CHECK_EXIT(build, 0);
    CHECK_TEXT(build->out, GG_VERSION "\n");
}

/* As Steam's runtime does, this offers other libraries under the names of all that we load. */
static void check_library_path_is_outranked(const char *prefix)
{
    CHECK_EXIT(
        process_run("mkdir runtime && ldd '%s/bin/gpugauge' | awk '$2 == \"=>\" { print $1 }' "
                    "| grep -vE '^lib(c|m|dl|rt|pthread|resolv)\\.so' | "
                    "(cd runtime && xargs touch) && ls runtime/libjansson*",
                    prefix),
        0);
    CHECK_EXIT(process_run("LD_LIBRARY_PATH=$PWD/runtime '%s/bin/gpugauge' --version", prefix), 0);
}

/* This starts the fake kernel, so it comes last. */
static void check_intel_sets(const char *prefix)
{
    const char *licence =
        test_read(test_format("%s/share/doc/gpugauge/licences/intel-sets", prefix));
    CHECK_CONTAINS(licence, "Copyright (c) Intel Corporation\n\nPermission is hereby granted");
    test_write("sets.c", "#include <gpugauge.h>\n"
                         "int main(void) {\n"
                         "    struct gpugauge_catalog *catalog = gpugauge_catalog_create();\n"
                         "    return gpugauge_catalog_load_user(catalog) ||\n"
                         "        !gpugauge_catalog_find_set(catalog, \"oa-only-tglgt2\") ||\n"
                         "        gpugauge_catalog_find_set(catalog, \"oa-only-bmg\") ||\n"
                         "        gpugauge_catalog_find_set(catalog, \"oa-ext1\");\n"
                         "}\n");
    CHECK_EXIT(process_run("pkg-config --cflags --libs gpugauge | xargs cc sets.c -o sets"), 0);
    intel_start("i915", INTEL_TIGER_LAKE, "");
    CHECK_EXIT(process_run("./sets"), 0);
    CHECK_CONTAINS(process_run("'%s/bin/gpugauge' metrics list", prefix)->out, "oa-only-tglgt2");
}

TEST(a_users_installation_works_and_uninstalls)
{
    const char *prefix = here("my home/.local");
    test_write("my home/.local/bin/other", "not ours");
    REQUIRE(CHECK_EXIT(make(test_format("install PREFIX='%s'", prefix)), 0));

    /* The loader now finds the installed manifest, besides the one that `run` shows it. */
    test_setenv("XDG_DATA_HOME", test_format("%s/share", prefix));
    check_main_job(prefix);
    check_one_layer_from(run_apart("VK_LOADER_DEBUG=layer GPUGAUGE=1 GPUGAUGE_SOCKET=$PWD "
                                   "vkcube --c 1"),
                         prefix);
    CHECK(!strstr(run_apart("VK_LOADER_DEBUG=layer vkcube --c 1")->err,
                  "Inserted device layer \"VK_LAYER_GPUGAUGE"));
    check_examples_build(prefix);
    CHECK_EXIT(run_apart("pkg-config --cflags --static --libs gpugauge | "
                         "sed s/-lgpugauge/-l:libgpugauge.a/ | xargs cc examples/version.c\n"
                         "./a.out"),
               0);

    CHECK_EXIT(make(test_format("uninstall PREFIX='%s'", prefix)), 0);
    CHECK_TEXT(process_run("find 'my home' ! -type d -o -name gpugauge")->out,
               "my home/.local/bin/other\n");
}

TEST(destdir_is_in_no_installed_file)
{
    const char *where = test_format("DESTDIR=%s PREFIX=/opt/gg", here("stage"));
    REQUIRE(CHECK_EXIT(make(test_format("install %s", where)), 0));
    CHECK_TEXT(process_run("grep -rl %s stage", here(""))->out, "");
    CHECK_CONTAINS(test_read("stage/opt/gg/lib/pkgconfig/gpugauge.pc"), "prefix=/opt/gg\n");
    CHECK_CONTAINS(process_run("cat stage/opt/gg/share/vulkan/implicit_layer.d/*")->out,
                   "\"/opt/gg/lib/gpugauge/");

    /* A running game holds on to the old file, which must stay as it is. */
    CHECK_EXIT(process_run("ln stage/opt/gg/lib/libgpugauge.so.0 mapped"), 0);
    CHECK_EXIT(make(test_format("install %s", where)), 0);
    CHECK_TEXT(process_run("stat -c %%h mapped")->out, "1\n");

    CHECK_EXIT(make(test_format("uninstall %s", where)), 0);
    CHECK_TEXT(process_run("find stage ! -type d")->out, "");
    CHECK_CONTAINS(make(test_format("uninstall %s", where))->err, "Nothing is installed in");
    CHECK_CONTAINS(make(test_format("install %s INTEL_SETS=%s", where, here(".")))->err,
                   "gave no sets");
    CHECK_CONTAINS(make(test_format("install %s PREFIX=gg", where))->err, "an absolute path");
}

TEST(an_installation_in_usr_offers_its_markers_inside_steams_container)
{
    REQUIRE(
        CHECK_EXIT(make(test_format("install DESTDIR=%s PREFIX=/usr/local", here("stage"))), 0));
    /* Like the container, this shows the host's installation under /run/host alone. */
    test_write("SteamLinuxRuntime_sniper/_v2-entry-point",
               "mount -t tmpfs none /run && mkdir -p /run/host/usr/local && "
               "mount --bind /usr/local /run/host/usr/local && mount -t tmpfs none /usr/local && "
               "exec \"$@\"\n");
    test_write("game", "ls \"$GPUGAUGE_MARKERS64\" \"$INTEL_LIBITTNOTIFY64\"\n");
    const struct process *run =
        run_apart("mount --bind stage/usr/local /usr/local\n"
                  "/usr/local/bin/gpugauge run -- sh game\n"
                  "/usr/local/bin/gpugauge run -- sh ./SteamLinuxRuntime_sniper/_v2-entry-point "
                  "sh game");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->out, "\n/usr/local/lib/gpugauge/libgpugauge-itt.so\n/run/host/usr/local/");
}

TEST(the_deb_works)
{
    require_program("dpkg-shlibdeps");
    require_program("patchelf");
    mesa_write_tree("mesa", "tglgt2 bmg");
    REQUIRE(CHECK_EXIT(make(test_format("deb OUT=%s INTEL_SETS=%s", here("."), here("mesa"))), 0));
    CHECK_CONTAINS(process_run("dpkg-deb --field *.deb Depends")->out, "libhwloc");
    CHECK_EXIT(process_run("dpkg-deb --extract *.deb root"), 0);
    check_main_job(here("root/usr"));
    check_library_path_is_outranked(here("root/usr"));
    test_setenv("PKG_CONFIG_SYSROOT_DIR", here("root"));
    test_setenv("LD_LIBRARY_PATH", here("root/usr/lib"));
    check_examples_build(here("root/usr"));
    check_intel_sets(here("root/usr"));
}

TEST(the_bundle_works_anywhere_with_its_own_libraries)
{
    require_program("dpkg-shlibdeps");
    require_program("patchelf");
    mesa_write_archive("mesa.tar.xz", "tglgt2 bmg");
    REQUIRE(CHECK_EXIT(
        make(test_format("dist OUT=%s INTEL_SETS=%s", here("."), here("mesa.tar.xz"))), 0));
    CHECK_EXIT(process_run("tar xf *.tar.gz && mv gpugauge-*/ moved"), 0);
    struct process *outside = process_run("ldd moved/bin/* moved/lib/*.so.0 | grep '=>' | "
                                          "grep -vE '/moved/|lib(c|m|dl|rt|pthread|resolv)\\.so'");
    CHECK_TEXT(outside->out, "");
    const char *sources = test_read("moved/share/doc/gpugauge/licences/SOURCES");
    CHECK_CONTAINS(sources, "libpci.so");
    CHECK_CONTAINS(sources, ".ttf: ");
    CHECK_CONTAINS(test_read("moved/share/doc/gpugauge/licences/libpci3"), "GPL");
    check_main_job(here("moved"));
    check_library_path_is_outranked(here("moved"));
    check_examples_build(here("moved"));
    check_intel_sets(here("moved"));
}
