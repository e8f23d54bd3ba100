#include "hud/gl/imports.h"

#include "common/base/macros.h"
#include "common/protocol/protocol.h"
#include "hud/gl/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The relocations of a GOT slot that is only called, and of one whose value the code may copy. */
#if defined __x86_64__
#define CALL_SLOT R_X86_64_JUMP_SLOT
#define ADDRESS_SLOT R_X86_64_GLOB_DAT
#elif defined __i386__
#define CALL_SLOT R_386_JMP_SLOT
#define ADDRESS_SLOT R_386_GLOB_DAT
#elif defined __aarch64__
#define CALL_SLOT R_AARCH64_JUMP_SLOT
#define ADDRESS_SLOT R_AARCH64_GLOB_DAT
#else
#define CALL_SLOT UINT32_MAX
#define ADDRESS_SLOT UINT32_MAX
#endif

#if __ELF_NATIVE_CLASS == 64
#define RELOCATION_SYMBOL ELF64_R_SYM
#define RELOCATION_TYPE ELF64_R_TYPE
#define SYMBOL_TYPE ELF64_ST_TYPE
#else
#define RELOCATION_SYMBOL ELF32_R_SYM
#define RELOCATION_TYPE ELF32_R_TYPE
#define SYMBOL_TYPE ELF32_ST_TYPE
#endif

struct range {
    uintptr_t begin, end;
};

struct object {
    struct object *next;
    char *path;
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
    struct range mapped;
    struct range read_only; /* the pages that the loader protects after relocation (RELRO) */
    void *handle;           /* from dlopen(), while we redirect */
};

struct import {
    struct gg_gl_hook *hook;
    const char *name;
    gg_function *_Atomic *slot;
};

/* The head of the loader's list of objects. NULL until the first context. */
static const struct link_map *_Atomic first_map;
static _Atomic uint32_t redirection_count;

static bool contains(struct range range, uintptr_t address)
{
    return address >= range.begin && address < range.end;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

/* 0 if the object has no such entry. */
static uintptr_t dynamic_value(const struct object *object, intptr_t tag)
{
    const ElfW(Dyn) *entry = object->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader relocates these addresses only if the dynamic section is writable. */
static uintptr_t dynamic_address(const struct object *object, intptr_t tag)
{
    const uintptr_t address = dynamic_value(object, tag);
    return address && !contains(object->mapped, address) ? address + object->base : address;
}

/* An object built with -fno-plt has address slots for all its calls. */
static bool is_for_calls(const struct object *object, uintptr_t type, const ElfW(Sym) * symbol)
{
    return type == CALL_SLOT || (type == ADDRESS_SLOT && SYMBOL_TYPE(symbol->st_info) == STT_FUNC &&
                                 !dynamic_value(object, DT_PLTRELSZ));
}

/* Visits the imports that do not reach their hook yet, and notes those that never will. True if any
 * visit returned true. */
static bool visit_imports(const struct object *object,
                          bool (*visit)(const struct object *, const struct import *))
{
    const ElfW(Sym) *symbols = (void *)dynamic_address(object, DT_SYMTAB);
    const char *names = (void *)dynamic_address(object, DT_STRTAB);
    const bool calls_have_addends = dynamic_value(object, DT_PLTREL) == DT_RELA;
    /* Relative relocations come first, are by far the most, and name no symbol. */
    const struct {
        intptr_t address, size;
        size_t stride, relative_count;
    } tables[] = {
        {DT_JMPREL, DT_PLTRELSZ, calls_have_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel)), 0},
        {DT_RELA, DT_RELASZ, sizeof(ElfW(Rela)), dynamic_value(object, DT_RELACOUNT)},
        {DT_REL, DT_RELSZ, sizeof(ElfW(Rel)), dynamic_value(object, DT_RELCOUNT)},
    };
    bool any = false;
    for (size_t t = 0; symbols && names && t < GG_COUNT(tables); t++) {
        const uintptr_t table = dynamic_address(object, tables[t].address);
        const size_t count = table ? dynamic_value(object, tables[t].size) / tables[t].stride : 0;
        for (size_t i = tables[t].relative_count; i < count; i++) {
            const ElfW(Rel) *relocation = (void *)(table + i * tables[t].stride);
            const ElfW(Sym) *symbol = &symbols[RELOCATION_SYMBOL(relocation->r_info)];
            if (symbol->st_shndx != SHN_UNDEF || SYMBOL_TYPE(symbol->st_info) == STT_OBJECT)
                continue;
            const char *name = names + symbol->st_name;
            const struct import import = {gg_hook_find(name), name,
                                          (void *)(object->base + relocation->r_offset)};
            if (!import.hook || gg_hook_is_exported(import.hook))
                continue;
            const uintptr_t type = RELOCATION_TYPE(relocation->r_info);
            /* Code that takes a function's address may have copied it already. */
            if (type != CALL_SLOT)
                gg_hook_note_bypass(import.hook);
            if (is_for_calls(object, type, symbol) &&
                !gg_hook_is_wrapper(import.hook, *import.slot))
                any |= visit(object, &import);
        }
    }
    return any;
}

static bool write_slot(const struct object *object, gg_function *_Atomic *slot, gg_function *value)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!contains(object->read_only, (uintptr_t)slot)) {
        *slot = value;
        return true;
    }
    void *page = (void *)page_of((uintptr_t)slot);
    pthread_mutex_lock(&lock);
    const bool writable = mprotect(page, 1, PROT_READ | PROT_WRITE) == 0;
    if (writable) {
        *slot = value;
        mprotect(page, 1, PROT_READ);
    }
    pthread_mutex_unlock(&lock);
    return writable;
}

