/* `gpugauge metrics import` with no source: the real apt on a signed local repository, and
 * stand-ins for Fedora's commands. Nothing here can reach the machine's own repositories. */
#include "tests/support/intel.h"
#include "tests/support/mesa-source.h"

#include <unistd.h>

#define SAVED "config/gpugauge/metrics/intel-bmg.ini"

static const char *here;

static void shell(const char *command)
{
    REQUIRE(CHECK_EXIT(process_run("set -e; %s", command), 0));
}

/* A system whose apt has no sources yet and which has no dnf. */
static void start(void)
{
    here = process_run("printf %%s \"$PWD\"")->out;
    shell("mkdir -p tmp etc/sources.list.d system bin; "
          "for name in gpugauge apt-get apt-config awk cat cp env grep gzip head ls mkdir "
          "sed sh sleep sort tail tar xz; do ! command -v $name || ln -s $(command -v $name) bin; "
          "done");
    test_write("apt.conf", test_format("Dir::Etc \"%s/etc\"; Dir::State \"%s/system\";\n"
                                       "Dir::Cache \"%s/system\"; APT::Sandbox::User root;\n"
                                       "APT::Update::Pre-Invoke { \"echo >%s/system/hook\"; };\n",
                                       here, here, here, here));
    test_setenv("APT_CONFIG", test_format("%s/apt.conf", here));
    test_setenv("XDG_DATA_DIRS", test_format("%s/share", here));
}

static struct process *start_import(const char *path)
{
    return process_start("export TMPDIR=\"$PWD/tmp\" PATH=%s; exec gpugauge metrics import", path);
}

static struct process *finish_import(struct process *import, int status)
{
    CHECK_EXIT(process_wait(import), status);
    CHECK_TEXT(process_run("find tmp system -mindepth 1")->out, "");
    CHECK_EQUAL(access(SAVED, F_OK) == 0, status == 0);
    return import;
}

/* apt needs the system's PATH, and comes before any dnf there once it has sources. */
static struct process *import_with_apt(int status)
{
    intel_start("xe", INTEL_B580, "");
    return finish_import(start_import("\"$PATH\""), status);
}

static struct process *import_with_stand_ins(int status)
{
    return finish_import(start_import("\"$PWD/bin\""), status);
}

/* Adds a suite to the folder `repository`, signed with the key in SUITE.gpg. */
static void publish(const char *suite, const char *version, const char *chipsets)
{
    require_program("apt-get");
    require_program("gpg");
    require_program("gpg-agent");
    shell(test_format("mkdir -p repository/pool repository/dists/%s/main/source", suite));
    mesa_write_archive(test_format("repository/pool/mesa_%s.orig.tar.xz", version), chipsets);
    test_write(
        "publish.sh",
        "suite=$1 version=$2 top=$PWD\n"
        "sums() { for f; do echo \" $(sha256sum <$f | cut -c -64) $(wc -c <$f) $f\"; done; }\n"
        "cd repository/pool\n"
        "echo patches >mesa_$version-1.debian.tar.xz\n"
        "{ printf 'Package: mesa\\nBinary: libgl1\\nVersion: %s-1\\n' $version\n"
        "  printf 'Directory: pool\\nChecksums-Sha256:\\n'; sums mesa_$version*\n"
        "} >../dists/$suite/main/source/Sources\n"
        "cd ../dists/$suite\n"
        "export GNUPGHOME=$top/keys\n"
        "trap 'gpgconf --kill gpg-agent' EXIT\n"
        "mkdir -p -m 700 $GNUPGHOME\n"
        "gpg --batch --passphrase '' --quick-generate-key $suite ed25519 sign never\n"
        "gpg --export =$suite >$top/$suite.gpg\n"
        "{ printf 'Suite: %s\\nComponents: main\\nDate: %s\\n' $suite \"$(date -Ru)\"\n"
        "  [ $suite != backports ] || echo 'NotAutomatic: yes'\n"
        "  echo SHA256:; sums main/source/Sources\n"
        "} | gpg --batch --local-user =$suite --clearsign >InRelease\n");
    shell(test_format("sh -e publish.sh %s %s", suite, version));
}

static char *deb_line(const char *suite, const char *key)
{
    return test_format("deb [ arch=amd64 signed-by=%s/%s.gpg ] file:%s/repository %s contrib main "
                       "# a comment\n",
                       here, key, here, suite);
}

