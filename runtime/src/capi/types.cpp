#include "capi/types.h"

#include "capi/boundary.h"

#include <algorithm>
#include <climits>
#include <set>

namespace brook::detail::capi {
namespace {

static_assert(BROOK_SHORTFIXED == static_cast<int>(ir::Scalar::ShortFixed));
static_assert(BROOK_STRUCT == static_cast<int>(abi::Scalar::Struct) + 1);

constexpr size_t widestVector = 4;

struct Builtins {
  Builtins() {
    for (size_t i = 0; i < types.size(); ++i) {
      const ir::Type type(static_cast<ir::Scalar>(i / widestVector), i % widestVector + 1);
      std::ranges::copy(type.name(), names[i].begin());
      types[i] = {names[i].data(), scalarOf(type.scalar), type.width, type.size(), 0, nullptr};
    }
  }

  std::array<brook_type, BROOK_STRUCT * widestVector> types{};
  std::array<std::array<char, sizeof "shortfixed4">, BROOK_STRUCT * widestVector> names{};
};

/// Null if streams have no such elements.
const brook_type *builtin(size_t scalar, size_t width) {
  static const Builtins all;
  const bool exists =
      scalar < BROOK_STRUCT && width >= 1 && width <= (scalar == BROOK_BOOL ? 1 : widestVector);
  return exists ? &all.types[scalar * widestVector + width - 1] : nullptr;
}

/// A stream may outlast the module that names its struct.
const char *keptName(const char *name) {
  static auto &mutex = *new std::mutex;
  static auto &names = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return names.emplace(name ? name : "struct").first->c_str();
}

} // namespace

brook_scalar scalarOf(ir::Scalar scalar) { return static_cast<brook_scalar>(scalar); }

abi::ElementType elementTypeOf(const brook_type *type) {
  const size_t size = required(type, "the type").size;
  if (type->scalar == BROOK_STRUCT && size > 0 && size <= UINT_MAX)
    return {keptName(type->name), abi::Scalar::Struct, 1, static_cast<unsigned>(size), {}};
  const brook_type *known = builtin(type->scalar, type->width);
  if (!known || known->size != size)
    fail("no type has the scalar ", type->scalar, ", the width ", type->width, " and ", size,
         " bytes");
  return {known->name,
          type->scalar == BROOK_BOOL ? abi::Scalar::UChar
                                     : static_cast<abi::Scalar>(type->scalar - 1),
          static_cast<unsigned>(type->width),
          static_cast<unsigned>(size),
          {}};
}

} // namespace brook::detail::capi

const brook_type *brook_builtin_type(const char *name) {
  using namespace brook::detail::capi;
  for (size_t scalar = 0; name && scalar < BROOK_STRUCT; ++scalar)
    for (size_t width = 1; width <= widestVector; ++width)
      if (const brook_type *type = builtin(scalar, width);
          type && std::string_view(name) == type->name)
        return type;
  return nullptr;
}