static bool redirect(const struct object *object, const struct import *import)
{
    gg_function *target = *import->slot;
    if (!target && object->handle)
        return false; /* a weak import that no library defines */
    /* Until its first call, a lazily bound slot points into the object's own code. */
    if (contains(object->mapped, (uintptr_t)target))
        target = object->handle ? gg_loader_find_import(object->handle, import->name) : NULL;
    if (object->handle && target && !contains(object->mapped, (uintptr_t)target) &&
        write_slot(object, import->slot, gg_hook_wrap(import->hook, target)))
        return true;
    gg_hook_note_bypass(import->hook);
    return false;
}

static bool exists(const struct object *object, const struct import *import)
{
    (void)object, (void)import;
    return true;
}

static struct object describe(const struct dl_phdr_info *info)
{
    struct object object = {.base = info->dlpi_addr, .mapped.begin = UINTPTR_MAX};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t begin = object.base + segment->p_vaddr, end = begin + segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC)
            object.dynamic = (void *)begin;
        else if (segment->p_type == PT_GNU_RELRO)
            object.read_only = (struct range){page_of(begin), page_of(end)};
        else if (segment->p_type == PT_LOAD)
            object.mapped =
                (struct range){GG_MIN(object.mapped.begin, begin), GG_MAX(object.mapped.end, end)};
    }
    return object;
}

static bool may_import(const struct dl_phdr_info *info, const struct object *object)
{
    return object->dynamic && !gg_loader_is_system_gl(info->dlpi_name);
}

static int list_importer(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct object **list = data, object = describe(info);
    if (!may_import(info, &object) || !visit_imports(&object, exists))
        return 0;
    const size_t path_size = strlen(info->dlpi_name) + 1;
    struct object *copy = malloc(sizeof *copy + path_size);
    if (!copy) {
        visit_imports(&object, redirect); /* without a handle, this notes the bypasses */
        return 0;
    }
    *copy = object;
    copy->path = memcpy(copy + 1, info->dlpi_name, path_size);
    copy->next = *list;
    *list = copy;
    return 0;
}

/* dlopen() waits for a thread that is still relocating the object, and keeps the object loaded. It
 * could deadlock inside dl_iterate_phdr(). glibc's handle is the object's link map. */
static bool redirect_object(struct object *object)
{
    object->handle = dlopen(*object->path ? object->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!object->handle) {
        dlerror();
        return false;
    }
    const struct link_map *map = object->handle;
    const bool redirected = map->l_ld == object->dynamic && visit_imports(object, redirect);
    dlclose(object->handle);
    return redirected;
}

void gg_imports_redirect_all(void)
{
    static _Atomic uint64_t last_load_count;
    const uint64_t load_count = gg_loader_load_count();
    const char *disabled = getenv(GG_DISABLE_VARIABLE);
    if ((disabled && *disabled) || atomic_exchange(&last_load_count, load_count) == load_count)
        return;
    const int saved_errno = errno;
    struct object *importers = NULL;
    dl_iterate_phdr(list_importer, &importers);
    while (importers) {
        struct object *object = importers;
        importers = object->next;
        /* Before the first context, no call can have been missed. */
        if (redirect_object(object) && first_map)
            redirection_count++;
        free(object);
    }
    if (!first_map)
        first_map = dlopen(NULL, RTLD_LAZY);
    errno = saved_errno;
}

/* The loader's list holds still during this callback. Another preload's handle may not be in it. */
static int find_library(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct object *library = data, object = describe(info);
    if (!library->dynamic) {
        const struct link_map *map = first_map;
        while (map && map != library->handle)
            map = map->l_next;
        if (!map)
            return -1;
        library->dynamic = map->l_ld;
    }
    if (object.dynamic != library->dynamic)
        return 0;
    object.handle = library->handle;
    *library = object;
    return may_import(info, library) ? 1 : -1;
}

/* Its dependencies are left alone: opening one inside a constructor could start it too early.
 * As part of dlsym(), this runs before a sanitizer has started. */
__attribute__((no_sanitize("address", "undefined"))) void gg_imports_redirect_library(void *handle)
{
    static _Atomic uint64_t last_load_count;
    static void *_Atomic last_handle;
    if (!first_map)
        return;
    const uint64_t load_count = gg_loader_load_count();
    if (handle == last_handle && load_count == last_load_count)
        return;
    last_handle = handle;
    last_load_count = load_count;
    const int saved_errno = errno;
    struct object library = {.handle = handle};
    if (dl_iterate_phdr(find_library, &library) > 0 && visit_imports(&library, redirect))
        redirection_count++;
    errno = saved_errno;
}

/* An empty slot is a weak import's. A bypass has emptied its cells already. */
static bool awaits_redirection(const struct object *object, const struct import *import)
{
    (void)object;
    return *import->slot && !gg_hook_was_bypassed(import->name);
}

static int has_unseen_import(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size, (void)data;
    const struct object object = describe(info);
    return may_import(info, &object) && visit_imports(&object, awaits_redirection);
}

bool gg_imports_missed_calls(void)
{
    static _Atomic uint64_t last_load_count;
    static _Atomic uint32_t last_redirection_count;
    static atomic_bool has_unseen;
    const uint64_t load_count = gg_loader_load_count();
    const uint32_t count = redirection_count;
    if (load_count == last_load_count && count == last_redirection_count)
        return has_unseen;
    has_unseen = dl_iterate_phdr(has_unseen_import, NULL);
    last_load_count = load_count;
    return atomic_exchange(&last_redirection_count, count) != redirection_count || has_unseen;
}
