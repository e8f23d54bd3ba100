/* What the OpenGL renderer offers a game that makes objects of its own. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>

/* Gives this thread a context that shares the window's objects, unless it has one. */
void renderer_share_context(void);
/* Returns a program that covers the viewport with three vertices and no buffer. */
GLuint renderer_link(const char *fragment_source);
