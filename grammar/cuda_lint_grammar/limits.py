"""Bounds on the front end's work. Each is far above what real code needs, and is named when it is reached."""

FILE_CHARACTERS = 16 << 20  # the command line refuses a file of more bytes, and says so
TOKENS = 2_000_000  # in one translation unit
INCLUDE_DEPTH = 64
INCLUDES = 20_000  # in one translation unit
EXPANSION_TOKENS = 500_000  # from one use of a macro
UNIT_EXPANSION_TOKENS = 4_000_000
MACRO_NESTING = 200  # uses of macros inside the arguments of others
NESTING = 256  # brackets and statements inside each other
EXPRESSION_DEPTH = 1000  # operators applied to the results of others
INSTANTIATION_DEPTH = 256  # templates and constants that each need another
INSTANTIATIONS = 500_000  # of templates, in one translation unit
CONSTANT_STEPS = 100_000  # statements run for one constant expression
