"""The limits on a source and its includes. Each is far above what real shaders need."""

MIB = 1 << 20

MAX_FILE_SIZE = 16 * MIB  # of any one file, and of assembly with all that it includes
MAX_INCLUDE_DEPTH = 64
MAX_INCLUDE_NAME = 1024  # characters, which is also glslang's limit
# These two count a file each time that it is included, even if a guard then hides it.
MAX_INCLUDES = 10_000
MAX_INCLUDED_SIZE = 32 * MIB
MAX_MACRO_INCLUDES = 100  # with libshaderc, where each `#include MACRO` costs another run
# GLSL or HLSL once preprocessed, without white space. glslang may need 600 bytes for each of these.
MAX_CODE_SIZE = 2 * MIB
MAX_SCANNED_PATHS = 50_000  # paths that the scanner tries for one source's includes, under all defines
