// Bit fields, and what a class does for its members without being asked.

enum Corner { North, East, South };
struct Flags { unsigned level : 5; Corner corner : 2; bool first : 1, second : 1; };

__global__ void bit_fields_are_read_by_their_own_bits() {
  Flags flags{3, South, false, true};
  assert(flags.corner == South && !flags.first && flags.second);
  flags.first = !flags.first;
  flags.second = false;
  assert(flags.first && !flags.second && flags.level == 3);
}

__global__ void a_narrow_unsigned_bit_field_counts_as_an_int() {
  Flags flags{3};
  assert((flags.level - 8) * 0.5f == -2.5f && -flags.level < 0);
}

struct Apart { unsigned low : 4; unsigned : 0; unsigned high : 4; };
typedef unsigned Word;
struct Reserved { Word low : 4; Word : 24, high : 4; };
struct Gap { char first; int : 3; char second; };

__global__ void a_bit_field_with_no_name_takes_room_but_adds_no_alignment() {
  assert(sizeof(Apart) == 8 && sizeof(Gap) == 3);
  Reserved word{1, 2};
  assert(word.high == 2 && (*(Word*)&word & 0xF000000F) == 0x20000001);
}

struct Counted {
  int copies = 0;
  __device__ Counted() {}
  __device__ Counted(Counted const& other) : copies(other.copies + 1) {}
  __device__ Counted& operator=(const Counted& other) { copies = other.copies + 10; return *this; }
};
struct Holder { Counted one, many[2]; int plain[2] = {4, 5}; };

__global__ void members_are_copied_and_assigned_by_their_own_code() {
  Holder first, second = first;
  assert(second.one.copies == 1 && second.many[1].copies == 1);
  second.plain[1] = 6;
  first = second;
  assert(first.one.copies == 11 && first.many[1].copies == 11 && first.plain[1] == 6);
}

struct Owner {
  int held = 1;
  __device__ Owner() {}
  __device__ Owner(Owner&& other) : held(other.held) { other.held = 0; }
};
struct Box { Owner owner; };

__global__ void members_are_moved_by_their_own_code() {
  Box from;
  Box to = static_cast<Box&&>(from);
  assert(from.owner.held == 0 && to.owner.held == 1);
}

struct Sized { int size; __device__ Sized(int size) : size(size) {} __device__ explicit Sized(float) : size(-1) {} };
struct Doubled : Sized { using Sized::Sized; int twice = 2 * size; };

__global__ void an_inherited_constructor_runs_before_the_default_initialisers() {
  Doubled value(7);
  assert(value.twice == 14);
}

__global__ void an_explicit_constructor_does_not_convert() {
  Sized converted = 2.5f, constructed(2.5f);
  assert(converted.size == 2 && constructed.size == -1);
}

struct Squares { int of[4]; constexpr Squares() : of{} { for (int n = 0; n < 4; ++n) of[n] = n * n; } };

__global__ void a_constexpr_object_with_no_arguments_is_constructed() {
  constexpr Squares squares;
  volatile int at = 3;
  assert(squares.of[at] == 9);
}

struct Built { int number; char letter; __device__ Built() {} };
struct Plain { int number; char letter; };
struct OnBuilt : Built { char more; };
struct OnPlain : Plain { char more; };

__global__ void only_a_base_that_is_not_plain_data_lends_its_padding() {
  assert(sizeof(OnBuilt) == 8 && sizeof(OnPlain) == 12);
}

struct Captured { int n; __device__ auto getter() { return [*this] { return n; }; } };

__global__ void a_lambda_can_keep_a_copy_of_its_object() {
  Captured value{1};
  auto get = value.getter();
  value.n = 2;
  assert(get() == 1);
}

__device__ int which(int) { return 1; }
template <class T> __device__ int which(T) { return 2; }

__global__ void empty_angles_pick_the_template() { assert(which(0) == 1 && which<>(0) == 2); }

__global__ void a_character_may_be_given_by_its_code_point() { assert(u'\u00e9' == 0xe9); }

enum Mask { Low = 1, Both = Low | 2u, Top = 0x80000000 };
enum Huge { Large = 1ll << 40 };

__global__ void an_enumeration_is_wide_enough_for_its_values() {
  Mask mask = Top;
  Huge huge = Large;
  assert(mask > Both && Both == 3 && sizeof(Mask) == 4 && huge >> 40 == 1);
}

struct OnInt { __device__ int operator()(int) { return 1; } };
struct OnFloat { __device__ int operator()(float) { return 2; } };
template <class... Bases> struct Either : Bases... { using Bases::operator()...; };

__global__ void the_overloads_of_several_bases_compete() {
  Either<OnInt, OnFloat> either;
  assert(either(1) == 1 && either(1.f) == 2);
}
