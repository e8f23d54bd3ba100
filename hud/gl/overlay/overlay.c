#include "hud/gl/overlay/overlay.h"

#include "common/base/macros.h"
#include "hud/gl/overlay/state.h"

#include <stdlib.h>

#define WARM_UP_SIZE 3u

/* The texture is addressed by gl_FragCoord, which glClipControl does not flip. */
static const char vertex_source[] = "IN vec2 corner;\n"
                                    "void main() { gl_Position = vec4(corner, 0.0, 1.0); }\n";
static const char fragment_source[] =
    "#if defined GL_ES && defined GL_FRAGMENT_PRECISION_HIGH\n"
    "precision highp float;\n"
    "#elif defined GL_ES\n"
    "precision mediump float;\n"
    "#endif\n"
    "OUTPUT\n"
    "uniform sampler2D panel;\n"
    "uniform vec4 mapping;\n"
    "void main() { colour = TEXTURE(panel, (gl_FragCoord.xy - mapping.xy) * mapping.zw); }\n";

static const char legacy_glsl_macros[] = "#define IN attribute\n#define OUTPUT\n"
                                         "#define colour gl_FragColor\n#define TEXTURE texture2D\n";
static const char modern_glsl_macros[] = "#define IN in\n#define OUTPUT out vec4 colour;\n"
                                         "#define TEXTURE texture\n";

static const char *version_directive(const struct gg_gl *gl)
{
    if (!gl->has[GG_GL_DESKTOP])
        return "#version 100\n";
    if (gl->version < 31)
        return gl->version < 30 ? "#version 110\n" : "#version 130\n";
    return gl->version < 32 ? "#version 140\n" : "#version 150\n";
}

static void attach_shader(const struct gg_gl *gl, GLuint program, GLenum stage, const char *source)
{
    const char *parts[] = {version_directive(gl),
                           gl->has[GG_GL_DESKTOP_3] ? modern_glsl_macros : legacy_glsl_macros,
                           source};
    const GLuint shader = gl->CreateShader(stage);
    if (!shader)
        return;
    gl->ShaderSource(shader, GG_COUNT(parts), parts, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

static bool create_program(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    overlay->program = gl->CreateProgram();
    if (!overlay->program)
        return false;
    attach_shader(gl, overlay->program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(gl, overlay->program, GL_FRAGMENT_SHADER, fragment_source);
    gl->BindAttribLocation(overlay->program, 0, "corner");
    gl->LinkProgram(overlay->program);
    GLint linked = GL_FALSE;
    gl->GetProgramiv(overlay->program, GL_LINK_STATUS, &linked);
    if (!linked)
        return false;
    gl->UseProgram(overlay->program);
    gl->Uniform1i(gl->GetUniformLocation(overlay->program, "panel"), (GLint)overlay->unit);
    overlay->mapping_location = gl->GetUniformLocation(overlay->program, "mapping");
    return true;
}

/* Points attribute 0 at the quad's vertices, and leaves their buffer bound. */
static void set_vertex_attribute(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    static const GLfloat vertices[] = {-1, -1, 1, -1, -1, 1, 1, 1};
    const bool first = !overlay->vertices;
    if (first)
        gg_gl_generate_names(gl, gl->GenBuffers, gl->DeleteBuffers, 1, &overlay->vertices);
    gl->BindBuffer(GL_ARRAY_BUFFER, overlay->vertices);
    if (first)
        gl->BufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    gl->VertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    gl->EnableVertexAttribArray(0);
}

static void draw_with_own_array(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    const GLint saved_array = gg_gl_integer(gl, GL_VERTEX_ARRAY_BINDING);
    const bool first = !overlay->vertex_array;
    if (first)
        gl->GenVertexArrays(1, &overlay->vertex_array);
    gl->BindVertexArray(overlay->vertex_array);
    if (first) {
        const GLint saved_buffer = gg_gl_integer(gl, GL_ARRAY_BUFFER_BINDING);
        set_vertex_attribute(overlay, gl);
        gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)saved_buffer);
    }
    gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    gl->BindVertexArray((GLuint)saved_array);
}

static GLint first_attribute(const struct gg_gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetVertexAttribiv(0, name, &value);
    return value;
}

static void draw_with_borrowed_attribute(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    const GLint saved_buffer = gg_gl_integer(gl, GL_ARRAY_BUFFER_BINDING);
    const GLint enabled = first_attribute(gl, GL_VERTEX_ATTRIB_ARRAY_ENABLED);
    const GLint source = first_attribute(gl, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING);
    const GLint size = first_attribute(gl, GL_VERTEX_ATTRIB_ARRAY_SIZE);
    const GLint type = first_attribute(gl, GL_VERTEX_ATTRIB_ARRAY_TYPE);
    const GLint normalized = first_attribute(gl, GL_VERTEX_ATTRIB_ARRAY_NORMALIZED);
    const GLint stride = first_attribute(gl, GL_VERTEX_ATTRIB_ARRAY_STRIDE);
    void *pointer = NULL;
    gl->GetVertexAttribPointerv(0, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);

    set_vertex_attribute(overlay, gl);
    gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);

    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)source);
    gl->VertexAttribPointer(0, size, (GLenum)type, (GLboolean)normalized, stride, pointer);
    if (!enabled)
        gl->DisableVertexAttribArray(0);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)saved_buffer);
}