TEST(apt_fetches_the_newest_mesa_without_deb_src_lines_and_changes_nothing)
{
    start();
    publish("stable", "22.3.6", "tglgt2");
    publish("backports", "26.1.6", "tglgt2 bmg");
    test_write("etc/sources.list",
               test_format("deb cdrom:[Debian 12 DVD]/ stable main\n%s#%s"
                           "deb file:%s/gone stable main\n",
                           deb_line("stable", "stable"), deb_line("disabled", "stable"), here));
    test_write("etc/sources.list.d/more.sources",
               test_format("Types: deb\nURIs: file:%s/repository\nSuites: backports\n"
                           "Components: main non-free\nSigned-By: %s/backports.gpg\n",
                           here, here));
    test_write("etc/apt.conf", "APT::Default-Release stable;\n");
    const char *before = process_run("cat etc/sources.list etc/*/*; find etc")->out;
    struct process *import = import_with_apt(0);
    CHECK_CONTAINS(import->err, "fetching mesa_26.1.6.orig.tar.xz, 0.0 MB\n");
    CHECK(!strstr(import->err, "disabled"));
    CHECK_CONTAINS(import->out, "Wrote 2 sets with 2 metrics for bmg");
    CHECK_CONTAINS(import->out, "Try: gpugauge sample --set oa-render-basic\n");
    CHECK_TEXT(process_run("cat etc/sources.list etc/*/*; find etc")->out, before);

    struct process *again = finish_import(start_import("\"$PATH\""), 0);
    CHECK_CONTAINS(again->out, "2 sets with 2 metrics for bmg are already in");
    CHECK_TEXT(again->err, "");
}

TEST(a_mesa_that_is_too_old_is_named)
{
    start();
    publish("stable", "22.3.6", "tglgt2");
    test_write("etc/sources.list", deb_line("stable", "stable"));
    struct process *import = import_with_apt(1);
    CHECK_CONTAINS(import->err, "mesa_22.3.6.orig.tar.xz has no src/intel/perf/oa-bmg.xml");
    CHECK_CONTAINS(import->err, "too old for that GPU");
    CHECK_CONTAINS(import->err, "https://archive.mesa3d.org/");
}

TEST(a_repository_with_another_key_is_refused)
{
    start();
    publish("stable", "26.1.6", "bmg");
    publish("other", "22.3.6", "tglgt2");
    test_write("etc/sources.list", deb_line("stable", "other"));
    struct process *import = import_with_apt(1);
    CHECK_CONTAINS(import->err, "is not signed");
    CHECK_CONTAINS(import->err, "offer no source package of Mesa");
}

TEST(an_archive_that_differs_from_the_index_is_refused)
{
    start();
    publish("stable", "26.1.6", "bmg");
    mesa_write_archive("repository/pool/mesa_26.1.6.orig.tar.xz", "bmg lnl");
    test_write("etc/sources.list", deb_line("stable", "stable"));
    CHECK_CONTAINS(import_with_apt(1)->err, "apt could not fetch Mesa's source package");
}

static void write_command(const char *name, const char *script)
{
    test_write(test_format("bin/%s", name), test_format("#!/bin/sh\n%s\n", script));
    shell(test_format("chmod +x bin/%s", name));
}

/* The stand-in lists, after each run of apt, the files with the password that others can reach. */
TEST(others_cannot_read_a_sources_password)
{
    start();
    publish("stable", "26.1.6", "bmg");
    const char *with_password = test_format("file://me:hunter2@localhost%s/gone", here);
    test_write("etc/sources.list",
               test_format("%sdeb %s stable main\n", deb_line("stable", "stable"), with_password));
    test_write(
        "etc/sources.list.d/more.sources",
        test_format("Types: deb\nURIs: %s\nSuites: other\nComponents: main\n", with_password));
    shell("mkdir etc/sources.list.d/folder.list; rm bin/apt-get");
    write_command("apt-get", test_format("PATH=${PATH#*:}; apt-get \"$@\"; status=$?\n"
                                         "find . -type d ! -perm -o=x -prune -o -type f -perm -o=r "
                                         "-exec grep -l hunter2 {} + >>%s/readable; exit $status",
                                         here));
    intel_start("xe", INTEL_B580, "");
    struct process *import = finish_import(start_import("\"$PWD/bin:$PATH\""), 0);
    CHECK_THAT(!strstr(import->err, "hunter2"), "%s", import->err);
    CHECK_TEXT(test_read("readable"), "");
}

