/* The rows of GG_GL_HOOKS that display feedback needs. Included by hooks.h. */
#pragma once

#define GG_GL_SURFACE_HOOKS(X)