static bool resize(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    const uint32_t width = overlay->layout.width, height = overlay->layout.height;
    free(overlay->pixels);
    const bool fits =
        width && height &&
        gg_gl_texture_storage_size(GG_MAX(width, height)) <= overlay->max_texture_size;
    overlay->pixels = fits ? malloc((size_t)width * height * 4) : NULL;
    if (!overlay->pixels)
        return false;
    overlay->filled = false;
    overlay->copy.version = 0;
    gg_gl_texture_allocate(&overlay->picture, gl, width, height);
    return true;
}

static bool update_picture(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                           const struct gg_panel *panel)
{
    gg_gl_texture_bind(&overlay->picture, gl);
    const uint32_t width = overlay->layout.width;
    const bool same_size = overlay->pixels && overlay->picture.width == width &&
                           overlay->picture.height == overlay->layout.height;
    if (same_size && !gg_panel_is_newer(panel, &overlay->copy))
        return true;
    struct gg_gl_unpack_state unpacking;
    gg_gl_unpack_set_up(gl, &unpacking);
    const bool sized = same_size || resize(overlay, gl);
    if (sized && gg_panel_read(panel, &overlay->layout, &overlay->copy, overlay->pixels)) {
        const uint32_t top = overlay->copy.changed_top, bottom = overlay->copy.changed_bottom;
        gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)top, (GLsizei)width, (GLsizei)(bottom - top),
                          GL_RGBA, GL_UNSIGNED_BYTE, overlay->pixels + (size_t)top * width * 4);
        overlay->filled = true;
    }
    gg_gl_unpack_restore(gl, &unpacking);
    return sized;
}

/* `texture` must be bound. `area` is measured from the window's bottom left. The picture is stored
 * top row first, and the backdrop bottom row first. */
static void draw(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                 const struct gg_gl_texture *texture, struct gg_rectangle area)
{
    const GLfloat left = (GLfloat)area.x, bottom = (GLfloat)area.y, height = (GLfloat)area.height;
    const bool top_first = texture == &overlay->picture;
    gg_gl_set_viewport(gl, (GLfloat[]){left, bottom, (GLfloat)area.width, height});
    gl->UseProgram(overlay->program);
    gl->Uniform4f(overlay->mapping_location, left, top_first ? bottom + height : bottom,
                  1 / (GLfloat)gg_gl_texture_storage_size(texture->width),
                  (top_first ? -1.0f : 1.0f) /
                      (GLfloat)gg_gl_texture_storage_size(texture->height));
    if (gl->has[GG_GL_VERTEX_ARRAYS])
        draw_with_own_array(overlay, gl);
    else
        draw_with_borrowed_attribute(overlay, gl);
}

static bool save_backdrop(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                          const struct gg_gl_target *target, struct gg_rectangle area)
{
    overlay->backdrop_area = area;
    gg_gl_texture_bind(&overlay->backdrop, gl);
    return gg_gl_texture_copy_window(&overlay->backdrop, gl, area, target->encodes_srgb);
}

static void draw_backdrop(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    gl->BindTexture(GL_TEXTURE_2D, overlay->backdrop.name);
    gg_gl_set_blending(gl, false);
    draw(overlay, gl, &overlay->backdrop, overlay->backdrop_area);
    gg_gl_set_blending(gl, true);
}

