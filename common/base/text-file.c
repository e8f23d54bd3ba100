#include "common/base/text-file.h"

#include "common/base/error.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* A NUL within this many bytes marks a binary file: an archive, a spreadsheet, or UTF-16 without a
 * byte-order mark (BOM). */
#define SNIFF_SIZE 16
#define UTF8_BOM "\xef\xbb\xbf"

struct utf16_stream {
    FILE *file;
    iconv_t converter;
    size_t input_size;
    char input[BUFSIZ];
};

static ssize_t read_utf16(void *cookie, char *output, size_t size)
{
    struct utf16_stream *stream = cookie;
    stream->input_size += fread(stream->input + stream->input_size, 1,
                                sizeof stream->input - stream->input_size, stream->file);
    char *input = stream->input;
    size_t output_left = size;
    const bool invalid = iconv(stream->converter, &input, &stream->input_size, &output,
                               &output_left) == (size_t)-1 &&
                         errno == EILSEQ;
    memmove(stream->input, input, stream->input_size);
    return invalid || ferror(stream->file) ? -1 : (ssize_t)(size - output_left);
}

static int close_utf16(void *cookie)
{
    struct utf16_stream *stream = cookie;
    iconv_close(stream->converter);
    const int result = fclose(stream->file);
    free(stream);
    return result;
}

/* On success, the new stream owns `file`. iconv takes the byte order from the BOM. */
static FILE *convert_from_utf16(FILE *file)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return NULL;
    struct utf16_stream *stream = malloc(sizeof *stream);
    const cookie_io_functions_t functions = {.read = read_utf16, .close = close_utf16};
    FILE *converted = stream ? fopencookie(stream, "r", functions) : NULL;
    if (!converted) {
        iconv_close(converter);
        free(stream);
        return NULL;
    }
    *stream = (struct utf16_stream){.file = file, .converter = converter};
    return converted;
}

static FILE *fail_open(const char *path, FILE *file)
{
    const int error = errno;
    if (file)
        fclose(file);
    if (error == EILSEQ)
        gg_fail(error, "%s:1: this is not UTF-8 text; save it as plain text or CSV, in UTF-8",
                path);
    else
        gg_fail(error, "cannot open %s: %s", path, strerror(error));
    return NULL;
}

FILE *gg_open_text(const char *path)
{
    FILE *file = fopen(path, "re");
    unsigned char start[SNIFF_SIZE] = {0};
    const size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (!file || ferror(file))
        return fail_open(path, file);
    /* Push the bytes back, since a pipe cannot seek. glibc allows any number of ungetc() calls. */
    const size_t skipped = memcmp(start, UTF8_BOM, strlen(UTF8_BOM)) == 0 ? strlen(UTF8_BOM) : 0;
    for (size_t i = size; i > skipped; i--)
        ungetc(start[i - 1], file);

    if (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0) {
        FILE *converted = convert_from_utf16(file);
        return converted ? converted : fail_open(path, file);
    }
    if (!memchr(start, '\0', size))
        return file;
    errno = EILSEQ;
    return fail_open(path, file);
}
