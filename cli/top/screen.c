#include "cli/top/screen.h"

#include "common/tool/message.h"
#include "common/tool/terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define MAX_ROWS 500
#define STEPS_PER_ROW 8

static const struct {
    short colour;
    attr_t attributes;
} styles[GG_STYLE_COUNT] = {
    [GG_STYLE_PLAIN] = {-1, A_NORMAL},
    [GG_STYLE_DIM] = {-1, A_DIM},
    [GG_STYLE_BOLD] = {-1, A_BOLD},
    [GG_STYLE_TITLE] = {COLOR_CYAN, A_BOLD},
    [GG_STYLE_WARNING] = {COLOR_RED, A_BOLD},
    [GG_STYLE_GRAPH] = {COLOR_GREEN, A_NORMAL},
    {COLOR_BLUE, A_NORMAL},
    {COLOR_YELLOW, A_NORMAL},
    {COLOR_MAGENTA, A_NORMAL},
};

/* Global, like ncurses's own state: a process has one terminal. */
static SCREEN *terminal;
static WINDOW *page;
static int first_row, max_first_row;
static bool has_unicode;

bool gg_screen_open(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        gg_message(
            "top needs a terminal (ssh -t gives one); `gpugauge sample` writes to a file or pipe");
        return false;
    }
    setlocale(LC_CTYPE, "");
    has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    terminal = newterm(NULL, stdout, stdin);
    if (!terminal) {
        gg_message("this machine does not know the terminal that TERM names; try TERM=xterm");
        return false;
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    const char *no_colour = getenv("NO_COLOR");
    if (!(no_colour && *no_colour) && start_color() == OK && use_default_colors() == OK) {
        for (int style = 0; style < GG_STYLE_COUNT; style++)
            init_pair((short)(style + 1), styles[style].colour, -1);
    }
    return true;
}

void gg_screen_close(void)
{
    delwin(page);
    endwin();
    delscreen(terminal);
}

int gg_screen_begin(void)
{
    if (!page || getmaxx(page) != COLS) {
        delwin(page);
        page = newpad(MAX_ROWS, COLS);
    }
    werase(page);
    return COLS;
}

void gg_screen_show(int height)
{
    max_first_row = GG_MAX(GG_MIN(height, MAX_ROWS) - LINES, 0);
    first_row = GG_MIN(first_row, max_first_row);
    wnoutrefresh(stdscr);
    pnoutrefresh(page, first_row, 0, 0, 0, LINES - 1, COLS - 1);
    doupdate();
}

static void scroll_by_key(int key)
{
    const struct {
        int key, rows;
    } moves[] = {{KEY_DOWN, 1},      {'j', 1},     {KEY_UP, -1},        {'k', -1},
                 {KEY_NPAGE, LINES}, {' ', LINES}, {KEY_PPAGE, -LINES}, {KEY_HOME, -MAX_ROWS},
                 {KEY_END, MAX_ROWS}};
    for (size_t i = 0; i < GG_COUNT(moves); i++)
        first_row += key == moves[i].key ? moves[i].rows : 0;
    first_row = GG_MAX(GG_MIN(first_row, max_first_row), 0);
}

bool gg_screen_read_keys(void)
{
    /* getch() also applies a resize that ncurses's SIGWINCH handler has noted. */
    for (int key; (key = getch()) != ERR;) {
        if (key == 'q' || key == 'Q')
            return false;
        scroll_by_key(key);
    }
    /* After a hangup, stdin is always readable and no longer a terminal. */
    return isatty(STDIN_FILENO);
}

static void put_character(int row, int column, enum gg_screen_style style, wchar_t character)
{
    wattr_set(page, styles[style].attributes, (short)(style + 1), NULL);
    mvwaddnwstr(page, row, column, &character, 1);
}

int gg_screen_write(int row, int column, int width, enum gg_screen_style style, const char *format,
                    ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    int end = GG_MIN(column + width, COLS);
    for (const char *at = gg_replace_controls(text, '?'); *at;) {
        wchar_t character = (wchar_t)gg_next_character(&at);
        /* The locale cannot show this character. */
        if (wcwidth(character) < 0)
            character = L'?';
        if (column + wcwidth(character) > end)
            break;
        put_character(row, column, style, character);
        column += wcwidth(character);
    }
    return column;
}

void gg_screen_rule(int row, int column, int width)
{
    for (int i = 0; i < width; i++)
        put_character(row, column + i, GG_STYLE_DIM, has_unicode ? L'\x2500' : L'-');
}

void gg_screen_graph(struct gg_screen_box box, enum gg_screen_style style, const double *values,
                     double top)
{
    const wchar_t *steps =
        has_unicode ? L" \x2581\x2582\x2583\x2584\x2585\x2586\x2587\x2588" : L" __..::##";
    int bottom = box.row + box.height - 1, max_steps = box.height * STEPS_PER_ROW;
    for (int x = 0; x < box.width; x++) {
        if (isnan(values[x])) {
            put_character(bottom, box.column + x, GG_STYLE_DIM, has_unicode ? L'\xb7' : L' ');
            continue;
        }
        int left = (int)fmin(fmax(round(values[x] / top * max_steps), 1), max_steps);
        for (int row = bottom; left > 0; row--, left -= STEPS_PER_ROW)
            put_character(row, box.column + x, style, steps[GG_MIN(left, STEPS_PER_ROW)]);
    }
}
