// What the host's half of a .cu file is rewritten to call: the stand-ins for kernels, launches, variables and lambdas.
#pragma once
#include <string.h>

#include "../driver_types.h"

namespace __cl {

// Tells the simulator which kernel a stub stands for.
struct Kernel {
  const char* unit;       // the description of its translation unit
  const char* name;       // with its namespaces, and its number among the definitions of that name
  const char* signature;  // as the compiler prints it, which shows the template arguments
};

// The sizes in `<<<...>>>`. The stub takes the innermost one that is alive on its thread.
struct Configuration {
  Configuration(dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t stream = 0);
  Configuration(const Configuration&) = delete;
  ~Configuration();
  cudaLaunchConfig_t sizes;
  const Configuration* outer;
};

void enter(const Kernel& kernel, const void* const* arguments, const size_t* sizes);

// Stands for a parameter with no name, which the kernel cannot read.
struct Unnamed {};
template <class T> constexpr size_t size_of(const volatile T*) { return sizeof(T); }
constexpr size_t size_of(const Unnamed*) { return 0; }

// Gives a pointer a place for the rest of the statement.
template <class T> T* const* held(T* const& pointer) { return &pointer; }

// The whole body of a kernel's stub. The list of sizes ends with ~0.
template <class... Ts> void stub(const Kernel& kernel, const Ts*... arguments) {
  const void* const addresses[] = {(const void*)arguments..., nullptr};
  const size_t sizes[] = {size_of(arguments)..., ~size_t(0)};
  enter(kernel, addresses, sizes);
}

// Ties the host's copy of a __device__, __constant__ or __managed__ variable to the device's.
struct Variable {
  Variable(const char* unit, const char* name, const volatile void* address, size_t size, bool isManaged);
  const char *unit, *name;
  const void* address;
  size_t size;
  const Variable* next;
};

// A __device__ lambda crosses as a `Closure`. Its captures are laid out as a struct's fields are, and its template
// arguments tell the simulator their types, so the two sides need not agree on how a lambda is laid out.

template <class T, T Known> struct Constant {};
struct EndOfHost {};  // marks where the name of the host's lambda ends, which compilers print in their own ways
template <class Lambda, class End> struct Host { Lambda lambda; };
struct DeviceOnly {};

constexpr size_t rounded(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

template <size_t Start, class... Ts> struct Fields {
  static constexpr size_t end = Start, alignment = 1;
  static void store(unsigned char*) {}
};
template <size_t Start, class T, class... Rest> struct Fields<Start, T, Rest...> {
  static constexpr size_t offset = rounded(Start, alignof(T));
  typedef Fields<offset + sizeof(T), Rest...> Later;
  static constexpr size_t end = Later::end, alignment = alignof(T) > Later::alignment ? alignof(T) : Later::alignment;
  static void store(unsigned char* bytes, const T& first, const Rest&... rest) {
    memcpy(bytes + offset, (const void*)&first, sizeof(T));
    Later::store(bytes, rest...);
  }
};

template <class OnHost, size_t Bytes, size_t Alignment> struct Storage {
  alignas(Alignment) unsigned char captures[Bytes + 1];
  OnHost host;
};

template <unsigned long Number, class OnHost, size_t Bytes, size_t Size, size_t Alignment, class... Ts> struct Closure {
  Storage<OnHost, Bytes, Alignment> storage;
  template <class... Arguments, class Same = OnHost>
  auto operator()(Arguments&&... arguments) const
      -> decltype(((Same*)0)->lambda(static_cast<Arguments&&>(arguments)...)) {
    return const_cast<OnHost&>(storage.host).lambda(static_cast<Arguments&&>(arguments)...);
  }
};

// `Known` are the local types and constants that the lambda's body names.
template <unsigned long Number, class... Known> struct Capture {
  template <class Lambda, class... Ts, class Layout = Fields<0, Ts...>,
            class Whole = Storage<Host<Lambda, EndOfHost>, Layout::end, Layout::alignment>>
  static Closure<Number, Host<Lambda, EndOfHost>, Layout::end, sizeof(Whole), alignof(Whole), Known..., Ts...> of(
      const Lambda& lambda, const Ts&... captures) {
    Closure<Number, Host<Lambda, EndOfHost>, Layout::end, sizeof(Whole), alignof(Whole), Known..., Ts...> made = {
        {{}, {lambda}}};
    Layout::store(made.storage.captures, captures...);
    return made;
  }
};

template <class T> T decayed(T value) { return value; }

}  // namespace __cl
