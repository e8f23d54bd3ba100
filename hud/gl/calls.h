/* A context's capabilities and functions. We never call glGetError, which would consume the game's
 * errors, so every call and every enum must be known to be valid beforehand. */
#pragma once

#include "hud/gl/hooks.h"
#include "hud/gl/overrides/override-calls.h"

#define GL_GLEXT_PROTOTYPES /* only for __typeof__ */
#include <GL/glcorearb.h>
#include <stdbool.h>

/* Compatibility-profile enums, which glcorearb.h lacks. */
#define GL_ALPHA_BITS 0x0D55
#define GL_ALPHA_TEST 0x0BC0
#define GL_LIST_INDEX 0x0B33
#define GL_POLYGON_STIPPLE 0x0B42
#define GL_RED_BITS 0x0D52
#define GL_RENDER 0x1C00
#define GL_RENDER_MODE 0x0C40

GLAPI void APIENTRY glPixelTransferf(GLenum name, GLfloat value); /* only for __typeof__ */

enum gg_gl_capability {
    GG_GL_ANY,
    GG_GL_DESKTOP,
    GG_GL_COMPATIBILITY,
    GG_GL_SHADERS,
    GG_GL_VERSION_3,
    GG_GL_DESKTOP_3,
    GG_GL_VERTEX_ARRAYS,
    GG_GL_FRAMEBUFFERS,
    GG_GL_DRAW_FRAMEBUFFER,
    GG_GL_PIXEL_BUFFERS,
    GG_GL_UNPACK_ROWS,
    GG_GL_TEXTURE_SIZES,
    GG_GL_SAMPLERS,
    GG_GL_INDEXED_ENABLES,
    GG_GL_INDEXED_BLENDING,
    GG_GL_VIEWPORTS,
    GG_GL_TRANSFORM_FEEDBACK,
    GG_GL_SUBROUTINES,
    GG_GL_SRGB_WRITE_CONTROL,
    GG_GL_SRGB_DECODE,
    GG_GL_READ_BUFFER,
    GG_GL_SAMPLE_MASK,
    GG_GL_LABELS,
    GG_GL_PIPELINES,
    GG_GL_DIRECT_ACCESS,
    GG_GL_FENCES,
    GG_GL_CLIP_CONTROL,
    GG_GL_READ_DEPTH,
    GG_GL_DEPTH_TEXTURES,
    GG_GL_PACK_INVERT,
    GG_GL_PACK_REVERSE,
    GG_GL_MULTIVIEW,
    GG_GL_QUERIES,
    GG_GL_ANY_SAMPLES,
    GG_GL_QUERY_BUFFER,
    GG_GL_TIMESTAMPS,
    GG_GL_CLOCK,
    GG_GL_STATISTICS,
    GG_GL_GEOMETRY,
    GG_GL_TESSELLATION,
    GG_GL_COMPUTE,
    GG_GL_GEOMETRY_STAGE,
    GG_GL_TESSELLATION_STAGES,
    GG_GL_UNIFORM_BLOCKS,
    GG_GL_RESOURCES,
    GG_GL_STORAGE_BLOCKS,
    GG_GL_STORAGE_BINDINGS,
    GG_GL_INSTANCES,
    GG_GL_BASE_VERTEX,
    GG_GL_MULTI_DRAW,
    GG_GL_CAPABILITY_COUNT,
};

