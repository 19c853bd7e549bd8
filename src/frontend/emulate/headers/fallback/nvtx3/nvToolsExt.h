// NVTX marks stretches of time for a profiler. With none attached, it does nothing.
#pragma once

#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE sizeof(nvtxEventAttributes_t)

enum { NVTX_COLOR_ARGB = 1, NVTX_MESSAGE_TYPE_ASCII = 1 };
typedef uint64_t nvtxRangeId_t;
typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t messageType;
  struct {
    const char* ascii;
  } message;
} nvtxEventAttributes_t;

static inline void nvtxMarkA(const char* text) {}
static inline void nvtxMarkEx(const nvtxEventAttributes_t* event) {}
static inline int nvtxRangePushA(const char* text) {
  return 0;
}
static inline int nvtxRangePushEx(const nvtxEventAttributes_t* event) {
  return 0;
}
static inline int nvtxRangePop(void) {
  return 0;
}
static inline nvtxRangeId_t nvtxRangeStartA(const char* text) {
  return 0;
}
static inline nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* event) {
  return 0;
}
static inline void nvtxRangeEnd(nvtxRangeId_t range) {}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
