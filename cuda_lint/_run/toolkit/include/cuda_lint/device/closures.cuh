// The device's side of what `../stubs.h` puts among the template arguments of a closure.

namespace __cl {
template <class T, T Known> struct Constant { static constexpr T value = Known; };
}
