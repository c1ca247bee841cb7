// Is read before each embedded source. It names the built-ins that the generated code needs, which only a library may.
#define __embedded_unknown __cl_unknown<int>
#define __embedded_test __cl_unknown<bool>
#define __embedded_assuming __cl_assuming
#define __embedded_code __cl_unsupported
typedef void *CUfunction, *hipFunction_t;
