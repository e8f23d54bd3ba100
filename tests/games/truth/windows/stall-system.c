#include "tests/games/truth/stalls/stalls.h"

#include <fcntl.h>
#include <io.h>

/* Wine ignores FILE_FLAG_NO_BUFFERING. */
const bool system_reads_directly = false;

void system_pin_thread(unsigned cpu)
{
    require(cpu < 64 && SetThreadAffinityMask(GetCurrentThread(), (DWORD_PTR)1 << cpu),
            "SetThreadAffinityMask");
}

void *system_map_file(const char *path, size_t size, bool writable)
{
    HANDLE file = CreateFileA(path, GENERIC_READ | (writable ? GENERIC_WRITE : 0),
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    require(file != INVALID_HANDLE_VALUE, path);
    HANDLE mapping =
        CreateFileMappingA(file, NULL, writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL);
    void *start = MapViewOfFile(mapping, writable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, size);
    require(start, path);
    CloseHandle(mapping);
    CloseHandle(file);
    return start;
}

void system_unmap_file(void *start, size_t size)
{
    (void)size;
    UnmapViewOfFile(start);
}

void *system_allocate(size_t size)
{
    void *start = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    require(start, "VirtualAlloc");
    return start;
}

void system_free(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

int system_open(const char *path, bool direct)
{
    (void)direct;
    const int file = open(path, O_RDONLY | O_BINARY);
    require(file >= 0, path);
    return file;
}
