#include "npy/dtype.h"

#include "base/error.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

namespace brook::detail::npy {
namespace {

/// NumPy's own limits.
constexpr Word mostBytes = (Word{1} << 63) - 1;
constexpr size_t mostAxes = 64;

[[noreturn]] void refuseSize() { fail("its header claims more than 2^63 bytes of data"); }

std::optional<Word> numberOf(std::string_view digits) {
  Word number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (digits.empty() || end != digits.data() + digits.size())
    return {};
  if (error != std::errc() || number > mostBytes)
    refuseSize();
  return number;
}

/// From a spelling such as "<f4".
Dtype scalarOf(const std::string &spelling) {
  using enum Dtype::Kind;
  const bool hasOrder = spelling.find_first_of("<>|=") == 0;
  const std::string_view code = std::string_view(spelling).substr(hasOrder);
  if (code.empty())
    damaged("a type is empty");
  if (code[0] == 'O')
    fail("it holds pickled Python objects, which are never loaded; save an array of numbers");
  const Word size = numberOf(code.substr(1)).value_or(0);
  const bool isInteger = size == 1 || size == 2 || size == 4 || size == 8;
  const bool isBigEndian = spelling[0] == '>' && size > 1;
  if (code == "b1")
    return {Bool, size, false, "bool"};
  if (code[0] == 'i' && isInteger)
    return {Signed, size, isBigEndian, text("int", 8 * size)};
  if (code[0] == 'u' && isInteger)
    return {Unsigned, size, isBigEndian, text("uint", 8 * size)};
  if (code[0] == 'f' && (size == 4 || size == 8))
    return {Real, size, isBigEndian, text("float", 8 * size)};
  if (code[0] == 'V' && numberOf(code.substr(1)))
    return {Padding, size, false, excerpt(spelling)};
  if (code[0] == 'f' || code[0] == 'c')
    return {Unsupported, 0, false, text(code[0] == 'f' ? "float" : "complex", 8 * size)};
  return {Unsupported, 0, false, excerpt(spelling)};
}

/// From `(name, descr)` or `(name, descr, shape)`, where a name may be `(title, name)` and a descr
/// may be `(descr, shape)`.
Field fieldOf(const Literal &entry) {
  using enum Literal::Kind;
  const auto isPair = [](const Literal &each) {
    return each.kind == Tuple && each.items.size() == 2;
  };
  if (entry.kind != Tuple || entry.items.size() < 2 || entry.items.size() > 3)
    damaged("a field is not a tuple of a name, a type and perhaps a shape");
  const Literal &name = isPair(entry.items[0]) ? entry.items[0].items[1] : entry.items[0];
  if (name.kind != String)
    damaged("a field's name is not a string");
  Field field{name.value};
  if (entry.items.size() == 3)
    field.axes = axesOf(entry.items[2]);
  const Literal *descr = &entry.items[1];
  for (; isPair(*descr); descr = descr->items.data())
    std::ranges::copy(axesOf(descr->items[1]), std::back_inserter(field.axes));
  field.type = dtypeOf(*descr);
  return field;
}

} // namespace

Dtype dtypeOf(const Literal &descr) {
  if (descr.kind == Literal::Kind::String)
    return scalarOf(descr.value);
  if (descr.kind != Literal::Kind::List)
    damaged("a type is neither a string nor a list of fields");
  Dtype type{.name = "structs"};
  std::set<std::string> names;
  for (const Literal &entry : descr.items) {
    Field field = fieldOf(entry);
    field.offset = type.size;
    type.size += bytesOf(field.axes, field.type.size);
    if (type.size > mostBytes)
      refuseSize();
    if (field.name.empty() && field.type.kind == Dtype::Kind::Padding)
      continue;
    if (!names.insert(field.name).second)
      damaged("two fields are named " + excerpt(field.name));
    type.fields.push_back(std::move(field));
  }
  return type;
}

Axes axesOf(const Literal &shape) {
  if (shape.kind != Literal::Kind::Tuple || shape.items.size() > mostAxes)
    damaged(text("a shape is not a tuple of at most ", mostAxes, " extents"));
  Axes axes;
  for (const Literal &item : shape.items) {
    // Python 2 ends a long integer with L.
    const std::optional<Word> extent = numberOf(
        std::string_view(item.value).substr(0, item.value.size() - item.value.ends_with('L')));
    if (item.kind != Literal::Kind::Atom || !extent)
      damaged(text("the extent ", excerpt(item.value), " is not a whole number of 0 or more"));
    axes.push_back(*extent);
  }
  return axes;
}

Word bytesOf(const Axes &axes, Word itemSize) {
  // As in NumPy, an extent of 0 does not excuse the others.
  Word bytes = itemSize;
  for (const Word extent : axes)
    if (__builtin_mul_overflow(bytes, std::max<Word>(extent, 1), &bytes) || bytes > mostBytes)
      refuseSize();
  return std::ranges::count(axes, 0) > 0 ? 0 : bytes;
}

} // namespace brook::detail::npy
