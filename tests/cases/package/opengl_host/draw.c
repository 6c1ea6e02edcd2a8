/* Draws the program `quad` into four pixels and prints them. It knows the shaders only from their header. */
#include <stdio.h>
#include <stdlib.h>

#include "gl.h"
#include "shaders.h"

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))
#define IS(text, other) (strcmp(text, other) == 0)

/* The tests' Mesa has no ES contexts, but its OpenGL compiles GLSL ES. */
static void open_context(void) {
    const int version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    void *display = eglGetDisplay(NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    void *context = eglCreateContext(display, NULL, NULL, version);
    CHECK(context && eglMakeCurrent(display, NULL, NULL, context));
}

static unsigned buffer_of(unsigned target, const void *data, size_t size) {
    unsigned buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (ptrdiff_t)size, data, GL_STATIC_DRAW);
    return buffer;
}

static unsigned texture_of(int unit, int width, const void *texels) {
    unsigned texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return texture;
}

static void attach(unsigned program, unsigned kind, shadercc_code code) {
    const char *text = (const char *)code.data;
    unsigned shader = glCreateShader(kind);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void set_attribute(unsigned program, const shadercc_attribute *attribute) {
    static const float corners[] = {-1, -1, 1, -1, -1, 7};
    static const uint32_t levels[] = {3, 3, 3};
    glBindAttribLocation(program, attribute->location, attribute->name);
    glEnableVertexAttribArray(attribute->location);
    if (attribute->type.scalar == SHADERCC_FLOAT32) {
        buffer_of(GL_ARRAY_BUFFER, corners, sizeof corners);
        glVertexAttribPointer(attribute->location, attribute->type.components, GL_FLOAT, 0, 0, NULL);
    } else {
        CHECK(attribute->type.scalar == SHADERCC_UINT32);
        buffer_of(GL_ARRAY_BUFFER, levels, sizeof levels);
        glVertexAttribIPointer(attribute->location, attribute->type.components, GL_UNSIGNED_INT, 0, NULL);
    }
}

static void set_slot(unsigned program, const shadercc_slot *slot) {
    static const unsigned char reds[] = {200, 0, 0, 0}, greens[][4] = {{0, 40, 0, 0}, {0, 80, 0, 0}};
    quad_Place place = {0};
    quad_Paint paint = {0};
    place.shift[0] = 1;
    paint.alpha = 0.2f;
    if (slot->kind == SHADERCC_TEXTURE) {
        int location = glGetUniformLocation(program, slot->name);
        CHECK(location >= 0);
        glUniform1i(location, slot->binding);
        texture_of(slot->binding, 1, IS(slot->resource, "red") ? reds : greens[slot->element]);
    } else {
        unsigned buffer = IS(slot->name, QUAD_GL_PLACE_NAME) ? buffer_of(GL_UNIFORM_BUFFER, &place, sizeof place)
                                                             : buffer_of(GL_UNIFORM_BUFFER, &paint, sizeof paint);
        glUniformBlockBinding(program, glGetUniformBlockIndex(program, slot->name), slot->binding);
        glBindBufferBase(GL_UNIFORM_BUFFER, slot->binding, buffer);
    }
}

static void set_uniform(unsigned program, const shadercc_uniform *uniform) {
#ifdef QUAD_GL_UNIFORMS_GAINS_NAME
    const quad_Uniforms values = quad_Uniforms_initial();
#elif defined QUAD_GL_DRAW_GAINS_NAME
    const quad_Draw values = {9, {0.25f, 2}};
#else
    const float values[2] = {0}; /* the HLSL source has no plain uniforms */
#endif
    float packed[2];
    CHECK(uniform->type.scalar == SHADERCC_FLOAT32 && uniform->type.count <= 2);
    for (int i = 0; i < uniform->type.count; i++) {
        memcpy(&packed[i], (const char *)&values + uniform->offset + i * uniform->array_stride, sizeof(float));
    }
    glUniform1fv(glGetUniformLocation(program, uniform->name), uniform->type.count, packed);
}

int main(void) {
    const size_t key = QUAD_KEY_GREEN_1;
    const shadercc_interface *quad = quad_gl_interface(key);
    unsigned char pixels[16] = {0};
    unsigned program, vertices, framebuffer;
    char log[1000] = "";
    int is_linked = 0;

    open_context();
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_of(15, 4, pixels), 0);
    glViewport(0, 0, 4, 1);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);

    program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, quad_gl_vertex[key]);
    attach(program, GL_FRAGMENT_SHADER, quad_gl_fragment[key]);
    for (size_t i = 0; i < quad->attribute_count; i++) set_attribute(program, &quad->attributes[i]);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    fputs(log, stderr);
    CHECK(is_linked);
    glUseProgram(program);
    for (size_t i = 0; i < quad->slot_count; i++) set_slot(program, &quad->slots[i]);
    for (size_t i = 0; i < quad->uniform_count; i++) set_uniform(program, &quad->uniforms[i]);
    for (size_t i = 0; i < quad->host_value_count; i++) {
        CHECK(IS(quad->host_values[i].supplies, "base_instance"));
        glUniform1i(glGetUniformLocation(program, quad->host_values[i].name), 2);
    }
    CHECK(glGetUniformLocation(program, QUAD_GL_UNUSED_NAME) == -1);

    glDrawArrays(GL_TRIANGLES, 0, 3);
    glReadPixels(0, 0, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    CHECK(glGetError() == 0);
    return fwrite(pixels, sizeof pixels, 1, stdout) != 1;
}
