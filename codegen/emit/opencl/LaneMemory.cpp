#include "codegen/emit/opencl/LaneMemory.h"
#include "codegen/emit/opencl/Writer.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::opencl {

using ir::Op;
using ir::Scalar;
using ir::ScalarAt;

namespace {

/// Up to this many scalars to an element, shuffling whole vectors beats moving scalars.
constexpr uint64_t mostShuffled = 4;
constexpr uint64_t mostInlined = 8;
constexpr const char *digits = "0123456789abcdef";

/// An array of truth values holds masks.
Scalar stored(Scalar scalar) { return scalar == Scalar::Bool ? Scalar::Int : scalar; }

} // namespace

std::string LaneMemory::address(Scalar scalar, const std::string &byteOffset) const {
  std::string start = byteOffset == "0"
                          ? cat('(', pointer, ')')
                          : cat("((", space, " char *)(", pointer, ") + ", byteOffset, ')');
  return cat("((", space, ' ', program.typeName(scalar), " *)", start, ')');
}

// Small integers are cheaper to shift out of a word than to shuffle.
bool LaneMemory::isOneWord(Scalar scalar) const {
  return ir::sizeOf(scalar) < 4 && ir::sizeOf(scalar) < element.size() &&
         (element.size() == 2 || element.size() == 4);
}

std::string LaneMemory::loadAdjacent(ScalarAt member) const {
  unsigned size = ir::sizeOf(member.scalar);
  uint64_t stride = element.size() / size, first = member.offset / size;
  program.needSection("vectors");
  auto load = [&](Scalar scalar, uint64_t vector) {
    return cat("brook_load(", space, ", ", typeOf(scalar), ", ", vector, ", ", address(scalar, "0"),
               ')');
  };
  if (isOneWord(member.scalar))
    return program.convertVector(
        {member.scalar, ir::laneCount},
        cat(load(ir::integerOfSize(element.size(), false), 0), " >> ", 8 * member.offset));
  if (stride > mostShuffled) {
    program.needSection("lane_numbers");
    return gather(member, "brook_lanes", "", stride <= mostInlined);
  }
  std::vector<std::string> parts;
  for (uint64_t vector = 0; vector < stride; ++vector) {
    std::string loaded = load(member.scalar, vector), picked;
    for (uint64_t at = 16 * vector; at < 16 * vector + 16; ++at)
      if (at % stride == first)
        picked += digits[at % 16];
    // A swizzle has 1, 2, 3, 4, 8 or 16 components.
    for (size_t done = 0, step = stride == 3 ? 3 : picked.size(); done < picked.size();
         done += step)
      parts.push_back(stride == 1 ? loaded : cat(loaded, ".s", picked.substr(done, step)));
  }
  return stride == 1 ? parts[0] : cat('(', typeOf(member.scalar), ")(", join(parts), ')');
}

std::string LaneMemory::helper(const char *section, Scalar scalar, bool inlined) const {
  return program.instantiate(
      section,
      cat("brook_", section, '_', space, '_', program.typeName(scalar), inlined ? "_inline" : ""),
      {{"T", typeOf(scalar)},
       {"S", program.typeName(scalar)},
       {"space", space},
       {"inlining", inlined ? "always_inline" : "noinline"}});
}

std::string LaneMemory::inScalars(ScalarAt member, const std::string &offsets,
                                  const std::string &bytes) const {
  uint64_t size = ir::sizeOf(member.scalar), stride = element.size() / size;
  return cat(address(member.scalar, cat(member.offset)), ", ",
             stride == 1 ? offsets : cat('(', offsets, ") * ", stride),
             bytes.empty() ? "" : cat(" + (", bytes, ") / ", size));
}

std::string LaneMemory::gather(ScalarAt member, const std::string &offsets,
                               const std::string &bytes, bool inlined) const {
  return cat(helper("gather", member.scalar, inlined), '(', inScalars(member, offsets, bytes), ')');
}

std::string LaneMemory::scatter(ScalarAt member, const std::string &offsets,
                                const std::string &bytes, const std::string &values,
                                const std::string &mask) const {
  return cat(helper("scatter", member.scalar, false), '(', inScalars(member, offsets, bytes), ", ",
             values, ", ", mask, ')');
}

void LaneMemory::storeAdjacent(Printer &out, const std::vector<std::string> &values,
                               const char *store) const {
  program.needSection("vectors");
  std::vector<ScalarAt> members = ir::scalarsOf(element);
  unsigned size = ir::sizeOf(members[0].scalar);
  std::vector<std::string> parts;
  if (isOneWord(members[0].scalar)) {
    Scalar word = ir::integerOfSize(element.size(), false);
    for (size_t i = 0; i < members.size(); ++i)
      parts.push_back(cat("((", program.convertVector({word, ir::laneCount}, values[i]), " & (",
                          ir::nameOf(word), ')', (1 << 8 * ir::sizeOf(members[i].scalar)) - 1,
                          ") << ", 8 * members[i].offset, ')'));
    return out.line(store, '(', space, ", ", typeOf(word), ", ", join(parts, " | "), ", 0, ",
                    address(word, "0"), ");");
  }
  if (members.size() > mostShuffled || !std::ranges::all_of(members, [&](ScalarAt each) {
        return ir::sizeOf(each.scalar) == size;
      })) {
    program.needSection("lane_numbers");
    for (size_t i = 0; i < members.size(); ++i)
      out.line(scatter(members[i], "brook_lanes", "", values[i], "(int16)(-1)"), ';');
    return;
  }
  std::string type = typeOf(members[0].scalar);
  for (size_t vector = 0; vector < members.size(); ++vector) {
    parts.clear();
    for (size_t at = 16 * vector; at < 16 * vector + 16; ++at) {
      size_t which = at % members.size();
      parts.push_back(cat(members[which].scalar == members[0].scalar
                              ? values[which]
                              : cat("as_", type, '(', values[which], ')'),
                          ".s", digits[at / members.size()]));
    }
    out.line(store, '(', space, ", ", type, ", ",
             members.size() == 1 ? values[0] : cat('(', type, ")(", join(parts), ')'), ", ", vector,
             ", ", address(members[0].scalar, "0"), ");");
  }
}

