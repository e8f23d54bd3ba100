/* The rows of GG_GL_HOOKS that capture/calls.c handles. Included by hooks.h.
 *
 * The columns are those of timing/timed-hooks.h. The last is an expression in calls.c, which
 * describes a transfer, or acts before a change of state. */
#pragma once

#define GG_GL_TRANSFER_CALLS(ROW, X)                                                               \
    ROW(X, NONE, void, glClear, (unsigned mask), (mask), clear_bound())                            \
    ROW(X, NONE, void, glClearBufferiv, (unsigned buffer, int index, const int *value),            \
        (buffer, index, value), clear_bound())                                                     \
    ROW(X, NONE, void, glClearBufferuiv, (unsigned buffer, int index, const unsigned *value),      \
        (buffer, index, value), clear_bound())                                                     \
    ROW(X, NONE, void, glClearBufferfv, (unsigned buffer, int index, const float *value),          \
        (buffer, index, value), clear_bound())                                                     \
    ROW(X, NONE, void, glClearBufferfi, (unsigned buffer, int index, float depth, int stencil),    \
        (buffer, index, depth, stencil), clear_bound())                                            \
    ROW(X, NONE, void, glClearNamedFramebufferiv,                                                  \
        (unsigned framebuffer, unsigned buffer, int index, const int *value),                      \
        (framebuffer, buffer, index, value), clear_framebuffer(framebuffer))                       \
    ROW(X, NONE, void, glClearNamedFramebufferuiv,                                                 \
        (unsigned framebuffer, unsigned buffer, int index, const unsigned *value),                 \
        (framebuffer, buffer, index, value), clear_framebuffer(framebuffer))                       \
    ROW(X, NONE, void, glClearNamedFramebufferfv,                                                  \
        (unsigned framebuffer, unsigned buffer, int index, const float *value),                    \
        (framebuffer, buffer, index, value), clear_framebuffer(framebuffer))                       \
    ROW(X, NONE, void, glClearNamedFramebufferfi,                                                  \
        (unsigned framebuffer, unsigned buffer, int index, float depth, int stencil),              \
        (framebuffer, buffer, index, depth, stencil), clear_framebuffer(framebuffer))              \
    ROW(X, EXT, void, glClearTexImage,                                                             \
        (unsigned texture, int level, unsigned format, unsigned type, const void *data),           \
        (texture, level, format, type, data), write_texture(texture, 0, 0))                        \
    ROW(X, EXT, void, glClearTexSubImage,                                                          \
        (unsigned texture, int level, int x, int y, int z, int w, int h, int depth,                \
         unsigned format, unsigned type, const void *data),                                        \
        (texture, level, x, y, z, w, h, depth, format, type, data), write_texture(texture, w, h))  \
    ROW(X, EXT, void, glBlitFramebuffer,                                                           \
        (int from_left, int from_bottom, int from_right, int from_top, int left, int bottom,       \
         int right, int top, unsigned mask, unsigned filter),                                      \
        (from_left, from_bottom, from_right, from_top, left, bottom, right, top, mask, filter),    \
        blit(true, left, bottom, right, top))                                                      \
    ROW(X, NONE, void, glBlitFramebufferNV,                                                        \
        (int from_left, int from_bottom, int from_right, int from_top, int left, int bottom,       \
         int right, int top, unsigned mask, unsigned filter),                                      \
        (from_left, from_bottom, from_right, from_top, left, bottom, right, top, mask, filter),    \
        blit(true, left, bottom, right, top))                                                      \
    ROW(X, NONE, void, glBlitNamedFramebuffer,                                                     \
        (unsigned from, unsigned to, int from_left, int from_bottom, int from_right, int from_top, \
         int left, int bottom, int right, int top, unsigned mask, unsigned filter),                \
        (from, to, from_left, from_bottom, from_right, from_top, left, bottom, right, top, mask,   \
         filter),                                                                                  \
        blit(false, left, bottom, right, top))                                                     \
    ROW(X, NONE, void, glCopyPixels, (int x, int y, int w, int h, unsigned type),                  \
        (x, y, w, h, type), blit(true, 0, 0, w, h))                                                \
    ROW(X, EXT, void, glCopyTexImage2D,                                                            \
        (unsigned target, int level, unsigned storage, int x, int y, int w, int h, int border),    \
        (target, level, storage, x, y, w, h, border), write_bound(target, w, h))                   \
    ROW(X, EXT, void, glCopyTexSubImage2D,                                                         \
        (unsigned target, int level, int left, int bottom, int x, int y, int w, int h),            \
        (target, level, left, bottom, x, y, w, h), write_bound(target, w, h))                      \
    ROW(X, EXT_OES, void, glCopyTexSubImage3D,                                                     \
        (unsigned target, int level, int left, int bottom, int z, int x, int y, int w, int h),     \
        (target, level, left, bottom, z, x, y, w, h), write_bound(target, w, h))                   \
    ROW(X, NONE, void, glCopyTextureSubImage2D,                                                    \
        (unsigned texture, int level, int left, int bottom, int x, int y, int w, int h),           \
        (texture, level, left, bottom, x, y, w, h), write_texture(texture, w, h))                  \
    ROW(X, NONE, void, glCopyTextureSubImage3D,                                                    \
        (unsigned texture, int level, int left, int bottom, int z, int x, int y, int w, int h),    \
        (texture, level, left, bottom, z, x, y, w, h), write_texture(texture, w, h))               \
    ROW(X, EXT_OES, void, glCopyImageSubData,                                                      \
        (unsigned from, unsigned from_target, int from_level, int from_x, int from_y, int from_z,  \
         unsigned to, unsigned target, int level, int x, int y, int z, int w, int h, int depth),   \
        (from, from_target, from_level, from_x, from_y, from_z, to, target, level, x, y, z, w, h,  \
         depth),                                                                                   \
        write_texture(target == GL_RENDERBUFFER ? 0 : to, w, h))                                   \
    ROW(X, EXT_OES, void, glGenerateMipmap, (unsigned target), (target),                           \
        write_bound(target, 0, 0))                                                                 \
    ROW(X, NONE, void, glGenerateTextureMipmap, (unsigned texture), (texture),                     \
        write_texture(texture, 0, 0))                                                              \
    ROW(X, NONE, void, glGenerateTextureMipmapEXT, (unsigned texture, unsigned target),            \
        (texture, target), write_texture(texture, 0, 0))                                           \
    ROW(X, NONE, void, glCopyBufferSubData,                                                        \
        (unsigned from, unsigned to, intptr_t from_offset, intptr_t offset, intptr_t size),        \
        (from, to, from_offset, offset, size), write_buffer())                                     \
    ROW(X, NONE, void, glCopyNamedBufferSubData,                                                   \
        (unsigned from, unsigned to, intptr_t from_offset, intptr_t offset, intptr_t size),        \
        (from, to, from_offset, offset, size), write_buffer())                                     \
    ROW(X, NONE, void, glClearBufferData,                                                          \
        (unsigned target, unsigned storage, unsigned format, unsigned type, const void *data),     \
        (target, storage, format, type, data), write_buffer())                                     \
    ROW(X, NONE, void, glClearNamedBufferData,                                                     \
        (unsigned buffer, unsigned storage, unsigned format, unsigned type, const void *data),     \
        (buffer, storage, format, type, data), write_buffer())                                     \
    ROW(X, NONE, void, glClearBufferSubData,                                                       \
        (unsigned target, unsigned storage, intptr_t offset, intptr_t size, unsigned format,       \
         unsigned type, const void *data),                                                         \
        (target, storage, offset, size, format, type, data), write_buffer())                       \
    ROW(X, NONE, void, glClearNamedBufferSubData,                                                  \
        (unsigned buffer, unsigned storage, intptr_t offset, intptr_t size, unsigned format,       \
         unsigned type, const void *data),                                                         \
        (buffer, storage, offset, size, format, type, data), write_buffer())

