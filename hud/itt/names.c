/* Interns names in a lock-free hash set that only grows. */
#include "hud/common/utf8.h"
#include "hud/itt/recorder.h"

#include <string.h>

#define BUCKET_COUNT (2 * GG_NAME_COUNT)

static _Atomic uint16_t buckets[BUCKET_COUNT];
static _Atomic uint32_t last_name = GG_NAME_OVERFLOW;

static uint32_t hash_of(const char *text, size_t length)
{
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t at = 0; at < length; at++)
            word = word << 8 | (unsigned char)text[at];
    } else {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
            memcpy(&word, text + at, sizeof word);
            hash = gg_hash_step(hash, word);
        }
        memcpy(&word, text + length - sizeof word, sizeof word);
    }
    return (uint32_t)(gg_hash_step(gg_hash_step(hash, word), 0));
}

static uint16_t store(struct gg_markers *markers, const char *text, size_t length)
{
    uint32_t last = last_name;
    do {
        if (last == GG_NAME_COUNT - 1)
            return GG_NAME_OVERFLOW;
    } while (!atomic_compare_exchange_weak(&last_name, &last, last + 1));
    memcpy(markers->names[last + 1], text, length);
    return (uint16_t)(last + 1);
}

uint32_t gg_name_intern(const char *text)
{
    struct gg_markers *markers = gg_recorder_markers();
    if (!markers || !text || !*text)
        return GG_NAME_NONE;
    const size_t length = gg_utf8_fitting_length(text, GG_NAME_SIZE);
    uint16_t stored = GG_NAME_NONE;
    /* At most half of the buckets are ever used, so the probing ends. */
    for (uint32_t at = hash_of(text, length);; at++) {
        _Atomic uint16_t *bucket = &buckets[at % BUCKET_COUNT];
        uint16_t name = *bucket;
        if (!name) {
            stored = stored ? stored : store(markers, text, length);
            if (stored == GG_NAME_OVERFLOW || atomic_compare_exchange_strong(bucket, &name, stored))
                return stored;
        }
        if (!markers->names[name][length] && memcmp(markers->names[name], text, length) == 0)
            return name;
    }
}

const char *gg_name_text(uint32_t name)
{
    const struct gg_markers *markers = gg_recorder_markers();
    return markers ? markers->names[name] : "";
}
