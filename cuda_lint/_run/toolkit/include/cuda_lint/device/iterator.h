#pragma once

#define __CL_BOTH __host__ __device__

// The rest of an iterator's interface, from its `operator[]`, how it moves by `step`, and how far it is from `other`.
#define __CL_ITERATOR(Self, move, difference) \
  typedef long difference_type; \
  __CL_BOTH decltype(auto) operator*() const { return (*this)[0]; } \
  __CL_BOTH Self& operator+=(long step) { move; return *this; } \
  __CL_BOTH Self& operator-=(long distance) { return *this += -distance; } \
  __CL_BOTH Self& operator++() { return *this += 1; } \
  __CL_BOTH Self& operator--() { return *this += -1; } \
  __CL_BOTH Self operator++(int) { Self old = *this; ++*this; return old; } \
  __CL_BOTH Self operator--(int) { Self old = *this; --*this; return old; } \
  __CL_BOTH Self operator+(long distance) const { Self moved = *this; return moved += distance; } \
  __CL_BOTH Self operator-(long distance) const { return *this + -distance; } \
  __CL_BOTH long operator-(const Self& other) const { return difference; } \
  __CL_BOTH bool operator==(const Self& other) const { return *this - other == 0; } \
  __CL_BOTH bool operator!=(const Self& other) const { return *this - other != 0; } \
  __CL_BOTH bool operator<(const Self& other) const { return *this - other < 0; }