#define GG_GL_STATE_CALLS(ROW, X)                                                                  \
    ROW(X, EXT_OES, void, glBindFramebuffer, (unsigned target, unsigned framebuffer),              \
        (target, framebuffer), bind_framebuffer(target, framebuffer))                              \
    ROW(X, EXT_OES, void, glDeleteFramebuffers, (int count, const unsigned *framebuffers),         \
        (count, framebuffers), delete_framebuffers(count, framebuffers))                           \
    ROW(X, EXT_OES, void, glFramebufferRenderbuffer,                                               \
        (unsigned target, unsigned attachment, unsigned kind, unsigned renderbuffer),              \
        (target, attachment, kind, renderbuffer),                                                  \
        attach_to_bound(target, 0, 0, IMAGE(attachment, renderbuffer, 0, kind)))                   \
    ROW(X, ARB_EXT, void, glFramebufferTexture,                                                    \
        (unsigned target, unsigned attachment, unsigned texture, int level),                       \
        (target, attachment, texture, level),                                                      \
        attach_to_bound(target, texture, 0, IMAGE(attachment, texture, level, 0)))                 \
    ROW(X, NONE, void, glFramebufferTextureOES,                                                    \
        (unsigned target, unsigned attachment, unsigned texture, int level),                       \
        (target, attachment, texture, level),                                                      \
        attach_to_bound(target, texture, 0, IMAGE(attachment, texture, level, 0)))                 \
    ROW(X, EXT, void, glFramebufferTexture1D,                                                      \
        (unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level),        \
        (target, attachment, kind, texture, level),                                                \
        attach_to_bound(target, texture, kind, IMAGE(attachment, texture, level, kind)))           \
    ROW(X, EXT_OES, void, glFramebufferTexture2D,                                                  \
        (unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level),        \
        (target, attachment, kind, texture, level),                                                \
        attach_to_bound(target, texture, kind, IMAGE(attachment, texture, level, kind)))           \
    ROW(X, NONE, void, glFramebufferTexture2DMultisampleEXT,                                       \
        (unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level,         \
         int samples),                                                                             \
        (target, attachment, kind, texture, level, samples),                                       \
        attach_to_bound(target, texture, kind, IMAGE(attachment, texture, level, kind)))           \
    ROW(X, EXT_OES, void, glFramebufferTexture3D,                                                  \
        (unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level,         \
         int layer),                                                                               \
        (target, attachment, kind, texture, level, layer),                                         \
        attach_to_bound(target, texture, kind, IMAGE(attachment, texture, level, layer)))          \
    ROW(X, ARB_EXT, void, glFramebufferTextureLayer,                                               \
        (unsigned target, unsigned attachment, unsigned texture, int level, int layer),            \
        (target, attachment, texture, level, layer),                                               \
        attach_to_bound(target, texture, 0, IMAGE(attachment, texture, level, layer)))             \
    ROW(X, NONE, void, glFramebufferTextureMultiviewOVR,                                           \
        (unsigned target, unsigned attachment, unsigned texture, int level, int first, int views), \
        (target, attachment, texture, level, first, views),                                        \
        attach_to_bound(target, texture, 0, IMAGE(attachment, texture, level, first)))             \
    ROW(X, EXT, void, glNamedFramebufferRenderbuffer,                                              \
        (unsigned framebuffer, unsigned attachment, unsigned kind, unsigned renderbuffer),         \
        (framebuffer, attachment, kind, renderbuffer),                                             \
        attach(framebuffer, IMAGE(attachment, renderbuffer, 0, kind)))                             \
    ROW(X, EXT, void, glNamedFramebufferTexture,                                                   \
        (unsigned framebuffer, unsigned attachment, unsigned texture, int level),                  \
        (framebuffer, attachment, texture, level),                                                 \
        attach(framebuffer, IMAGE(attachment, texture, level, 0)))                                 \
    ROW(X, NONE, void, glNamedFramebufferTexture2DEXT,                                             \
        (unsigned framebuffer, unsigned attachment, unsigned kind, unsigned texture, int level),   \
        (framebuffer, attachment, kind, texture, level),                                           \
        attach(framebuffer, IMAGE(attachment, texture, level, kind)))                              \
    ROW(X, EXT, void, glNamedFramebufferTextureLayer,                                              \
        (unsigned framebuffer, unsigned attachment, unsigned texture, int level, int layer),       \
        (framebuffer, attachment, texture, level, layer),                                          \
        attach(framebuffer, IMAGE(attachment, texture, level, layer)))                             \
    ROW(X, NONE, void, glDrawBuffer, (unsigned buffer), (buffer), end_pass())                      \
    ROW(X, ARB_EXT, void, glDrawBuffers, (int count, const unsigned *buffers), (count, buffers),   \
        end_pass())                                                                                \
    ROW(X, NONE, void, glNamedFramebufferDrawBuffer, (unsigned framebuffer, unsigned buffer),      \
        (framebuffer, buffer), use_framebuffer(framebuffer))                                       \
    ROW(X, NONE, void, glNamedFramebufferDrawBuffers,                                              \
        (unsigned framebuffer, int count, const unsigned *buffers), (framebuffer, count, buffers), \
        use_framebuffer(framebuffer))                                                              \
    ROW(X, NONE, void, glInvalidateFramebuffer,                                                    \
        (unsigned target, int count, const unsigned *attachments), (target, count, attachments),   \
        use_bound(target))                                                                         \
    ROW(X, NONE, void, glDiscardFramebufferEXT,                                                    \
        (unsigned target, int count, const unsigned *attachments), (target, count, attachments),   \
        use_bound(target))                                                                         \
    ROW(X, NONE, void, glInvalidateNamedFramebufferData,                                           \
        (unsigned framebuffer, int count, const unsigned *attachments),                            \
        (framebuffer, count, attachments), use_framebuffer(framebuffer))                           \
    ROW(X, NONE, void, glFlush, (void), (), end_pass())                                            \
    ROW(X, KHR, void, glObjectLabel,                                                               \
        (unsigned kind, unsigned object, int length, const char *text),                            \
        (kind, object, length, text), label(kind))                                                 \
    ROW(X, KHR, void, glPushDebugGroup,                                                            \
        (unsigned source, unsigned id, int length, const char *text), (source, id, length, text),  \
        push_group(text, length))                                                                  \
    ROW(X, KHR, void, glPopDebugGroup, (void), (), pop_group())                                    \
    ROW(X, NONE, void, glPushGroupMarkerEXT, (int length, const char *text), (length, text),       \
        push_group(text, length ? length : -1))                                                    \
    ROW(X, NONE, void, glPopGroupMarkerEXT, (void), (), pop_group())                               \
    ROW(X, NV, void, glBeginConditionalRender, (unsigned query, unsigned mode), (query, mode),     \
        set_conditional(true))                                                                     \
    ROW(X, NV, void, glEndConditionalRender, (void), (), set_conditional(false))

#define GG_GL_CAPTURE_HOOK(X, aliases, result, name, parameters, arguments, expression)            \
    GG_GL_ALIASES_##aliases(X, result, name, gg_capture_##name, parameters, arguments)

#define GG_GL_CAPTURE_HOOKS(X)                                                                     \
    GG_GL_TRANSFER_CALLS(GG_GL_CAPTURE_HOOK, X)                                                    \
    GG_GL_STATE_CALLS(GG_GL_CAPTURE_HOOK, X)
