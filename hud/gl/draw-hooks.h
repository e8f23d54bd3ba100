/* The rows of GG_GL_HOOKS that draws.c handles. Included by hooks.h.
 *
 * The columns are those of timing/timed-hooks.h. The last is an expression in draws.c that
 * describes the draw. */
#pragma once

#define GG_GL_DRAW_CALLS(ROW, X)                                                                   \
    ROW(X, EXT, void, glDrawArrays, (unsigned mode, int first, int count), (mode, first, count),   \
        from(draw_vertices(mode, count, 1), first, 0, NULL))                                       \
    ROW(X, NONE, void, glDrawArraysIndirect, (unsigned mode, const void *indirect),                \
        (mode, indirect), draw_many(mode, 1))                                                      \
    ROW(X, ARB_EXT, void, glDrawArraysInstanced,                                                   \
        (unsigned mode, int first, int count, int instances), (mode, first, count, instances),     \
        from(draw_vertices(mode, count, instances), first, 0, NULL))                               \
    ROW(X, EXT, void, glDrawArraysInstancedBaseInstance,                                           \
        (unsigned mode, int first, int count, int instances, unsigned first_instance),             \
        (mode, first, count, instances, first_instance), draw_vertices(mode, count, instances))    \
    ROW(X, NONE, void, glDrawElements,                                                             \
        (unsigned mode, int count, unsigned type, const void *indices),                            \
        (mode, count, type, indices), from(draw_indices(mode, count, 1), 0, type, indices))        \
    ROW(X, EXT_OES, void, glDrawElementsBaseVertex,                                                \
        (unsigned mode, int count, unsigned type, const void *indices, int base),                  \
        (mode, count, type, indices, base),                                                        \
        from(draw_indices(mode, count, 1), base, type, indices))                                   \
    ROW(X, NONE, void, glDrawElementsIndirect,                                                     \
        (unsigned mode, unsigned type, const void *indirect), (mode, type, indirect),              \
        draw_many(mode, 1))                                                                        \
    ROW(X, ARB_EXT, void, glDrawElementsInstanced,                                                 \
        (unsigned mode, int count, unsigned type, const void *indices, int instances),             \
        (mode, count, type, indices, instances),                                                   \
        from(draw_indices(mode, count, instances), 0, type, indices))                              \
    ROW(X, EXT, void, glDrawElementsInstancedBaseInstance,                                         \
        (unsigned mode, int count, unsigned type, const void *indices, int instances,              \
         unsigned first_instance),                                                                 \
        (mode, count, type, indices, instances, first_instance),                                   \
        draw_indices(mode, count, instances))                                                      \
    ROW(X, EXT_OES, void, glDrawElementsInstancedBaseVertex,                                       \
        (unsigned mode, int count, unsigned type, const void *indices, int instances, int base),   \
        (mode, count, type, indices, instances, base),                                             \
        from(draw_indices(mode, count, instances), base, type, indices))                           \
    ROW(X, EXT, void, glDrawElementsInstancedBaseVertexBaseInstance,                               \
        (unsigned mode, int count, unsigned type, const void *indices, int instances, int base,    \
         unsigned first_instance),                                                                 \
        (mode, count, type, indices, instances, base, first_instance),                             \
        draw_indices(mode, count, instances))                                                      \
    ROW(X, EXT, void, glDrawRangeElements,                                                         \
        (unsigned mode, unsigned start, unsigned end, int count, unsigned type,                    \
         const void *indices),                                                                     \
        (mode, start, end, count, type, indices),                                                  \
        from(draw_indices(mode, count, 1), 0, type, indices))                                      \
    ROW(X, EXT_OES, void, glDrawRangeElementsBaseVertex,                                           \
        (unsigned mode, unsigned start, unsigned end, int count, unsigned type,                    \
         const void *indices, int base),                                                           \
        (mode, start, end, count, type, indices, base),                                            \
        from(draw_indices(mode, count, 1), base, type, indices))                                   \
    ROW(X, EXT, void, glMultiDrawArrays,                                                           \
        (unsigned mode, const int *first, const int *count, int draws),                            \
        (mode, first, count, draws), draw_many(mode, draws))                                       \
    ROW(X, EXT, void, glMultiDrawArraysIndirect,                                                   \
        (unsigned mode, const void *indirect, int draws, int stride),                              \
        (mode, indirect, draws, stride), draw_many(mode, draws))                                   \
    ROW(X, ARB, void, glMultiDrawArraysIndirectCount,                                              \
        (unsigned mode, const void *indirect, intptr_t draws, int max_draws, int stride),          \
        (mode, indirect, draws, max_draws, stride), draw_unknown(mode))                            \
    ROW(X, EXT, void, glMultiDrawElements,                                                         \
        (unsigned mode, const int *count, unsigned type, const void *const *indices, int draws),   \
        (mode, count, type, indices, draws), draw_many(mode, draws))                               \
    ROW(X, EXT, void, glMultiDrawElementsBaseVertex,                                               \
        (unsigned mode, const int *count, unsigned type, const void *const *indices, int draws,    \
         const int *base),                                                                         \
        (mode, count, type, indices, draws, base), draw_many(mode, draws))                         \
    ROW(X, EXT, void, glMultiDrawElementsIndirect,                                                 \
        (unsigned mode, unsigned type, const void *indirect, int draws, int stride),               \
        (mode, type, indirect, draws, stride), draw_many(mode, draws))                             \
    ROW(X, ARB, void, glMultiDrawElementsIndirectCount,                                            \
        (unsigned mode, unsigned type, const void *indirect, intptr_t draws, int max_draws,        \
         int stride),                                                                              \
        (mode, type, indirect, draws, max_draws, stride), draw_unknown(mode))                      \
    ROW(X, EXT, void, glDrawTransformFeedback, (unsigned mode, unsigned id), (mode, id),           \
        draw_unknown(mode))                                                                        \
    ROW(X, NONE, void, glCallList, (unsigned list), (list), call_list())                           \
    ROW(X, NONE, void, glDispatchCompute, (unsigned x, unsigned y, unsigned z), (x, y, z),         \
        dispatch(x, y, z))                                                                         \
    ROW(X, NONE, void, glDispatchComputeIndirect, (intptr_t indirect), (indirect),                 \
        dispatch_indirect())                                                                       \
    ROW(X, EXT, void, glDrawTransformFeedbackInstanced,                                            \
        (unsigned mode, unsigned id, int instances), (mode, id, instances), draw_unknown(mode))    \
    ROW(X, NONE, void, glDrawTransformFeedbackStream,                                              \
        (unsigned mode, unsigned id, unsigned stream), (mode, id, stream), draw_unknown(mode))     \
    ROW(X, NONE, void, glDrawTransformFeedbackStreamInstanced,                                     \
        (unsigned mode, unsigned id, unsigned stream, int instances),                              \
        (mode, id, stream, instances), draw_unknown(mode))                                         \
    ROW(X, NONE, void, glDrawArraysInstancedANGLE,                                                 \
        (unsigned mode, int first, int count, int instances), (mode, first, count, instances),     \
        from(draw_vertices(mode, count, instances), first, 0, NULL))                               \
    ROW(X, NONE, void, glDrawArraysInstancedNV,                                                    \
        (unsigned mode, int first, int count, int instances), (mode, first, count, instances),     \
        from(draw_vertices(mode, count, instances), first, 0, NULL))                               \
    ROW(X, NONE, void, glDrawElementsInstancedANGLE,                                               \
        (unsigned mode, int count, unsigned type, const void *indices, int instances),             \
        (mode, count, type, indices, instances),                                                   \
        from(draw_indices(mode, count, instances), 0, type, indices))                              \
    ROW(X, NONE, void, glDrawElementsInstancedNV,                                                  \
        (unsigned mode, int count, unsigned type, const void *indices, int instances),             \
        (mode, count, type, indices, instances),                                                   \
        from(draw_indices(mode, count, instances), 0, type, indices))                              \
    ROW(X, NONE, void, glMultiDrawArraysIndirectAMD,                                               \
        (unsigned mode, const void *indirect, int draws, int stride),                              \
        (mode, indirect, draws, stride), draw_many(mode, draws))                                   \
    ROW(X, NONE, void, glMultiDrawElementsIndirectAMD,                                             \
        (unsigned mode, unsigned type, const void *indirect, int draws, int stride),               \
        (mode, type, indirect, draws, stride), draw_many(mode, draws))                             \
    ROW(X, NONE, void, glDrawMeshTasksNV, (unsigned first, unsigned count), (first, count),        \
        draw_mesh(count, 1, 1))                                                                    \
    ROW(X, NONE, void, glDrawMeshTasksEXT, (unsigned x, unsigned y, unsigned z), (x, y, z),        \
        draw_mesh(x, y, z))                                                                        \
    ROW(X, NONE, void, glDrawMeshTasksIndirectNV, (intptr_t indirect), (indirect),                 \
        draw_many(GG_GL_NO_MODE, 1))                                                               \
    ROW(X, NONE, void, glMultiDrawMeshTasksIndirectNV, (intptr_t indirect, int draws, int stride), \
        (indirect, draws, stride), draw_many(GG_GL_NO_MODE, draws))                                \
    ROW(X, NONE, void, glMultiDrawMeshTasksIndirectCountNV,                                        \
        (intptr_t indirect, intptr_t draws, int max_draws, int stride),                            \
        (indirect, draws, max_draws, stride), draw_unknown(GG_GL_NO_MODE))                         \
    ROW(X, NONE, void, glDrawMeshTasksIndirectEXT, (intptr_t indirect), (indirect),                \
        draw_many(GG_GL_NO_MODE, 1))                                                               \
    ROW(X, NONE, void, glMultiDrawMeshTasksIndirectEXT,                                            \
        (intptr_t indirect, int draws, int stride), (indirect, draws, stride),                     \
        draw_many(GG_GL_NO_MODE, draws))                                                           \
    ROW(X, NONE, void, glMultiDrawMeshTasksIndirectCountEXT,                                       \
        (intptr_t indirect, intptr_t draws, int max_draws, int stride),                            \
        (indirect, draws, max_draws, stride), draw_unknown(GG_GL_NO_MODE))                         \
    ROW(X, NONE, void, glDispatchComputeGroupSizeARB,                                              \
        (unsigned x, unsigned y, unsigned z, unsigned size_x, unsigned size_y, unsigned size_z),   \
        (x, y, z, size_x, size_y, size_z), dispatch(x, y, z))                                      \
    ROW(X, NONE, void, glCallLists, (int count, unsigned type, const void *lists),                 \
        (count, type, lists), call_list())                                                         \
    ROW(X, NONE, void, glRectf, (float left, float bottom, float right, float top),                \
        (left, bottom, right, top), draw_vertices(GL_QUADS, 4, 1))                                 \
    ROW(X, NONE, void, glRectfv, (const float *corner, const float *opposite), (corner, opposite), \
        draw_vertices(GL_QUADS, 4, 1))                                                             \
    ROW(X, NONE, void, glRectd, (double left, double bottom, double right, double top),            \
        (left, bottom, right, top), draw_vertices(GL_QUADS, 4, 1))                                 \
    ROW(X, NONE, void, glRectdv, (const double *corner, const double *opposite),                   \
        (corner, opposite), draw_vertices(GL_QUADS, 4, 1))                                         \
    ROW(X, NONE, void, glRecti, (int left, int bottom, int right, int top),                        \
        (left, bottom, right, top), draw_vertices(GL_QUADS, 4, 1))                                 \
    ROW(X, NONE, void, glRectiv, (const int *corner, const int *opposite), (corner, opposite),     \
        draw_vertices(GL_QUADS, 4, 1))                                                             \
    ROW(X, NONE, void, glRects, (short left, short bottom, short right, short top),                \
        (left, bottom, right, top), draw_vertices(GL_QUADS, 4, 1))                                 \
    ROW(X, NONE, void, glRectsv, (const short *corner, const short *opposite), (corner, opposite), \
        draw_vertices(GL_QUADS, 4, 1))                                                             \
    ROW(X, NONE, void, glDrawPixels,                                                               \
        (int w, int h, unsigned format, unsigned type, const void *pixels),                        \
        (w, h, format, type, pixels), draw_unknown(GG_GL_NO_MODE))

#define GG_GL_DRAW_HOOK(X, aliases, result, name, parameters, arguments, description)              \
    GG_GL_ALIASES_##aliases(X, result, name, gg_draw_##name, parameters, arguments)

#define GG_GL_DRAW_HOOKS(X)                                                                        \
    GG_GL_DRAW_CALLS(GG_GL_DRAW_HOOK, X)                                                           \
    X(hidden, void, glBegin, gg_gl_begin_primitive, (unsigned mode), (mode))                       \
    X(hidden, void, glEnd, gg_gl_end_primitive, (void), ())                                        \
    X(hidden, void, glNewList, gg_gl_new_list, (unsigned list, unsigned mode), (list, mode))       \
    X(hidden, void, glEndList, gg_gl_end_list, (void), ())                                         \
    X(hidden, int, glRenderMode, gg_gl_render_mode, (unsigned mode), (mode))
