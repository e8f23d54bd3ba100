#include "monitor/panel/font.h"

#include "common/base/error.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include <ft2build.h>
#include FT_FREETYPE_H

__asm__(".pushsection .rodata\n"
        "gg_font_file: .incbin \"" GG_HUD_FONT "\"\n"
        "gg_font_file_end:\n"
        ".popsection");
extern const uint8_t gg_font_file[] __attribute__((visibility("hidden")));
extern const uint8_t gg_font_file_end[] __attribute__((visibility("hidden")));

#define REPLACEMENT L'\xfffd'
#define ELLIPSIS L'\x2026'
#define GLYPH_SLOTS 1024u

struct glyph {
    wchar_t character; /* 0 in a free slot */
    int size;
    int advance;
    struct gg_pixel_box box; /* relative to the glyph's origin on the baseline */
    const uint8_t *coverage;
};

struct gg_font {
    FT_Library library;
    FT_Face face;
    iconv_t decoder;
    /* The glyph cache: a hash table of fixed size, which is emptied when it fills up. */
    struct glyph glyphs[GLYPH_SLOTS];
    size_t glyph_count;
    size_t coverage_used;
    uint8_t coverage[1u << 20];
};

struct gg_font *gg_font_create(void)
{
    struct gg_font *font = calloc(1, sizeof(*font));
    if (!font) {
        gg_fail_memory();
        return NULL;
    }
    font->decoder = iconv_open("WCHAR_T", "UTF-8");
    FT_Long size = (FT_Long)((uintptr_t)gg_font_file_end - (uintptr_t)gg_font_file);
    if (font->decoder == (iconv_t)-1 || FT_Init_FreeType(&font->library) ||
        FT_New_Memory_Face(font->library, gg_font_file, size, 0, &font->face)) {
        gg_font_destroy(font);
        gg_fail(EINVAL, "cannot load the HUD's font, built in from %s", GG_HUD_FONT);
        return NULL;
    }
    return font;
}

void gg_font_destroy(struct gg_font *font)
{
    if (!font)
        return;
    if (font->decoder != (iconv_t)-1)
        iconv_close(font->decoder);
    FT_Done_FreeType(font->library);
    free(font);
}

static struct glyph *find_slot(struct gg_font *font, wchar_t character, int size)
{
    for (size_t slot = (size_t)character * 7 + (size_t)size * 331;; slot++) {
        struct glyph *glyph = &font->glyphs[slot % GLYPH_SLOTS];
        if (!glyph->character || (glyph->character == character && glyph->size == size))
            return glyph;
    }
}

/* Light hinting snaps outlines only vertically, so small text is crisp and keeps its shapes. */
static FT_GlyphSlot render(FT_Face face, wchar_t character, int size)
{
    FT_UInt index = FT_Get_Char_Index(face, (FT_ULong)character);
    if (!index)
        index = FT_Get_Char_Index(face, REPLACEMENT);
    if (FT_Set_Pixel_Sizes(face, 0, (FT_UInt)size) ||
        FT_Load_Glyph(face, index, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP))
        return NULL;
    return face->glyph;
}

/* The result is valid until the next call, which may empty the cache. */
static const struct glyph *get_glyph(struct gg_font *font, wchar_t character, int size)
{
    static const struct glyph blank;
    struct glyph *glyph = find_slot(font, character, size);
    if (glyph->character)
        return glyph;

    FT_GlyphSlot rendered = render(font->face, character, size);
    if (!rendered)
        return &blank;
    const FT_Bitmap *bitmap = &rendered->bitmap;
    size_t area = (size_t)bitmap->width * bitmap->rows;
    if (area > sizeof(font->coverage))
        return &blank;
    if (font->glyph_count == GLYPH_SLOTS / 2 ||
        font->coverage_used + area > sizeof(font->coverage)) {
        memset(font->glyphs, 0, sizeof(font->glyphs));
        font->glyph_count = font->coverage_used = 0;
        glyph = find_slot(font, character, size);
    }
    uint8_t *coverage = font->coverage + font->coverage_used;
    for (size_t i = 0; i < area; i += bitmap->width)
        memcpy(coverage + i, bitmap->buffer + i / bitmap->width * (size_t)bitmap->pitch,
               bitmap->width);
    font->coverage_used += area;
    font->glyph_count++;
    *glyph = (struct glyph){
        .character = character,
        .size = size,
        /* Use the unhinted advance, because the hinted one may differ from digit to digit. Round
         * spaces up, or words in small text would run together. */
        .advance =
            (int)((rendered->linearHoriAdvance + (character == L' ' ? 0xffff : 0x8000)) >> 16),
        .box = {rendered->bitmap_left, -rendered->bitmap_top, (int)bitmap->width,
                (int)bitmap->rows},
        .coverage = coverage,
    };
    return glyph;
}

