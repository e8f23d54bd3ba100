/* From a fresh machine to a HUD. The package manager here is a stand-in that records its calls. */
#include "tests/support/display.h"

#include <stdlib.h>
#include <sys/stat.h>

static void write_program(const char *name, const char *script)
{
    const char *path = test_format("bin/%s", name);
    test_write(path, test_format("#!/bin/sh\n%s\n", script));
    REQUIRE(chmod(path, 0755) == 0);
}

/* A Debian machine that lacks xvfb and netpbm, and is offered only xvfb. */
static void fake_debian(unsigned user)
{
    CHECK_EXIT(process_run("mkdir bin && for name in dirname env grep sed sort xargs echo; do "
                           "ln -s $(env which $name) bin; done"),
               0);
    write_program("id", test_format("echo %u", user));
    write_program("dpkg-query", "case $* in *xvfb | *netpbm) exit 1 ;; esac; echo installed");
    write_program("apt-cache", "[ $2 = netpbm ] || echo '  Candidate: 1.0'");
    write_program("apt-get", "echo \"apt-get $*\" >>calls");
    write_program("sudo", "printf 'sudo ' >>calls; exec \"$@\"");
    test_write("calls", "");
}

static struct process *need_packages(const char *action)
{
    return process_run("PATH=$PWD/bin '%s' %s build demo",
                       test_source_path("scripts/need-packages"), action);
}

TEST(a_user_installs_only_what_is_missing_through_sudo)
{
    fake_debian(1000);
    struct process *run = need_packages("install");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->out, "Installing with apt-get: netpbm xvfb\n");
    CHECK_CONTAINS(run->err, "offers no package netpbm");
    CHECK_TEXT(test_read("calls"),
               "sudo apt-get update -qq\n"
               "sudo apt-get install -y -qq --no-install-recommends --no-remove xvfb\n");
}

TEST(without_sudo_root_installs_and_a_user_is_told_how)
{
    fake_debian(1000);
    CHECK_EXIT(process_run("rm bin/sudo"), 0);
    struct process *run = need_packages("install");
    CHECK_EXIT(run, 1);
    CHECK_CONTAINS(run->err, "As root, run: apt-get install netpbm xvfb\n");
    write_program("id", "echo 0");
    CHECK_EXIT(need_packages("install"), 0);
    CHECK_CONTAINS(test_read("calls"), "\napt-get install");
}

TEST(nothing_is_installed_when_naming_or_when_nothing_is_missing)
{
    fake_debian(0);
    CHECK_CONTAINS(need_packages("name")->err, "apt-get install netpbm xvfb\n");
    write_program("dpkg-query", "echo installed");
    CHECK_TEXT(need_packages("install")->out, "");
    CHECK_TEXT(test_read("calls"), "");
}

TEST(other_distributions_are_told_the_packages)
{
    fake_debian(0);
    CHECK_EXIT(process_run("rm bin/apt-get"), 0);
    struct process *run = need_packages("install");
    CHECK_EXIT(run, 0);
    CHECK_CONTAINS(run->err, " libinih-dev ");
}

TEST(plain_make_names_missing_libraries_and_compiles_nothing)
{
    struct process *make = process_run(
        "MAKEFLAGS= PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$PWD make -C '%s' BUILD=$PWD/build",
        test_source_path(""));
    CHECK_EXIT(make, 2);
    CHECK_CONTAINS(make->err, "pkg-config cannot find: inih libpci");
    CHECK(!strstr(make->out, "CC"));
}

TEST(with_no_display_the_demo_leaves_a_screenshot_and_a_log)
{
    require_program("vkcube");
    require_program("Xvfb");
    require_program("xwdtopnm");
    test_setenv("DISPLAY", NULL);
    test_setenv("DEMO_SECONDS", "2");
    struct process *demo = process_run("ln -s '%s' bin && '%s' . && cp demo/*/vkcube.* .",
                                       test_build_path("bin"), test_source_path("scripts/demo"));
    REQUIRE(CHECK_EXIT(demo, 0));
    CHECK_CONTAINS(demo->out, "Screenshot: ./demo/");
    CHECK_CONTAINS(test_read("vkcube.csv"), "gpu_busy_ms");
    struct image *window = image_read_png("vkcube.png");
    CHECK(window->width == 500 && window->height == 500);
    CHECK(image_count(image_crop(window, (struct area){0, 0, 100, 60}), 0xf5f7fa, 24) > 50);
}
