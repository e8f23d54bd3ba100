#include "tests/support/screen-words.h"

#include "tests/support/display.h"

/* Tesseract wants dark text on a light ground. */
static bool shows_words(const struct image *screen, void *words)
{
    struct image *corner = image_crop(screen, (struct area){0, 0, 640, 640});
    for (size_t i = 0; i < (size_t)3 * corner->width * corner->height; i++)
        corner->rgb[i] = (uint8_t)~corner->rgb[i];
    image_save_png(corner, "hud.png");
    const char *text = process_run("OMP_THREAD_LIMIT=1 tesseract hud.png - --psm 11")->out;
    for (const char **word = words; *word; word++) {
        if (!strstr(text, *word))
            return false;
    }
    return true;
}

void screen_wait_for_words(const char **words)
{
    display_wait_until(shows_words, words, words[0]);
}
