/* A game for the overrides. It draws a row of cells, each in another way, with a texture that is
 * orange but for its smallest level, which is green. It fails if a draw changes its state. */
#pragma once

#include "tests/games/gl/game.h"

enum {
    CELL_SIZE = 32,
    CELL_COUNT = 16,
    CELL_VERTICES = 12, /* a square, twice, so that it is no full-screen pass */
    CORNER_ATTRIBUTE = 3,
};

extern GLuint cell_texture;

/* `head` follows the version, and `body` is that of main(). */
struct shader_text {
    const char *head, *body;
};

/* These draw a cell at the `place` that place_cell() sets, with the sampler `picture`. */
extern const struct shader_text plain_vertex, plain_fragment;
/* `version` is that of OpenGL's GLSL: 110, 330 or 430. OpenGL ES gets its equivalent. */
GLuint build_program(int version, struct shader_text vertex, struct shader_text fragment,
                     const char *feedback);
GLuint build_stage(GLenum type, struct shader_text text);
/* Uses the program, and gives it the cell's place. */
void place_cell(GLuint program, int cell);
float cell_left(int cell);

/* Makes the calls, and fails if they change any state that an override touches. */
#define CHECKED(...) (remember_state(), __VA_ARGS__, check_state(#__VA_ARGS__))
void remember_state(void);
void check_state(const char *calls);
void draw_square(void);

/* Each draws the cell of this number. */
void draw_plain(int cell);
void draw_with_own_state(int cell);
void draw_screen_quad(int cell);
void draw_with_deleted_program(int cell);
void draw_with_block(int cell);
void draw_offscreen(int cell);
void draw_baked(int cell);
void draw_writing_memory(int cell);
void draw_reading_memory(int cell);
void draw_with_feedback(int cell);
void draw_with_pipeline(int cell);
void draw_immediate(int cell);
void draw_list(int cell);
void draw_with_arb_program(int cell);
void draw_stateful_list(int cell);
void draw_with_unseen_end(int cell);
void draw_unseen_list(int cell);
void draw_with_replaced_source(int cell);
