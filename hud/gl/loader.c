/* Our dlsym. Every process that inherits the preload calls it, some before malloc works. */
#include "hud/gl/loader.h"

#include "common/base/macros.h"
#include "hud/gl/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#if defined __x86_64__
#define DLSYM_VERSION "GLIBC_2.2.5"
#elif defined __i386__
#define DLSYM_VERSION "GLIBC_2.0"
#elif defined __aarch64__
#define DLSYM_VERSION "GLIBC_2.17"
#else
#define DLSYM_VERSION "GLIBC_2.34"
#endif

typedef void *lookup_function(void *handle, const char *name);

/* `volatile` prevents a tail call, so that RTLD_NEXT means the library after ours. */
static void *call_libc_dlsym(void *handle, const char *name)
{
    static lookup_function *_Atomic libc_dlsym;
    if (!libc_dlsym)
        libc_dlsym = (lookup_function *)dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
    void *volatile found = libc_dlsym(handle, name);
    return found;
}

/* The dlsym of the next preloaded library, or libc's. */
static lookup_function *next_dlsym(void)
{
    static lookup_function *_Atomic next;
    if (!next)
        next = (lookup_function *)call_libc_dlsym(RTLD_NEXT, "dlsym");
    return next;
}

gg_function *gg_loader_find_in(const char *library, const char *name)
{
    const int saved_errno = errno;
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? call_libc_dlsym(handle, name) : NULL;
    if (handle && !found)
        dlclose(handle);
    dlerror();
    errno = saved_errno;
    return (gg_function *)found;
}

gg_function *gg_loader_find_system(const char *name)
{
    if (name[0] == 'e')
        return gg_loader_find_in("libEGL.so.1", name);
    gg_function *found = gg_loader_find_in("libGL.so.1", name);
    return found ? found : gg_loader_find_in("libGLX.so.0", name);
}

gg_function *gg_loader_find_next(const char *name)
{
    gg_function *found = (gg_function *)call_libc_dlsym(RTLD_NEXT, name);
    if (found) {
        gg_loader_pin(found);
        return found;
    }
    /* RTLD_NEXT does not search the dependencies of a plug-in loaded with RTLD_LOCAL. "libEGL.so"
     * is ANGLE's name. */
    found = gg_loader_find_system(name);
    return found ? found : gg_loader_find_in("libEGL.so", name);
}

static bool is_in_system_gl(void *function)
{
    Dl_info info;
    return dladdr(function, &info) && gg_loader_is_system_gl(info.dli_fname);
}

gg_function *gg_loader_find_import(void *handle, const char *name)
{
    void *global = call_libc_dlsym(RTLD_DEFAULT, name), *own = call_libc_dlsym(handle, name);
    dlerror();
    /* Which of two functions the loader prefers depends on RTLD_DEEPBIND, which we cannot see.
     * The system's libraries all lead to the same driver. */
    if (global && own && global != own && !(is_in_system_gl(global) && is_in_system_gl(own)))
        return NULL;
    return (gg_function *)(global ? global : own);
}

void gg_loader_pin(gg_function *function)
{
    const int saved_errno = errno;
    Dl_info info;
    if (dladdr((void *)function, &info) && !dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
    errno = saved_errno;
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = object->dlpi_adds;
    return 1;
}

uint64_t gg_loader_load_count(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(read_load_count, &count);
    return count;
}

/* libGLX_ is followed by a vendor's name. */
bool gg_loader_is_system_gl(const char *path)
{
    static const char *const prefixes[] = {"libGL.so", "libOpenGL.so", "libGLESv2.so",
                                           "libGLESv2_nvidia.so", "libGLX_"};
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    for (size_t i = 0; i < GG_COUNT(prefixes); i++) {
        if (strncmp(file, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

static bool is_mapped(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int has_dynamic_string(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    if (gg_loader_is_system_gl(object->dlpi_name))
        return false;
    uintptr_t names = 0, length = 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
            length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
        }
    }
    /* The loader relocates DT_STRTAB only if the dynamic section is writable. */
    names += names && !is_mapped(object, names) ? object->dlpi_addr : 0;
    return names && memmem((void *)names, length, name, strlen(name));
}

bool gg_loader_is_imported(const char *name)
{
    return dl_iterate_phdr(has_dynamic_string, (void *)name);
}

/* Some games keep each function's pointer in an exported variable of the same name. */
static bool is_variable(void *address)
{
    Dl_info info;
    void *found = NULL;
    if (!dladdr1(address, &info, &found, RTLD_DL_SYMENT) || !found)
        return false;
    const ElfW(Sym) *symbol = found;
    return ELF32_ST_TYPE(symbol->st_info) == STT_OBJECT; /* the same in ELF64 */
}

__attribute__((noinline)) static void *look_up_hooked(void *handle, const char *name)
{
    gg_function *found = (gg_function *)next_dlsym()(handle, name);
    if (!found || is_variable((void *)found))
        return (void *)found;
    gg_function *wrapper = gg_hook_wrap(gg_hook_find(name), found);
    /* Without a wrapper, repeat the lookup so that it fails and sets dlerror(). */
    return wrapper ? (void *)wrapper : call_libc_dlsym(RTLD_NEXT, name);
}

/* False if the result depends on the caller: for RTLD_NEXT, and for RTLD_DEFAULT when the name is
 * not global, since dlsym then also searches a plug-in's own dependencies. */
static bool may_look_up_for_caller(void *handle, const char *name)
{
    struct gg_gl_hook *hook = gg_hook_find(name);
    if (!hook)
        return false;
    if (handle != RTLD_NEXT && (handle != RTLD_DEFAULT || call_libc_dlsym(RTLD_DEFAULT, name)))
        return true;
    gg_hook_note_bypass(hook);
    return false;
}

/* libc identifies the caller by the return address, so this must end in a tail call. hud/build.mk
 * forces the optimization. */
__attribute__((visibility("default"))) void *dlsym(void *restrict handle, const char *restrict name)
{
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        gg_imports_redirect_library(handle);
    lookup_function *look_up = may_look_up_for_caller(handle, name) ? look_up_hooked : next_dlsym();
    return look_up(handle, name);
}