/* apt quotes the whole URI in some errors, such as this one. */
TEST(apts_errors_are_shown_without_the_password)
{
    start();
    require_program("apt-get");
    test_write("etc/sources.list", "deb [trusted=yes] file://me:hunter2@localhost/a stable main\n"
                                   "deb [trusted=no] file://me:hunter2@localhost/a stable main\n");
    intel_start("xe", INTEL_B580, "");
    CHECK_CONTAINS(import_with_stand_ins(1)->err, "regarding source file://localhost/a");
}

TEST(only_plain_files_are_taken_from_an_archive)
{
    static const char *const makers[] = {"mkfifo", "mkdir", "ln -s $PWD/real/src/intel/perf/*"};
    start();
    intel_start("xe", INTEL_B580, "");
    mesa_write_tree("real", "bmg");
    for (size_t i = 0; i < GG_COUNT(makers); i++) {
        shell(test_format("mkdir -p odd/src/intel/perf; %s odd/src/intel/perf/oa-bmg.xml; "
                          "tar -cf 'a b:c.tar' --force-local odd; rm -r odd",
                          makers[i]));
        struct process *import =
            process_start("TMPDIR=\"$PWD/tmp\" exec gpugauge metrics import 'a b:c.tar'");
        CHECK_CONTAINS(finish_import(import, 1)->err, "has no src/intel/perf/oa-bmg.xml");
    }
}

/* The stand-in package is already what rpm2archive makes of a real one. */
static void start_fedora(const char *dnf, const char *option)
{
    start();
    mesa_write_archive("mesa-26.1.6.tar.xz", "bmg");
    shell("echo spec >mesa.spec; echo sig >mesa-26.1.6.tar.xz.sig; tar -czf package ./mesa*");
    write_command(dnf, test_format("[ \"$*\" = 'download %s mesa' ] && "
                                   "cp %s/package mesa-26.1.6-1.fc44.src.rpm",
                                   option, here));
    write_command("rpmkeys", "[ $1 = --checksig -a -f $2 ] && echo $2: digests signatures OK");
    write_command("rpm2archive", "[ \"$*\" = - ] && cat");
    intel_start("xe", INTEL_B580, "");
}

TEST(dnf5_fetches_the_source_rpm)
{
    start_fedora("dnf5", "--srpm");
    CHECK_CONTAINS(import_with_stand_ins(0)->err, "fetching Mesa's source package with dnf5");
}

TEST(dnf_fetches_the_source_rpm)
{
    start_fedora("dnf", "--source");
    CHECK_CONTAINS(import_with_stand_ins(0)->out, "Wrote 2 sets");
}

TEST(an_unsigned_rpm_is_refused)
{
    start_fedora("dnf", "--source");
    write_command("rpmkeys", "echo $2: digests OK");
    CHECK_CONTAINS(import_with_stand_ins(1)->err, "is not signed");
}

TEST(a_signal_ends_the_download_and_leaves_nothing)
{
    static const int signals[] = {SIGTERM, SIGHUP};
    start_fedora("dnf", "--source");
    write_command("dnf", test_format("echo part >part; sleep 100 & echo $! >%s/sleep.pid; "
                                     "echo downloading; wait",
                                     here));
    for (size_t i = 0; i < GG_COUNT(signals); i++) {
        struct process *import = start_import("\"$PWD/bin\"");
        wait_for_text(import->err_path, "downloading");
        process_signal(import, signals[i]);
        finish_import(import, 128 + signals[i]);
        CHECK_EXIT(process_run("test -e /proc/$(cat sleep.pid)"), 1);
    }
}

TEST(another_distribution_is_told_what_to_download)
{
    start();
    intel_start("xe", INTEL_B580, "");
    CHECK_CONTAINS(import_with_stand_ins(1)->err,
                   "download the newest mesa-VERSION.tar.xz from https://archive.mesa3d.org/");
}

TEST(installed_sets_need_no_fetch)
{
    start();
    intel_start("xe", INTEL_B580, "");
    mesa_write_tree("mesa", "bmg");
    shell("gpugauge metrics import --package share/gpugauge/intel-sets mesa");
    struct process *import = process_wait(start_import("\"$PWD/bin\""));
    CHECK_EXIT(import, 0);
    CHECK_CONTAINS(import->out, "/share/gpugauge/intel-sets/intel-bmg.ini.\nTry: ");
}
