#pragma once

#include "generator/dice.h"
#include "generator/node.h"

#include <memory>

namespace fuzz {

enum class Scalar {
  Char,
  UChar,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Float,
  Double,
  Fixed,
  ShortFixed
};

struct Struct;

struct Type {
  Scalar scalar = Scalar::Int;
  int width = 1;
  std::shared_ptr<const Struct> record; ///< if set, the other two mean nothing

  bool operator==(const Type &) const = default;
  Type with(Scalar other) const { return {other, width}; }
  Type component() const { return {scalar}; }
  bool isReal() const { return scalar >= Scalar::Float; }
  /// Arithmetic widens it to an int.
  bool isNarrow() const { return scalar < Scalar::Int; }
  /// What a kernel sees in a stream of this type.
  Type inKernel() const { return scalar > Scalar::Double ? with(Scalar::Float) : *this; }

  std::string name() const;
  int alignment() const;
  /// One letter for each scalar and a dot for each byte of padding, as host.h reads them.
  std::string layout() const;
  int size() const;
};

struct Field {
  std::string name;
  Type type;
  int length = 0; ///< of an array
};

struct Struct {
  std::string name;
  std::vector<Field> fields;
};

std::string declare(const Field &field);
Node define(const Struct &record);

Scalar randomInteger(Dice &dice);
Scalar randomScalar(Dice &dice);
Type randomNumeric(Dice &dice);
Node literal(Dice &dice, Scalar scalar);

} // namespace fuzz
