#include "tests/games/truth/stalls/stalls.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

const bool system_reads_directly = true;

void system_pin_thread(unsigned cpu)
{
    cpu_set_t set = {0};
    CPU_SET(cpu, &set);
    require(sched_setaffinity(0, sizeof set, &set) == 0, "sched_setaffinity");
}

void *system_map_file(const char *path, size_t size, bool writable)
{
    const int file = open(path, writable ? O_RDWR : O_RDONLY);
    void *start = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    require(start != MAP_FAILED, path);
    close(file);
    /* Otherwise a fast disk has read the whole file ahead before the stall is over. */
    madvise(start, size, MADV_RANDOM);
    return start;
}

void system_unmap_file(void *start, size_t size)
{
    munmap(start, size);
}

void *system_allocate(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start != MAP_FAILED, "mmap");
    return start;
}

void system_free(void *start, size_t size)
{
    munmap(start, size);
}

int system_open(const char *path, bool direct)
{
    const int file = open(path, O_RDONLY | (direct ? O_DIRECT : 0));
    require(file >= 0, path);
    return file;
}
