"""Words with a fixed part in the syntax."""

BUILTIN_TYPES = frozenset(
    {"void", "bool", "_Bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "auto"}
    | {"wchar_t", "char16_t", "char32_t", "__int64", "__int128", "__signed__"}
)
CV = frozenset({"const", "volatile"})
CLASS_KEYS = frozenset({"struct", "class", "union"})
TYPE_PREFIXES = CLASS_KEYS | {"enum", "typename"}
SPECIFIERS = CV | frozenset(
    {"static", "extern", "typedef", "constexpr", "consteval", "constinit", "inline", "register", "mutable", "friend"}
    | {"thread_local", "virtual", "explicit", "__global__", "__device__", "__host__", "__shared__", "__constant__"}
    | {"__managed__"}
)
IGNORED = frozenset(
    {"__restrict__", "__restrict", "__forceinline__", "__forceinline", "__noinline__", "__inline__", "__inline"}
    | {"__grid_constant__", "__extension__", "__cdecl", "__stdcall", "CUDART_CB", "__device_builtin__"}
)
ALIGNMENTS = frozenset({"alignas", "__align__", "_Alignas", "__builtin_align__", "__CUDA_ALIGN__"})
ALIGNED, PACKED = frozenset({"aligned", "__aligned__"}), frozenset({"packed", "__packed__"})  # inside `__attribute__`
LAUNCH_ATTRIBUTES = frozenset({"__launch_bounds__", "__cluster_dims__", "__block_size__"})
ATTRIBUTES = ALIGNMENTS | LAUNCH_ATTRIBUTES | {"__attribute__", "__declspec", "__maxnreg__", "_Pragma", "__pragma"}
"""Each is followed by a list in parentheses."""
CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"})
DECLTYPES = frozenset({"decltype", "typeof", "__typeof__", "__typeof"})
MEASURES = {"sizeof": "sizeof", "alignof": "alignof", "__alignof__": "alignof", "__alignof": "alignof"}
ASM = frozenset({"asm", "__asm__", "__asm"})
STATEMENTS = frozenset(
    {"if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return", "goto"}
    | {"try", "catch", "using", "namespace", "static_assert"}
)
RESERVED = (
    (BUILTIN_TYPES | TYPE_PREFIXES | SPECIFIERS | IGNORED | ATTRIBUTES | CASTS | DECLTYPES | ASM | STATEMENTS)
    | frozenset(MEASURES)
    | {"template", "operator", "new", "delete", "throw", "noexcept", "true", "false", "nullptr", "this"}
    | {"and", "or", "not", "xor", "bitand", "bitor", "not_eq"}
)
