"""Limits on the size of a module's parts. Without them, a few bytes could cost hours or gigabytes."""

MAX_ID_BOUND = 4_194_303  # SPIR-V's own limit, as are the next two
MAX_NESTING = 1023  # of control flow, counted through calls
MAX_TYPE_DEPTH = 255
MAX_CONSTANT_DEPTH = 1023  # of constants that are computed from others
MAX_MEMBERS = 1 << 16  # of a struct, with those of every struct in it
MAX_SCALARS = 1 << 30  # of a type
MAX_LISTED = 1 << 20  # parts of all constant arrays and structs; a null constant has none
MAX_DESCRIPTORS = 1 << 20  # in one array
MAX_INTERFACE_SCALARS = 1 << 16  # of one input, output or block of push constants
MAX_LOCATIONS = 4096
MAX_COPIED = 1 << 18  # instructions, in further copies of functions
