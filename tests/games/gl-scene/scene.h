/* An OpenGL program whose passes, costs and pictures are known, for tests of captures. */
#pragma once

#include "tests/games/gl-scene/waits.h"
#include "tests/games/gl/game.h"

enum {
    WIDTH = 64,
    HEIGHT = 32,
    FRAMEBUFFER_COUNT = 16,
    WINDOW_TOP = 0xcc8800,
    WINDOW_BOTTOM = 0x336699,
};

struct scene {
    const char *name;
    void (*prepare)(void);
    /* Swaps a picture with WINDOW_TOP above WINDOW_BOTTOM. */
    void (*draw)(struct window *window);
};

extern const struct scene scenes[];
extern long draw_count;

void swap(struct window *window);

/* prepare_drawing() makes these. */
extern GLuint plain, heavy, framebuffers[FRAMEBUFFER_COUNT];

void push(const char *name);
void pop(void);
void add_shader(GLuint program, GLenum stage, const char *start, const char *source);
GLuint bind_new_buffer(GLenum target, GLsizeiptr size, const void *data);
void prepare_drawing(void);
GLfloat channel(long colour, int shift);
void clear(long colour);
void use(GLuint program, long colour);
void draw_top(GLuint program, long colour);
void bind_target(GLuint framebuffer, GLsizei scale);
void draw_window(struct window *window);
void attach_renderbuffer(GLenum attachment, GLenum format, GLsizei samples, GLsizei scale);
void attach_texture(GLuint texture);