Code Writer::laneOperation(const ir::Expr &expr) {
  if (expr.op == Op::Stride)
    return cat(shapes.at(expr.variable), ".stride_", "xyzw"[expr.axis()]);
  if (expr.op == Op::AnyLane) {
    program.needSection("any_lane");
    return cat("brook_any_lane(", code(expr.operands[0]).text, ')');
  }
  if (expr.op == Op::Permute) {
    program.needSection("permute");
    return cat("as_", typeName(expr.type), "(brook_permute(as_int16(", code(expr.operands[0]).text,
               "), ", code(expr.operands[1]).text, "))");
  }
  const ir::Variable &from = *expr.variable;
  const ir::Expr &elements = expr.operands[0], &bytes = expr.operands[1];
  if (from.role == ir::Role::Table)
    program.needTable(from);
  bool isFixed = bytes.op == Op::Literal;
  ScalarAt member{from.type.width > 1 ? stored(expr.type.scalar) : expr.type.scalar,
                  isFixed ? static_cast<uint64_t>(bytes.integer) : 0};
  if (elements.type.width > 1) {
    // A uniform array of truth values holds bools, where true is 1.
    bool holdsBools = member.scalar == Scalar::Bool;
    member.scalar = holdsBools ? Scalar::UChar : member.scalar;
    std::string gathered = LaneMemory(program, from.isIndexed() ? from.type : member.scalar,
                                      nameOf(from), spaceOf(from))
                               .gather(member, code(elements).text, isFixed ? "" : code(bytes).text,
                                       !function.outlinesGathers);
    return holdsBools ? Code(program.convertVector(expr.type, gathered) + " != 0", Code::Comparison)
                      : gathered;
  }
  // With the row added to the pointer first, a driver does not put rows' offsets in vectors.
  LaneMemory memory(
      program, from.type.base(),
      cat(nameOf(from), " + ", code(elements).within(from.rank > 1 ? Code::Sum : Code::Product)),
      spaceOf(from));
  return expr.type.width > 1
             ? Code(memory.loadAdjacent(member), Code::Unary)
             : Code('*' + memory.address(member.scalar, code(bytes).within(Code::Product)),
                    Code::Unary);
}

Code Writer::shuffle(const ir::Expr &expr) {
  std::string type = typeName(expr.type), name = cat("brook_shuffle_", type, '_');
  std::vector<std::string> sources, components;
  for (unsigned lane = 0; lane < expr.type.width; ++lane) {
    unsigned source = expr.component(lane);
    name += "0123456789abcdefghijklmnopqrstuv"[source];
    sources.push_back(cat(source));
    components.push_back(
        cat(source < expr.type.width ? "a.s" : "b.s", digits[source % expr.type.width]));
  }
  program.instantiate("shuffle", name,
                      {{"T", type}, {"sources", join(sources)}, {"components", join(components)}});
  return cat(name, '(', join(texts(expr.operands)), ')');
}

void Writer::storeAdjacent(const ir::Stmt &stmt) {
  const ir::Expr &first = stmt.operands[0];
  std::vector<std::string> values;
  for (size_t i = 1; i < stmt.operands.size(); ++i)
    values.push_back(code(stmt.operands[i]).within(Code::Primary));
  bool bypasses = stmt.carries<ir::BypassesCache>();
  if (bypasses)
    program.needSection("streaming");
  LaneMemory(program, first.type, '&' + path(first), spaceOf(*ir::rootOf(first).variable))
      .storeAdjacent(out, values, bypasses ? "brook_stream" : "brook_store");
}

std::string Writer::laneStore(const ir::Stmt &stmt) {
  const ir::Expr &place = stmt.operands[0], &bytes = place.operands[1];
  const ir::Variable &to = *place.variable;
  bool isFixed = bytes.op == Op::Literal;
  ScalarAt member{stored(place.type.scalar), isFixed ? static_cast<uint64_t>(bytes.integer) : 0};
  return LaneMemory(program, to.isIndexed() ? to.type : member.scalar, nameOf(to), spaceOf(to))
      .scatter(member, code(place.operands[0]).text, isFixed ? "" : code(bytes).text,
               code(stmt.operands[1]).text, code(stmt.operands[2]).text);
}

} // namespace brcc::opencl
