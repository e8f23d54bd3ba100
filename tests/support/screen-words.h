/* Reads the HUD off the screen with Tesseract. */
#pragma once

/* Waits until the screen's top left corner shows all of `words`, which ends in NULL. */
void screen_wait_for_words(const char **words);
