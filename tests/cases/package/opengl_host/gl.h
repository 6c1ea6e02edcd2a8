/* The few parts of EGL and OpenGL that draw.c uses, since the tests' drivers come without headers. */
#include <stddef.h>

enum {
    EGL_NONE = 0x3038,
    EGL_OPENGL_API = 0x30A2, EGL_CONTEXT_MAJOR_VERSION = 0x3098, EGL_CONTEXT_MINOR_VERSION = 0x30FB,
    GL_TRIANGLES = 4, GL_TEXTURE_2D = 0xDE1, GL_UNSIGNED_BYTE = 0x1401, GL_UNSIGNED_INT = 0x1405, GL_FLOAT = 0x1406,
    GL_RGBA = 0x1908, GL_NEAREST = 0x2600, GL_TEXTURE_MIN_FILTER = 0x2801, GL_TEXTURE0 = 0x84C0,
    GL_ARRAY_BUFFER = 0x8892, GL_STATIC_DRAW = 0x88E4, GL_UNIFORM_BUFFER = 0x8A11, GL_FRAGMENT_SHADER = 0x8B30,
    GL_VERTEX_SHADER = 0x8B31, GL_LINK_STATUS = 0x8B82, GL_COLOR_ATTACHMENT0 = 0x8CE0, GL_FRAMEBUFFER = 0x8D40
};

void *eglGetDisplay(void *native);
unsigned eglInitialize(void *display, int *major, int *minor);
unsigned eglBindAPI(unsigned api);
void *eglCreateContext(void *display, void *config, void *shared, const int *attributes);
unsigned eglMakeCurrent(void *display, void *draw, void *read, void *context);

unsigned glCreateProgram(void), glCreateShader(unsigned kind), glGetError(void);
void glShaderSource(unsigned shader, int count, const char *const *texts, const int *lengths);
void glCompileShader(unsigned shader), glAttachShader(unsigned program, unsigned shader);
void glBindAttribLocation(unsigned program, unsigned location, const char *name);
void glLinkProgram(unsigned program), glUseProgram(unsigned program);
void glGetProgramiv(unsigned program, unsigned what, int *value);
void glGetProgramInfoLog(unsigned program, int size, int *length, char *log);
int glGetUniformLocation(unsigned program, const char *name);
unsigned glGetUniformBlockIndex(unsigned program, const char *name);
void glUniformBlockBinding(unsigned program, unsigned index, unsigned binding);
void glUniform1i(int location, int value), glUniform1fv(int location, int count, const float *values);
void glGenBuffers(int count, unsigned *names), glBindBuffer(unsigned target, unsigned buffer);
void glBufferData(unsigned target, ptrdiff_t size, const void *data, unsigned usage);
void glBindBufferBase(unsigned target, unsigned binding, unsigned buffer);
void glGenVertexArrays(int count, unsigned *names), glBindVertexArray(unsigned array);
void glEnableVertexAttribArray(unsigned location);
void glVertexAttribPointer(unsigned location, int size, unsigned type, unsigned char scaled, int stride, const void *at);
void glVertexAttribIPointer(unsigned location, int size, unsigned type, int stride, const void *at);
void glGenTextures(int count, unsigned *names), glActiveTexture(unsigned unit);
void glBindTexture(unsigned target, unsigned texture), glTexParameteri(unsigned target, unsigned what, int value);
void glTexImage2D(unsigned target, int level, int kept_as, int width, int height, int border, unsigned format,
                  unsigned type, const void *data);
void glGenFramebuffers(int count, unsigned *names), glBindFramebuffer(unsigned target, unsigned framebuffer);
void glFramebufferTexture2D(unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level);
void glViewport(int x, int y, int width, int height), glDrawArrays(unsigned mode, int first, int count);
void glReadPixels(int x, int y, int width, int height, unsigned format, unsigned type, void *pixels);
