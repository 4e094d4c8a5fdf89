// How a call chooses among the instances of a kernel template, or among overloaded kernels. A
// stream knows its type only at run time, so that is when. Programs do not use this header.
#ifndef BROOK_INSTANCES_H
#define BROOK_INSTANCES_H

#include "KernelInterface.h"

#include <initializer_list>

namespace brook::detail::instances {

/// A template argument that the call leaves out.
struct Any {};
enum class AnyValue {};
template <auto value> struct Value {};

template <class T>
constexpr bool isAny = std::is_same_v<T, Any> || std::is_same_v<T, Value<AnyValue{}>>;

/// Kernels do not tell `long` from `long long`, or `char` from `signed char`.
template <class A, class B> constexpr bool isAlike() {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<B>)
    return ElementOf<A>::type.scalar == ElementOf<B>::type.scalar &&
           std::is_same_v<A, bool> == std::is_same_v<B, bool>;
  else
    return std::is_same_v<A, B>;
}

template <class Given, class Made> inline constexpr bool isSame = isAlike<Given, Made>();
template <auto given, auto made>
inline constexpr bool isSame<Value<given>, Value<made>> =
    static_cast<long long>(given) == static_cast<long long>(made);

template <class Given, class Made, bool isImplied>
constexpr bool selects = isAny<Given> ? isImplied : isSame<Given, Made>;

/// Two structs of one size differ too, and so do `bool` and `uchar`.
bool isExactly(const abi::ElementType &given, const abi::ElementType &wanted);

template <class T> constexpr bool isStream = std::is_base_of_v<stream, std::decay_t<T>>;

template <class T, bool mustMatch> class Constant {
public:
  template <class Given>
  static constexpr bool takes = !isStream<Given> && std::is_convertible_v<Given, T> &&
                                (!mustMatch || isSame<std::decay_t<Given>, T>);
  template <class Given> static bool fits(const Given &, bool exactly) {
    return !exactly || isSame<Given, T>;
  }

  template <class Given> explicit Constant(const Given &given) : value(given) {
    // As in a kernel, a number stands for every component.
    constexpr abi::ElementType type = ElementOf<T>::type;
    if constexpr (std::is_arithmetic_v<Given> && type.width > 1)
      for (unsigned i = 1; i < type.width; ++i)
        (&value.x)[i] = value.x;
  }
  abi::Argument argument() const { return {nullptr, &value}; }

private:
  T value;
};

/// What a parameter takes besides a stream.
enum class Or { Nothing, Variable, Array };

template <class T, Or other, bool decides> class Elements {
  template <class Given>
  using Item =
      std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<std::decay_t<Given>>>>;

public:
  template <class Given>
  static constexpr bool takes = isStream<Given> ||
                                (other == Or::Variable && std::is_lvalue_reference_v<Given> &&
                                 isSame<std::remove_reference_t<Given>, T>) ||
                                (other == Or::Array && std::is_pointer_v<std::decay_t<Given>> &&
                                 (!decides || isSame<Item<Given>, T>));
  template <class Given> static bool fits(const Given &given, bool) {
    if constexpr (isStream<Given> && decides)
      return !static_cast<StreamInterface *>(given) ||
             isExactly(given.elementType(), ElementOf<T>::type);
    else
      return true;
  }

  template <class Given> explicit Elements(const Given &given) {
    if constexpr (isStream<Given>)
      passed.handle = &given;
    else if constexpr (other == Or::Array)
      passed.data = given;
    else
      passed.data = &given;
  }
  abi::Argument argument() const { return passed; }

private:
  abi::Argument passed{};
};

template <class... Parameters> struct Instance {
  /// With `exactly`, only if no constant needs a conversion.
  template <class... Given>
  static bool launch([[maybe_unused]] const abi::Kernel &kernel, [[maybe_unused]] bool exactly,
                     [[maybe_unused]] Given &&...given) {
    if constexpr ((Parameters::template takes<Given> && ...))
      if ((Parameters::fits(given, exactly) && ...)) {
        run(kernel, Parameters(given)...);
        return true;
      }
    return false;
  }

private:
  static void run(const abi::Kernel &kernel, const Parameters &...held) {
    const abi::Argument all[] = {held.argument()...};
    abi::launch(kernel, all);
  }
};

// The rest serves the message about a call that no instance takes.

struct Passed {
  /// Null for a handle with no stream.
  const abi::ElementType *type;
  bool isStream;
};

template <class Given> Passed passed(const Given &given) {
  if constexpr (isStream<Given>)
    return {static_cast<StreamInterface *>(given) ? &given.elementType() : nullptr, true};
  else
    return {&ElementOf<std::remove_all_extents_t<std::remove_pointer_t<Given>>>::type, false};
}
inline Passed passed(const void *) { return {nullptr, false}; }

struct Wanted {
  const char *name;
  /// What to write if neither the call nor its arguments tell.
  const char *fallback;
  /// The arguments that have this very type, and those whose type has it in `<>`.
  std::initializer_list<unsigned> examples, holders;
  const abi::ElementType *type = nullptr;
  bool hasValue = false;
  long long value = 0;
};

template <class T> Wanted given(Wanted wanted, T * /*ofThisType*/) {
  if constexpr (!isAny<T>)
    wanted.type = &ElementOf<T>::type;
  return wanted;
}
template <auto value> Wanted given(Wanted wanted, Value<value> * /*ofThisValue*/) {
  wanted.hasValue = !isAny<Value<value>>;
  wanted.value = static_cast<long long>(value);
  return wanted;
}

/// `made` lists the instances that there are.
[[noreturn]] void missing(const char *kernel, const char *made,
                          std::initializer_list<Passed> arguments,
                          std::initializer_list<Wanted> parameters);

/// An argument of a kernel that returns a value. Its conversion makes any function of the program's
/// own the better match.
template <class T> struct Converted {
  template <class Given, class = std::enable_if_t<std::is_convertible_v<const Given &, T>>>
  Converted(const Given &given) : value(given) {}

  T value;
};

/// Room for a result, whatever constructors it has.
template <class T> union Room {
  Room() : unset() {}

  char unset;
  T value;
};

} // namespace brook::detail::instances

#endif
