#include "npy/element.h"

#include "base/elements.h"
#include "base/error.h"

#include <brook/Npy.h>

#include <mutex>
#include <utility>

namespace brook {
namespace detail::npy {
namespace {

// Both are ready before any constructor runs.
constinit std::mutex knownStructsMutex;
constinit const abi::KnownStruct *knownStructs = nullptr;

Element knownStructOf(const abi::ElementType &type) {
  const std::lock_guard lock(knownStructsMutex);
  Element element;
  for (const abi::KnownStruct *each = knownStructs; each; each = each->next) {
    if (each->mark != type.name)
      continue;
    if (!each->descr)
      fail("'", each->structName, "' has too many fields for a header of ", longestHeader,
           " bytes");
    if (!element.descr.empty() && element.descr != each->descr)
      fail("the program has two different structs named '", each->structName,
           "'; rename one, or put it in a namespace");
    element = {each->structName, each->descr};
  }
  if (element.descr.empty())
    fail("the fields of this struct of ", type.size,
         " bytes are not known, since no kernel of the program has it as a parameter; add one, "
         "such as 'kernel void copy(T a<>, out T b<>) { b = a; }'");
  return element;
}

std::string componentDescrOf(const abi::ElementType &type) {
  // A bool is stored as a byte, so only its name sets it apart.
  if (isBool(type))
    return brcc::npy::scalarDescr('b', 1);
  return withScalarType(type.scalar, []<class T>(T) {
    const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    return brcc::npy::scalarDescr(kind, sizeof(T));
  });
}

} // namespace

Element elementOf(const abi::ElementType &type) {
  Element element = type.scalar == abi::Scalar::Struct
                        ? knownStructOf(type)
                        : Element{type.name, componentDescrOf(type), {}, type.width};
  element.type = dtypeOf(parseLiteral(element.descr, Encoding::Utf8));
  if (element.type.size * element.width != type.size)
    fail("'", element.name, "' has ", type.size, " bytes here, but ", element.type.size,
         " in the program's kernels");
  return element;
}

std::string scalarNameOf(const Dtype &type) {
  constexpr const char *integers[] = {"char", "short", "int", "long"};
  switch (type.kind) {
  case Dtype::Kind::Bool: return "bool";
  case Dtype::Kind::Signed: return integers[std::countr_zero(type.size)];
  case Dtype::Kind::Unsigned: return text('u', integers[std::countr_zero(type.size)]);
  case Dtype::Kind::Real: return type.size == sizeof(float) ? "float" : "double";
  case Dtype::Kind::Struct:
  case Dtype::Kind::Padding:
  case Dtype::Kind::Unsupported: break;
  }
  return "";
}

} // namespace detail::npy

void abi::KnownStruct::enlist() {
  const std::lock_guard lock(detail::npy::knownStructsMutex);
  next = std::exchange(detail::npy::knownStructs, this);
}

abi::KnownStruct::~KnownStruct() {
  const std::lock_guard lock(detail::npy::knownStructsMutex);
  const KnownStruct **link = &detail::npy::knownStructs;
  while (*link != this)
    link = &(*link)->next;
  *link = next;
}

} // namespace brook
