/* Fuzz targets. libFuzzer drives them under `make fuzz`, and `make test` replays the inputs kept in
 * tests/fuzz/cases/TARGET. A target runs in a scratch folder and writes nowhere else. */
#pragma once

#include "cli/common/command.h"
#include "common/base/macros.h"

#include <string.h>

struct fuzz_input {
    const uint8_t *bytes;
    size_t size;
};

struct fuzz_target {
    const char *name;
    void (*feed)(struct fuzz_input input);
    struct fuzz_target *next;
};

extern struct fuzz_target *fuzz_targets;

#define FUZZ(name)                                                                                 \
    static void fuzz_##name(struct fuzz_input input);                                              \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static struct fuzz_target target = {#name, fuzz_##name, NULL};                             \
        target.next = fuzz_targets;                                                                \
        fuzz_targets = &target;                                                                    \
    }                                                                                              \
    static void fuzz_##name(struct fuzz_input input)

/* A promise that the product keeps for any input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Once, in the scratch folder: hides the user's settings and display, and mutes our messages. */
void fuzz_isolate(void);

/* These take from the front of the input, and give zeros past its end. */
void fuzz_take_bytes(struct fuzz_input *input, void *bytes, size_t size);
uint64_t fuzz_take(struct fuzz_input *input, size_t size);
/* Up to the next NUL, which is dropped. */
struct fuzz_input fuzz_take_part(struct fuzz_input *input);
/* A terminated copy, for the caller to free. */
char *fuzz_text(struct fuzz_input input);
void fuzz_write(const char *path, struct fuzz_input input);

/* Runs a subcommand in this process and returns its status. `words` are divided by spaces. */
int fuzz_command(const struct gg_command *command, const char *words);
/* Of the last command's standard output. */
const char *fuzz_output(void);
bool fuzz_output_is_json(void);
bool fuzz_output_is_plain(void);
