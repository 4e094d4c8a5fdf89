#include "generator/types.h"

#include <algorithm>

namespace fuzz {
namespace {

struct Facts {
  const char *name;
  char letter;
  int size;
};

constexpr Facts scalars[] = {{"char", 'b', 1},   {"uchar", 'b', 1}, {"short", 'h', 2},
                             {"ushort", 'h', 2}, {"int", 'i', 4},   {"uint", 'i', 4},
                             {"long", 'l', 8},   {"ulong", 'l', 8}, {"float", 'f', 4},
                             {"double", 'd', 8}, {"fixed", 'b', 1}, {"shortfixed", 'h', 2}};

const Facts &factsOf(Scalar scalar) { return scalars[static_cast<int>(scalar)]; }

int bytesIn(const std::string &layout) {
  int bytes = 0;
  for (char letter : layout)
    bytes += letter == '.' ? 1 : std::ranges::find(scalars, letter, &Facts::letter)->size;
  return bytes;
}

void pad(std::string &layout, int alignment) {
  while (bytesIn(layout) % alignment != 0)
    layout += '.';
}

Node realLiteral(Dice &dice, bool isDouble) {
  std::string digits =
      dice.pick({"0.0", "1.0", "2.0", "0.5", "3.0", "0.1", "0.75", "7.25", "100.0"});
  if (dice.percent(10))
    digits = dice.pick({"16777217.0", "2147483648.0", "1e-40", "3e38", "1e19", "0.49999997"});
  const Node number = form(dice.percent(25) ? "(-$0$1)" : "$0$1", {digits, isDouble ? "" : "f"});
  return isDouble ? form("(double)$0", {number}) : number;
}

} // namespace

std::string Type::name() const {
  return record ? record->name : factsOf(scalar).name + (width > 1 ? std::to_string(width) : "");
}

int Type::alignment() const {
  if (!record)
    return factsOf(scalar).size;
  int largest = 1;
  for (const Field &field : record->fields)
    largest = std::max(largest, field.type.alignment());
  return largest;
}

std::string Type::layout() const {
  std::string letters;
  if (!record)
    return letters.append(width, factsOf(scalar).letter);
  for (const Field &field : record->fields) {
    pad(letters, field.type.alignment());
    for (int i = 0; i < std::max(field.length, 1); i++)
      letters += field.type.layout();
  }
  pad(letters, alignment());
  return letters;
}

int Type::size() const { return bytesIn(layout()); }

std::string declare(const Field &field) {
  return flatten(
      form(field.length ? "$0 $1[$2]" : "$0 $1", {field.type.name(), field.name, field.length}));
}

Node define(const Struct &record) {
  Node fields = list(" ");
  for (const Field &field : record.fields)
    fields.add(declare(field) + ";");
  return line("typedef struct $1 { $0 } $1;", {fields, record.name});
}

Scalar randomInteger(Dice &dice) {
  return dice.percent(45) ? dice.pick({Scalar::Int, Scalar::Int, Scalar::UInt})
                          : static_cast<Scalar>(dice.below(8));
}

Scalar randomScalar(Dice &dice) {
  return dice.percent(35) ? dice.pick({Scalar::Float, Scalar::Float, Scalar::Double})
                          : randomInteger(dice);
}

Type randomNumeric(Dice &dice) { return {randomScalar(dice), dice.pick({1, 1, 1, 1, 2, 3, 4})}; }

Node literal(Dice &dice, Scalar scalar) {
  if (Type{scalar}.isReal())
    return realLiteral(dice, scalar == Scalar::Double);
  std::string digits = std::to_string(dice.below(10));
  if (dice.percent(20))
    digits = dice.pick({"(-1)", "(-3)", "16", "31", "32", "33", "64", "127", "255", "65535",
                        "2147483647", "(-2147483647 - 1)"});
  else if (dice.percent(10))
    digits = std::to_string(dice.bits() >> 33);
  else if (factsOf(scalar).size == 8 && dice.percent(15))
    digits = std::to_string(dice.bits() >> 1) + "L";
  return scalar == Scalar::Int ? digits : form("($0)$1", {factsOf(scalar).name, digits});
}

} // namespace fuzz
