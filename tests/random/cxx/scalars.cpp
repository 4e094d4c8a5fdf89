#include "cxx/scalars.h"

#include <algorithm>

namespace fuzz::cxx {
namespace {

/// Of the same promoted type, and so small that no sum or product of two overflows.
Node shortened(Dice &dice, const Value &value) {
  if (value.type.rank == Unknown)
    return tamed(value);
  if (value.type.rank <= Short)
    return value;
  return form(dice.pick({"($0 % 30011)", "($0 & 0x3fff)"}), {value});
}

Value integerOperation(Dice &dice, const Value &a, const Value &b) {
  const Scalar type = commonType(a.type, b.type), promoted = commonType(a.type, a.type);
  switch (dice.below(4)) {
  case 0: return {form("($0 $1 (($2 & 62) + 1))", {a, dice.pick({"/", "%"}), b}), type};
  case 1: return {form("($0 >> ($1 & 31))", {a, b}), promoted};
  case 2: return {form("(($0 & 0x7fff) << ($1 & 15))", {a, b}), promoted};
  default:
    return {form(dice.pick({"($0 & $1)", "($0 | $1)", "($0 ^ $1)", "(~$0 ^ $1)"}), {a, b}), type};
  }
}

} // namespace

Scalar scalar(Rank rank) {
  const char *const names[] = {"bool",     "char", "uchar", "short", "ushort", "int",
                               "unsigned", "long", "ulong", "float", "double", ""};
  return {rank, names[rank]};
}

Scalar randomScalar(Dice &dice) {
  return scalar(dice.percent(30) ? dice.pick({Int, Float, Float, Double})
                                 : static_cast<Rank>(dice.below(Unknown)));
}

Scalar commonType(const Scalar &a, const Scalar &b) {
  return scalar(std::max({a.rank, b.rank, Int}));
}

Value literal(Dice &dice, Rank rank) {
  const std::vector<const char *> spellings[] = {
      {"true", "false"},
      {"'a'", "'\\n'", "'\\x7f'", "char(-$0)"},
      {"uchar($0)", "std::uint8_t{200}"},
      {"short(-$0)", "std::int16_t($0)"},
      {"ushort(65535)", "ushort{$0}"},
      {"$0", "(-$0)", "0x7fffffff", "0b1011", "017", "1'0$0"},
      {"$0u", "0x80000000", "4294967295U"},
      {"$0L", "2147483648", "(-$0l)", "0x100000000", "long(-$0LL)"},
      {"$0ul", "0xffffffffffffffff", "sizeof(short)", "ulong($0ULL)"},
      {"$0.1f", "0.$0F", "(-$0.5f)", "$0e-3f", "0x1.8p1f", "16777216.f"},
      {"0.$0", "$0.3", "(-$0.5)", "$0e-2", "$0.", "0x1p-3"}};
  return {form(dice.pick(spellings[rank]), {dice.between(1, 99)}), scalar(rank)};
}

Value tamed(const Value &value) { return {form("tame($0)", {value}), value.type}; }

Value fitted(const Value &value, const Scalar &type) {
  return value.type.isInteger() || type.isReal() || type.rank == Bool ? value : tamed(value);
}

Value cast(Dice &dice, const Value &value, const Scalar &type) {
  return {form(dice.pick({"static_cast<$0>($1)", "(($0)$1)", "$0($1)"}),
               {type.name, fitted(value, type)}),
          type};
}

Value arithmetic(Dice &dice, const Value &a, const Value &b) {
  const Scalar type = commonType(a.type, b.type);
  if (type.isInteger() && dice.percent(45))
    return integerOperation(dice, a, b);
  if (a.type.isReal() || b.type.isReal()) {
    if (dice.percent(20))
      return {form("($0 / ($1 + 1))", {a, tamed(b)}), type};
  } else if (type.rank != UInt && type.rank != ULong) {
    return {
        form("($0 $1 $2)", {shortened(dice, a), dice.pick({"+", "-", "*"}), shortened(dice, b)}),
        type};
  }
  return {form("($0 $1 $2)", {a, dice.pick({"+", "-", "*"}), b}), type};
}

} // namespace fuzz::cxx
