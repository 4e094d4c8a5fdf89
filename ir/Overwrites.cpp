// Follows which bytes of one output are surely assigned at each statement.
#include "ir/Analysis.h"
#include "ir/Walk.h"

#include <algorithm>

namespace brcc::ir {
namespace {

/// One bit for each scalar of the output.
using Scalars = uint64_t;
constexpr Scalars everything = ~Scalars{0};

class Tracker {
public:
  explicit Tracker(const Variable &output) : output(output) {
    if (output.type.size() > 512)
      return;
    for (ScalarAt member : scalarsOf(output.type))
      offsets.push_back(member.offset);
    if (offsets.size() > 64)
      offsets.clear();
  }

  bool run(const Block &body) {
    finish(walk(body, offsets.empty() || offsets.size() == 64 ? 0 : everything << offsets.size()));
    return holds;
  }

private:
  std::optional<uint64_t> offsetOf(const Expr &place) const {
    if (place.op == Op::Variable)
      return 0;
    const Expr &whole = place.operands[0];
    std::optional<uint64_t> start = offsetOf(whole);
    if (start && place.op == Op::Field)
      return *start + place.field().offset;
    if (start && place.op == Op::Element && place.operands[1].op == Op::Literal)
      return *start + place.operands[1].integer * place.type.size();
    return {};
  }

  Scalars within(uint64_t start, uint64_t size) const {
    Scalars found = 0;
    for (size_t i = 0; i < offsets.size(); ++i)
      found |= Scalars{offsets[i] >= start && offsets[i] < start + size} << i;
    return found;
  }

  std::optional<Scalars> bitsOf(const Expr &place) const {
    if (place.op == Op::Variable)
      return everything;
    bool swizzled = place.op == Op::Swizzle;
    std::optional<uint64_t> start = offsetOf(swizzled ? place.operands[0] : place);
    if (!start || offsets.empty())
      return {};
    if (!swizzled)
      return within(*start, place.type.size());
    Scalars found = 0;
    for (unsigned i = 0; i < place.type.width; ++i)
      found |= within(*start + place.component(i) * sizeOf(place.type.scalar), 1);
    return found;
  }

  bool isPlace(const Expr &expr) const { return rootOf(expr).variable == &output; }

  void readIndices(const Expr &place, Scalars &set) {
    for (const Expr *part = &place; isPartOfOperand(*part); part = part->operands.data())
      if (part->op == Op::Element)
        read(part->operands[1], set);
  }

  void read(const Expr &expr, Scalars &set) {
    if (isPlace(expr)) {
      readIndices(expr, set);
      holds &= (bitsOf(expr).value_or(everything) & ~set) == 0;
      return;
    }
    Scalars written = 0;
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const Expr &operand = expr.operands[i];
      if (expr.callee && expr.callee->parameters[i]->overwritten && isPlace(operand))
        written |= bitsOf(operand).value_or(0);
      else
        read(operand, set);
    }
    set |= written;
  }

  void finish(Scalars set) { holds &= set == everything; }

  /// After a jump nothing runs, which counts as everything being assigned.
  Scalars walk(const Block &block, Scalars set) {
    using enum Stmt::Kind;
    for (const Stmt &stmt : block) {
      if (stmt.kind == Assign && isPlace(stmt.operands[0])) {
        read(stmt.operands[1], set);
        readIndices(stmt.operands[0], set);
        set |= bitsOf(stmt.operands[0]).value_or(0);
        continue;
      }
      for (const Expr &operand : stmt.operands)
        read(operand, set);
      if (stmt.kind == If) {
        set = walk(stmt.body, set) & walk(stmt.other, set);
      } else if (stmt.kind == Scope) {
        set = walk(stmt.body, set);
      } else if (stmt.kind == Return) {
        finish(set);
        set = everything;
      } else {
        // Loops and cases may run in part or not at all.
        walk(stmt.body, set);
        walk(stmt.other, set);
      }
    }
    return set;
  }

  const Variable &output;
  std::vector<uint64_t> offsets;
  bool holds = true;
};

} // namespace

bool overwrites(const Function &function, const Variable &output) {
  return Tracker(output).run(function.body);
}

} // namespace brcc::ir
