#include "cli/metrics/import/mesa.h"

#include "common/base/text.h"
#include "common/tool/message.h"
#include "common/tool/signals.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define NO_PACKAGE_MANAGER 3
#define OPEN_FOLDERS 16

__asm__(".pushsection .rodata\n"
        "mesa_script:\n"
        ".incbin \"cli/metrics/import/mesa.sh\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char mesa_script[] __attribute__((visibility("hidden")));

bool gg_is_mesa_source(const char *path)
{
    const char *name = basename(path);
    return g_file_test(path, G_FILE_TEST_IS_DIR) ||
           (!gg_has_suffix(name, ".xml") && (strstr(name, ".tar") || gg_has_suffix(name, ".tgz")));
}

/* With a process group of its own, the script can be ended with all that it started. */
static void set_up_child(void *unused)
{
    (void)unused;
    setpgid(0, 0);
    gg_signals_restore();
}

/* Returns the script's exit status, or -1 if a stop signal came. That signal is left pending. */
static int wait_for_script(pid_t script, int signals)
{
    int status;
    while (waitpid(script, &status, WNOHANG) != script) {
        struct signalfd_siginfo signal;
        poll(&(struct pollfd){signals, POLLIN, 0}, 1, -1);
        if (gg_signals_take(signals, &signal) && gg_signal_means_stop((int)signal.ssi_signo)) {
            kill(-script, SIGKILL);
            while (waitpid(-script, NULL, 0) > 0)
                continue;
            raise((int)signal.ssi_signo);
            return -1;
        }
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static int run_script(const struct gg_mesa *mesa, const char *archive,
                      const struct gg_chipsets *chipsets)
{
    const char *arguments[6 + GG_COUNT(chipsets->names)] = {"/bin/sh", "-c", mesa_script,
                                                            "gpugauge", archive};
    memcpy(&arguments[5], chipsets->names, chipsets->count * sizeof *arguments);
    /* The script's orphans then become our children, whose end can be awaited. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    g_autoptr(GError) error = NULL;
    GPid script;
    if (g_spawn_async(mesa->folder, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                      set_up_child, NULL, &script, &error))
        return wait_for_script(script, mesa->signals);
    gg_message("%s", error->message);
    return EXIT_FAILURE;
}

static bool make_temporary_folder(struct gg_mesa *mesa)
{
    if ((mesa->signals = gg_signals_watch_as_parent()) < 0) {
        gg_message("%s", gpugauge_last_error());
        return false;
    }
    snprintf(mesa->folder, sizeof mesa->folder, "%s/gpugauge-mesa-XXXXXX", g_get_tmp_dir());
    /* Others may read it, because for root apt downloads as a user of its own. */
    mesa->is_temporary = g_mkdtemp_full(mesa->folder, 0755) != NULL;
    if (!mesa->is_temporary)
        gg_message("cannot make a folder in %s: %s", g_get_tmp_dir(), strerror(errno));
    return mesa->is_temporary;
}

static bool open_archive(struct gg_mesa *mesa, const char *path, const struct gg_chipsets *chipsets)
{
    char archive[PATH_MAX];
    if (!realpath(path, archive)) {
        gg_message("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    return make_temporary_folder(mesa) && run_script(mesa, archive, chipsets) == 0;
}

static bool fetch(struct gg_mesa *mesa, const struct gg_chipsets *chipsets)
{
    if (!make_temporary_folder(mesa))
        return false;
    int status = run_script(mesa, "", chipsets);
    if (status == NO_PACKAGE_MANAGER)
        gg_message("Mesa's source package can be fetched only with apt or dnf");
    if (status > 0)
        gg_message("%s", GG_MESA_DOWNLOAD_ADVICE);
    g_autofree char *path = g_build_filename(mesa->folder, "origin", NULL);
    g_autofree char *origin = NULL;
    if (status != 0 || !g_file_get_contents(path, &origin, NULL, NULL))
        return false;
    g_strlcpy(mesa->name, gg_trim(origin), sizeof mesa->name);
    return true;
}

bool gg_mesa_open(struct gg_mesa *mesa, const char *source, const struct gg_chipsets *chipsets)
{
    *mesa = (struct gg_mesa){.signals = -1};
    if (!source)
        return fetch(mesa, chipsets);
    g_strlcpy(mesa->name, source, sizeof mesa->name);
    if (!g_file_test(source, G_FILE_TEST_IS_DIR))
        return open_archive(mesa, source, chipsets);
    g_autofree char *perf = g_build_filename(source, "src/intel/perf", NULL);
    g_strlcpy(mesa->folder, g_file_test(perf, G_FILE_TEST_IS_DIR) ? perf : source,
              sizeof mesa->folder);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void gg_mesa_close(struct gg_mesa *mesa)
{
    if (mesa->is_temporary)
        nftw(mesa->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (mesa->signals < 0)
        return;
    close(mesa->signals);
    fflush(stdout);
    gg_signals_restore();
}
