#include "report/print/html.h"

#include "common/tool/json.h"
#include "common/tool/save.h"

#include <string.h>

/* Embeds the page template, which report/build.mk assembles from report/page/. */
__asm__(".pushsection .rodata\n"
        "gg_page: .incbin \"" GG_REPORT_PAGE "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char gg_page[] __attribute__((visibility("hidden")));

#define DOCUMENT_PLACEHOLDER "@DOCUMENT@"

/* Escapes '<', which JSON has only inside strings, so that no text can close the <script> tag. */
static int write_escaped(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc_unlocked(text[i], stream);
    }
    return 0;
}

bool gg_html_write(const char *path, const json_t *document)
{
    struct gg_save save;
    if (gg_save_begin_named(&save, path) < 0)
        return false;
    const char *placeholder = strstr(gg_page, DOCUMENT_PLACEHOLDER);
    fwrite(gg_page, 1, (size_t)(placeholder - gg_page), save.stream);
    const int dumped =
        json_dump_callback(document, write_escaped, save.stream, JSON_COMPACT | GG_JSON_DIGITS);
    fputs(placeholder + strlen(DOCUMENT_PLACEHOLDER), save.stream);
    return gg_save_commit(&save, dumped == 0) == 0;
}
