#include "report/print/html.h"

#include "common/tool/json.h"
#include "common/tool/save.h"

#include <string.h>

/* report/build.mk puts the page together. */
__asm__(".pushsection .rodata\n"
        "gg_page: .incbin \"" GG_REPORT_PAGE "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char gg_page[] __attribute__((visibility("hidden")));

#define DOCUMENT_MARK "@DOCUMENT@"

/* '<' occurs only in JSON's strings. With it escaped, no text can end the script element. */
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
    const char *mark = strstr(gg_page, DOCUMENT_MARK);
    fwrite(gg_page, 1, (size_t)(mark - gg_page), save.stream);
    const int dumped =
        json_dump_callback(document, write_escaped, save.stream, JSON_COMPACT | GG_JSON_DIGITS);
    fputs(mark + strlen(DOCUMENT_MARK), save.stream);
    return gg_save_commit(&save, dumped == 0) == 0;
}
