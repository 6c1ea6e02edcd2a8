#if defined(VULKAN) || defined(GL_SPIRV) || defined(GL_FRAGMENT_SHADER)
#error a driver defines none of these
#endif
#if __VERSION__ != EXPECTED || defined(GL_ES) != ES
#error the version is not the source's
#endif
void main() {}
