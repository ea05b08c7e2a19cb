// An integer that the compiler keeps apart from integers of other kinds, at no cost at run time.
//
//   Offset next = 0;                 // a constant converts
//   next += batch.record_count();    // offset + count is an offset, and offset - offset is a count
//   next = Offset::of(parsed);       // any other integer has to be named as one
//   if (next < size) use(at[next]);  // it reads as its integer
//   if (next == leader_epoch) ...    // does not compile
//
// A constant that passes through a template, as into an optional or a pair, is no longer one: write Offset{0} there.
// GCC 12 wants the same in a constructor's list of initialisers.
#pragma once

#include <compare>
#include <concepts>
#include <limits>

namespace klamm::protocol {

enum class Arithmetic {
  none,      // it only compares
  steps,     // ++, and + or - an integer
  distances  // those, and one less another is an integer
};

template <class Kind, std::integral Underlying, Arithmetic allowed>
class Distinct {
 public:
  using Integer = Underlying;
  static constexpr Arithmetic arithmetic = allowed;

  [[gnu::always_inline]] constexpr Distinct() = default;
  template <std::integral Constant>
  consteval Distinct(Constant constant) : value_(static_cast<Integer>(constant)) {}
  template <class Narrow>
    requires(sizeof(Narrow) < sizeof(Integer))
  [[gnu::always_inline]] constexpr Distinct(Distinct<Kind, Narrow, allowed> same_kind) : value_(same_kind.value()) {}

  template <std::integral Number>
  [[gnu::always_inline]] static constexpr Distinct of(Number number) {
    Distinct made;
    made.value_ = static_cast<Integer>(number);
    return made;
  }

  [[gnu::always_inline]] constexpr Integer value() const { return value_; }
  [[gnu::always_inline]] constexpr operator Integer() const { return value_; }
  friend constexpr Integer format_as(Distinct number) { return number.value_; }

 private:
  Integer value_ = 0;
};

template <class T>
concept AnyDistinct = std::same_as<decltype(T::arithmetic), const Arithmetic>;
template <class T>
concept Stepping = AnyDistinct<T> && (T::arithmetic != Arithmetic::none);
template <class T>
concept Measuring = Stepping<T> && (T::arithmetic == Arithmetic::distances);

// Left alone, the built-in operators would read both sides as integers, whatever their kinds.
template <AnyDistinct A, AnyDistinct B>
  requires(!std::same_as<A, B>)
bool operator==(A, B) = delete;
template <AnyDistinct A, AnyDistinct B>
  requires(!std::same_as<A, B>)
std::strong_ordering operator<=>(A, B) = delete;
template <AnyDistinct A, AnyDistinct B>
void operator+(A, B) = delete;
template <AnyDistinct A, AnyDistinct B>
  requires(!(std::same_as<A, B> && Measuring<A>))
void operator-(A, B) = delete;
template <AnyDistinct T, std::integral Count>
void operator+(T, Count) = delete;
template <AnyDistinct T, std::integral Count>
void operator-(T, Count) = delete;

template <Stepping T, std::integral Count>
[[gnu::always_inline]] constexpr T operator+(T from, Count count) {
  return T::of(from.value() + count);
}
template <Stepping T, std::integral Count>
[[gnu::always_inline]] constexpr T operator-(T from, Count count) {
  return T::of(from.value() - count);
}
template <Stepping T, std::integral Count>
[[gnu::always_inline]] constexpr T& operator+=(T& number, Count count) {
  return number = number + count;
}
template <Stepping T>
[[gnu::always_inline]] constexpr T& operator++(T& number) {
  return number += 1;
}
template <Stepping T>
[[gnu::always_inline]] constexpr T operator++(T& number, int) {
  const T before = number;
  ++number;
  return before;
}

}  // namespace klamm::protocol

// The primary template would give 0 for every limit.
template <class Kind, class Integer, klamm::protocol::Arithmetic allowed>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): the standard allows it for a program's own type
struct std::numeric_limits<klamm::protocol::Distinct<Kind, Integer, allowed>> : std::numeric_limits<Integer> {};