static size_t decode(struct gg_font *font, const char *text, wchar_t characters[GG_TEXT_SIZE])
{
    char *in = (char *)text;
    size_t in_left = strnlen(text, GG_TEXT_SIZE - 1);
    size_t count = 0;
    while (in_left) {
        char *out = (char *)(characters + count);
        size_t out_left = (GG_TEXT_SIZE - count) * sizeof(wchar_t);
        iconv(font->decoder, &in, &in_left, &out, &out_left);
        count = GG_TEXT_SIZE - out_left / sizeof(wchar_t);
        if (in_left) {
            characters[count++] = REPLACEMENT;
            in++;
            in_left--;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (characters[i] < L' ')
            characters[i] = L' ';
    return count;
}

/* Returns how many of the characters fit in `max_width`, and sets `*width` to their width. */
static size_t count_fitting(struct gg_font *font, int size, const wchar_t *characters, size_t count,
                            int max_width, int *width)
{
    *width = 0;
    for (size_t i = 0; i < count; i++) {
        int advance = get_glyph(font, characters[i], size)->advance;
        if (*width + advance > max_width)
            return i;
        *width += advance;
    }
    return count;
}

static int write_characters(struct gg_font *font, const struct gg_canvas *canvas, struct gg_pen pen,
                            wchar_t *characters, size_t count)
{
    int width;
    if (count_fitting(font, pen.size, characters, count, pen.max_width, &width) < count) {
        int ellipsis = get_glyph(font, ELLIPSIS, pen.size)->advance;
        if (ellipsis > pen.max_width)
            return 0;
        count = count_fitting(font, pen.size, characters, count, pen.max_width - ellipsis, &width);
        characters[count++] = ELLIPSIS;
        width += ellipsis;
    }
    int x = pen.align_right ? pen.x - width : pen.x;
    for (size_t i = 0; canvas && i < count; i++) {
        const struct glyph *glyph = get_glyph(font, characters[i], pen.size);
        struct gg_pixel_box box = glyph->box;
        box.x += x;
        box.y += pen.baseline;
        gg_canvas_mask(canvas, box, glyph->coverage, pen.brush);
        x += glyph->advance;
    }
    return width;
}

int gg_font_write(struct gg_font *font, const struct gg_canvas *canvas, struct gg_pen pen,
                  const char *text)
{
    wchar_t characters[GG_TEXT_SIZE];
    return write_characters(font, canvas, pen, characters, decode(font, text, characters));
}

int gg_font_write_lines(struct gg_font *font, const struct gg_canvas *canvas, struct gg_pen pen,
                        int pitch, int max_lines, const char *text)
{
    wchar_t characters[GG_TEXT_SIZE];
    size_t count = decode(font, text, characters);
    int lines = 0;
    for (size_t start = 0; start < count; pen.baseline += pitch) {
        wchar_t *line = characters + start;
        int width;
        size_t length = count_fitting(font, pen.size, line, count - start, pen.max_width, &width);
        if (++lines == max_lines || length == 0)
            length = count - start;
        for (size_t end = length; start + length < count && end > 0; end--)
            if (line[end] == L' ') {
                length = end;
                start++;
                break;
            }
        write_characters(font, canvas, pen, line, length);
        start += length;
    }
    return lines;
}