/* Drivers compile shaders at the first draw, so do invisible draws now. */
static void warm_up(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                    const struct gg_gl_target *target)
{
    static const uint32_t transparent[WARM_UP_SIZE * WARM_UP_SIZE];
    const struct gg_rectangle area = {0, 0, WARM_UP_SIZE, WARM_UP_SIZE};
    free(overlay->pixels);
    overlay->pixels = NULL;
    gg_gl_texture_bind(&overlay->picture, gl);
    struct gg_gl_unpack_state unpacking;
    gg_gl_unpack_set_up(gl, &unpacking);
    gg_gl_texture_allocate(&overlay->picture, gl, WARM_UP_SIZE, WARM_UP_SIZE);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WARM_UP_SIZE, WARM_UP_SIZE, GL_RGBA, GL_UNSIGNED_BYTE,
                      transparent);
    gg_gl_unpack_restore(gl, &unpacking);
    draw(overlay, gl, &overlay->picture, area);
    if (target->preserved && save_backdrop(overlay, gl, target, area))
        draw_backdrop(overlay, gl);
}

/* The game may have deleted our program. */
bool gg_gl_overlay_needs_preparing(const struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    return gl->has[GG_GL_SHADERS] && !overlay->failed &&
           !(overlay->program && gl->IsProgram(overlay->program));
}

bool gg_gl_overlay_prepare(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                           const struct gg_gl_target *target)
{
    /* The game is least likely to use the last texture unit. */
    overlay->unit = (GLuint)GG_MAX(gg_gl_integer(gl, GL_MAX_TEXTURE_IMAGE_UNITS), 1) - 1;
    overlay->max_texture_size = gg_gl_integer(gl, GL_MAX_TEXTURE_SIZE);
    overlay->program = 0;
    struct gg_gl_state state;
    if (!gg_gl_state_set_up(gl, overlay->unit, &state))
        return false;
    overlay->failed = !create_program(overlay, gl);
    if (!overlay->failed)
        warm_up(overlay, gl, target);
    gg_gl_state_restore(gl, overlay->unit, &state);
    /* Wait now, since a driver may compile on its own thread and so slow a later frame. */
    gl->Finish();
    return true;
}

bool gg_gl_overlay_is_shown(struct gg_gl_overlay *overlay, const struct gg_panel *panel)
{
    gg_panel_read_layout(panel, &overlay->layout);
    return overlay->layout.width;
}

static enum gg_hud_problem draw_panel(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                                      const struct gg_panel *panel,
                                      const struct gg_gl_target *target)
{
    struct gg_rectangle area = gg_panel_place(&overlay->layout, target->width, target->height);
    area.y = (int32_t)(target->height - area.height) - area.y;
    if (target->preserved && !save_backdrop(overlay, gl, target, area))
        return GG_HUD_FORMAT;
    overlay->failed = !update_picture(overlay, gl, panel);
    if (overlay->failed)
        return GG_HUD_RESOURCES;
    if (overlay->filled)
        draw(overlay, gl, &overlay->picture, area);
    return GG_HUD_FINE;
}

enum gg_hud_problem gg_gl_overlay_draw(struct gg_gl_overlay *overlay, const struct gg_gl *gl,
                                       const struct gg_panel *panel,
                                       const struct gg_gl_target *target)
{
    if (!gl->has[GG_GL_SHADERS])
        return GG_HUD_OLD_API;
    if (overlay->failed)
        return GG_HUD_RESOURCES;
    struct gg_gl_state state;
    if (!overlay->program || !gg_gl_state_set_up(gl, overlay->unit, &state))
        return GG_HUD_GAME_STATE;
    const enum gg_hud_problem problem = draw_panel(overlay, gl, panel, target);
    gg_gl_state_restore(gl, overlay->unit, &state);
    return problem;
}

void gg_gl_overlay_erase(struct gg_gl_overlay *overlay, const struct gg_gl *gl)
{
    struct gg_gl_state state;
    if (!gg_gl_state_set_up(gl, overlay->unit, &state))
        return;
    draw_backdrop(overlay, gl);
    gg_gl_state_restore(gl, overlay->unit, &state);
}

void gg_gl_overlay_finish(struct gg_gl_overlay *overlay)
{
    free(overlay->pixels);
}
