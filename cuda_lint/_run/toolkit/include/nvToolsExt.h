// The marks for a profiler. They do nothing, as they do when no profiler is attached.
#pragma once
#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING (-2)
typedef uint64_t nvtxRangeId_t;

#define nvtxMarkA nvtxMark
#define nvtxRangePushA nvtxRangePush
#define nvtxRangeStartA nvtxRangeStart
static inline void nvtxMark(const char* text) { (void)text; }
static inline int nvtxRangePush(const char* text) { return (void)text, NVTX_NO_PUSH_POP_TRACKING; }
static inline int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline nvtxRangeId_t nvtxRangeStart(const char* text) { return (void)text, 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t range) { (void)range; }