/* X(capability, name) */
#define GG_GL_CALLS(X)                                                                             \
    GG_GL_OVERRIDE_CALLS(X)                                                                        \
    X(ANY, BindTexture)                                                                            \
    X(ANY, ColorMask)                                                                              \
    X(ANY, CopyTexImage2D)                                                                         \
    X(ANY, DeleteTextures)                                                                         \
    X(ANY, Disable)                                                                                \
    X(ANY, DrawArrays)                                                                             \
    X(ANY, Enable)                                                                                 \
    X(ANY, Finish)                                                                                 \
    X(ANY, Flush)                                                                                  \
    X(ANY, GenTextures)                                                                            \
    X(ANY, GetBooleanv)                                                                            \
    X(ANY, GetFloatv)                                                                              \
    X(ANY, GetIntegerv)                                                                            \
    X(ANY, GetString)                                                                              \
    X(ANY, IsEnabled)                                                                              \
    X(ANY, IsTexture)                                                                              \
    X(ANY, PixelStorei)                                                                            \
    X(ANY, TexImage2D)                                                                             \
    X(ANY, TexParameteri)                                                                          \
    X(ANY, TexSubImage2D)                                                                          \
    X(ANY, Viewport)                                                                               \
    X(DESKTOP, DrawBuffer)                                                                         \
    X(DESKTOP, PolygonMode)                                                                        \
    X(READ_BUFFER, ReadBuffer)                                                                     \
    X(SHADERS, ActiveTexture)                                                                      \
    X(SHADERS, AttachShader)                                                                       \
    X(SHADERS, BindAttribLocation)                                                                 \
    X(SHADERS, BindBuffer)                                                                         \
    X(SHADERS, BlendEquation)                                                                      \
    X(SHADERS, BlendEquationSeparate)                                                              \
    X(SHADERS, BlendFuncSeparate)                                                                  \
    X(SHADERS, BufferData)                                                                         \
    X(SHADERS, CompileShader)                                                                      \
    X(SHADERS, CreateProgram)                                                                      \
    X(SHADERS, CreateShader)                                                                       \
    X(SHADERS, DeleteBuffers)                                                                      \
    X(SHADERS, DeleteShader)                                                                       \
    X(SHADERS, DisableVertexAttribArray)                                                           \
    X(SHADERS, EnableVertexAttribArray)                                                            \
    X(SHADERS, GenBuffers)                                                                         \
    X(SHADERS, GetProgramiv)                                                                       \
    X(SHADERS, GetUniformLocation)                                                                 \
    X(SHADERS, GetVertexAttribPointerv)                                                            \
    X(SHADERS, GetVertexAttribiv)                                                                  \
    X(SHADERS, IsProgram)                                                                          \
    X(SHADERS, LinkProgram)                                                                        \
    X(SHADERS, ShaderSource)                                                                       \
    X(SHADERS, Uniform1i)                                                                          \
    X(SHADERS, Uniform4f)                                                                          \
    X(SHADERS, UseProgram)                                                                         \
    X(SHADERS, VertexAttribPointer)                                                                \
    X(VERSION_3, GetStringi)                                                                       \
    X(VERTEX_ARRAYS, BindVertexArray)                                                              \
    X(VERTEX_ARRAYS, GenVertexArrays)                                                              \
    X(FRAMEBUFFERS, BindFramebuffer)                                                               \
    X(TEXTURE_SIZES, GetTexLevelParameteriv)                                                       \
    X(SAMPLERS, BindSampler)                                                                       \
    X(INDEXED_ENABLES, ColorMaski)                                                                 \
    X(INDEXED_ENABLES, Disablei)                                                                   \
    X(INDEXED_ENABLES, Enablei)                                                                    \
    X(INDEXED_BLENDING, BlendEquationSeparatei)                                                    \
    X(INDEXED_BLENDING, BlendEquationi)                                                            \
    X(INDEXED_BLENDING, BlendFuncSeparatei)                                                        \
    X(VIEWPORTS, ViewportIndexedfv)                                                                \
    X(TRANSFORM_FEEDBACK, PauseTransformFeedback)                                                  \
    X(TRANSFORM_FEEDBACK, ResumeTransformFeedback)                                                 \
    X(SUBROUTINES, GetProgramStageiv)                                                              \
    X(SUBROUTINES, GetUniformSubroutineuiv)                                                        \
    X(SUBROUTINES, UniformSubroutinesuiv)                                                          \
    X(ANY, ReadPixels)                                                                             \
    X(COMPATIBILITY, PixelTransferf)                                                               \
    X(DESKTOP_3, ClampColor)                                                                       \
    X(FRAMEBUFFERS, BindRenderbuffer)                                                              \
    X(VERSION_3, BlitFramebuffer)                                                                  \
    X(VERSION_3, DeleteFramebuffers)                                                               \
    X(VERSION_3, DeleteRenderbuffers)                                                              \
    X(VERSION_3, FramebufferRenderbuffer)                                                          \
    X(VERSION_3, FramebufferTexture2D)                                                             \
    X(VERSION_3, GenFramebuffers)                                                                  \
    X(VERSION_3, GenRenderbuffers)                                                                 \
    X(FRAMEBUFFERS, GetRenderbufferParameteriv)                                                    \
    X(FRAMEBUFFERS, IsRenderbuffer)                                                                \
    X(VERSION_3, MapBufferRange)                                                                   \
    X(VERSION_3, RenderbufferStorage)                                                              \
    X(VERSION_3, UnmapBuffer)                                                                      \
    X(FRAMEBUFFERS, CheckFramebufferStatus)                                                        \
    X(FRAMEBUFFERS, GetFramebufferAttachmentParameteriv)                                           \
    X(LABELS, GetObjectLabel)                                                                      \
    X(DIRECT_ACCESS, GetTextureParameteriv)                                                        \
    X(DIRECT_ACCESS, GetTextureLevelParameteriv)                                                   \
    X(FENCES, DeleteSync)                                                                          \
    X(FENCES, FenceSync)                                                                           \
    X(FENCES, GetSynciv)                                                                           \
    X(QUERIES, BeginQuery)                                                                         \
    X(QUERIES, DeleteQueries)                                                                      \
    X(QUERIES, EndQuery)                                                                           \
    X(QUERIES, GenQueries)                                                                         \
    X(QUERIES, GetQueryObjectuiv)                                                                  \
    X(QUERIES, GetQueryiv)                                                                         \
    X(TIMESTAMPS, GetQueryObjectui64v)                                                             \
    X(TIMESTAMPS, QueryCounter)                                                                    \
    X(CLOCK, GetInteger64v)

struct gg_gl {
    bool has[GG_GL_CAPABILITY_COUNT];
    unsigned version;                                                 /* 33 for 3.3 */
#define GG_DECLARE_CALL(capability, name) __typeof__(gl##name) *name; /* NOLINT */
    GG_GL_CALLS(GG_DECLARE_CALL)
};

typedef gg_function *gg_gl_lookup(const char *name);

/* Reads the current context's capabilities and loads its functions. False if it is unusable. */
bool gg_gl_load(struct gg_gl *gl, gg_gl_lookup *look_up);
GLint gg_gl_integer(const struct gg_gl *gl, GLenum name);
/* True if the space-separated `list`, which may be NULL, contains `extension`. */
bool gg_gl_has_extension(const char *list, const char *extension);
/* Generates object names above 1024 if the API lets a game choose names without glGen*(). Old games
 * do that, counting from 1, and would collide with ours. */
void gg_gl_generate_names(const struct gg_gl *gl, void (*generate)(GLsizei, GLuint *),
                          void (*delete)(GLsizei, const GLuint *), GLsizei count, GLuint *names);
/* With a query buffer bound, a result's pointer would be taken for an offset into that buffer. */
GLuint gg_gl_unbind_query_buffer(const struct gg_gl *gl);
void gg_gl_rebind_query_buffer(const struct gg_gl *gl, GLuint buffer);
/* True while the game compiles a display list or is in selection or feedback mode. Our commands
 * would then be recorded, or would not draw. */
bool gg_gl_is_listing_or_selecting(const struct gg_gl *gl);
