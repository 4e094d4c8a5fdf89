#include "npy/conversion.h"

#include "base/error.h"

#include <algorithm>
#include <cstring>

namespace brook::detail::npy {
namespace {

const Field *fieldNamed(const Dtype &type, const std::string &name) {
  const auto found = std::ranges::find(type.fields, name, &Field::name);
  return found == type.fields.end() ? nullptr : &*found;
}

std::string fieldNamesOf(const Dtype &type) {
  constexpr size_t mostShown = 12;
  std::vector<std::string> names;
  for (size_t i = 0; i < type.fields.size() && i <= mostShown; ++i)
    names.push_back(i == mostShown ? "..." : excerpt(type.fields[i].name));
  return '[' + brcc::join(names) + ']';
}

bool isSameKind(const Dtype &a, const Dtype &b) {
  return a.kind == b.kind && (a.kind == Dtype::Kind::Struct || a.size == b.size);
}

std::string contentsOf(const Field &field) {
  return (field.type.kind == Dtype::Kind::Struct ? "a struct" : field.type.name) +
         (field.axes.empty() ? "" : " of shape " + formatAxes(field.axes));
}

/// `path` leads to both structs: "" or "inner.".
void requireSameFields(const Dtype &stored, const Dtype &wanted, const std::string &path,
                       const std::string &owner) {
  for (const Field &field : wanted.fields) {
    const std::string name = path + field.name;
    const Field *found = fieldNamed(stored, field.name);
    if (!found)
      fail("it lacks the field '", name, "' of ", owner, ", and has ", fieldNamesOf(stored),
           " there; give the array's fields the names ", fieldNamesOf(wanted));
    if (!isSameKind(found->type, field.type) || found->axes != field.axes)
      fail("its field '", name, "' is ", contentsOf(*found), ", but that of ", owner, " is ",
           contentsOf(field), "; change the struct or the array's dtype");
    requireSameFields(found->type, field.type, name + '.', owner);
  }
  for (const Field &field : stored.fields)
    if (!fieldNamed(wanted, field.name))
      fail("its field ", excerpt(path + field.name), " is not in ", owner, "; add it there, or ",
           path.empty() ? text("save a[", fieldNamesOf(wanted), ']') : "drop it", " in NumPy");
}

[[noreturn]] void refuseType(const Dtype &stored, const Element &wanted) {
  const bool wantsStruct = wanted.type.kind == Dtype::Kind::Struct;
  const std::string mismatch =
      text("it holds ", stored.name, ", but ", wanted.name, " needs ",
           wantsStruct ? "the fields " + fieldNamesOf(wanted.type) : wanted.type.name, "; ");
  if (stored.kind == Dtype::Kind::Struct)
    fail(mismatch, "load it as a struct with the fields ", fieldNamesOf(stored));
  const std::string inNumPy = wantsStruct
                                  ? "save a structured array in NumPy"
                                  : text("save a.astype('", wanted.type.name, "') in NumPy");
  const std::string scalar = scalarNameOf(stored);
  if (scalar.empty())
    fail(mismatch, inNumPy);
  const bool isVector = wanted.width > 1 && stored.kind != Dtype::Kind::Bool;
  fail(mismatch, "write load<", scalar, isVector ? text(wanted.width) : "", ">, or ", inNumPy);
}

template <size_t Size> void copyReversed(const std::byte *from, std::byte *to, Word bytes) {
  for (Word at = 0; at < bytes; at += Size)
    std::reverse_copy(from + at, from + at + Size, to + at);
}

} // namespace

Conversion::Conversion(const Dtype &stored, const Element &wanted)
    : storedSize_(stored.size), wantedSize_(wanted.type.size) {
  if (!isSameKind(stored, wanted.type))
    refuseType(stored, wanted);
  requireSameFields(stored, wanted.type, "", wanted.name);
  add(stored, 0, wanted.type, 0, 1);
}

void Conversion::add(const Dtype &stored, Word from, const Dtype &wanted, Word to, Word count) {
  if (wanted.kind == Dtype::Kind::Struct) {
    for (Word i = 0; i < count; ++i)
      for (const Field &field : wanted.fields) {
        const Field &found = *fieldNamed(stored, field.name);
        add(found.type, from + i * stored.size + found.offset, field.type,
            to + i * wanted.size + field.offset, bytesOf(field.axes, 1));
      }
    return;
  }
  const Change change = stored.kind == Dtype::Kind::Bool ? Change::ToBool
                        : !stored.isBigEndian            ? Change::None
                        : stored.size == 2               ? Change::Reverse2
                        : stored.size == 4               ? Change::Reverse4
                                                         : Change::Reverse8;
  Move *last = moves_.empty() ? nullptr : &moves_.back();
  if (last && last->change == change && last->from + last->bytes == from &&
      last->to + last->bytes == to)
    last->bytes += count * stored.size;
  else
    moves_.push_back({from, to, count * stored.size, change});
}

bool Conversion::isIdentity() const {
  return storedSize_ == wantedSize_ && moves_[0].bytes == storedSize_ &&
         moves_[0].change == Change::None;
}

void Conversion::run(const std::byte *from, std::byte *to, Word count, Word stride) const {
  for (Word i = 0; i < count; ++i, from += storedSize_)
    for (const Move &move : moves_) {
      const std::byte *source = from + move.from;
      std::byte *destination = to + i * stride + move.to;
      switch (move.change) {
      case Change::None: std::memcpy(destination, source, move.bytes); break;
      case Change::Reverse2: copyReversed<2>(source, destination, move.bytes); break;
      case Change::Reverse4: copyReversed<4>(source, destination, move.bytes); break;
      case Change::Reverse8: copyReversed<8>(source, destination, move.bytes); break;
      case Change::ToBool:
        std::transform(source, source + move.bytes, destination, [](std::byte value) {
          return static_cast<std::byte>(value != std::byte());
        });
        break;
      }
    }
}

} // namespace brook::detail::npy
