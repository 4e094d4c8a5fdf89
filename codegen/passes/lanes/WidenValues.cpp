// Expressions and loads in lanes.
#include "codegen/passes/lanes/Widener.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <utility>

namespace brcc::lanes {

using namespace ir;

namespace {

Expr indexLiteral(int64_t value) { return integer(Scalar::Index, value); }

Expr laneNumbers() {
  Expr numbers = node(Op::Construct, Type(Scalar::Index, count));
  for (unsigned lane = 0; lane < count; ++lane)
    numbers.operands.push_back(indexLiteral(lane));
  return numbers;
}

/// Splats one operand if the other is a vector.
Expr mixed(Op op, Expr left, Expr right) {
  unsigned width = std::max(left.type.width, right.type.width);
  return binary(op, splat(std::move(left), width), splat(std::move(right), width));
}

Expr allEqual(Expr left, Expr right) {
  return unary(Op::Not, node(Op::AnyLane, Scalar::Bool,
                             listOf(mixed(Op::NotEqual, std::move(left), std::move(right)))));
}

Expr least(Expr lanes, Expr bound) {
  return ir::apply("$min", listOf(std::move(lanes), splat(std::move(bound), count)));
}

// Each type is clamped in the narrowest type that holds it, since that decides the speed.
Expr clampLanes(Expr index, const Expr &extent) {
  // A scatter may be empty.
  Expr last = binary(Op::Subtract, extent, indexLiteral(1));
  if (extent.op == Op::Extent && extent.variable->writable)
    last = ir::apply("$max", {last, indexLiteral(0)});
  Scalar scalar = index.type.scalar == Scalar::Int ? Scalar::Index : index.type.scalar;
  if (scalar == Scalar::UInt)
    last = ir::apply("$min",
                     {convert(std::move(last), Scalar::ULong), integer(Scalar::ULong, UINT32_MAX)});
  index = convert(std::move(index), scalar);
  // The minimum comes last: see positive_part in library.cl.
  if (isSigned(scalar))
    index = ir::apply("$max", listOf(std::move(index), zero(Type(scalar, count))));
  return convert(least(std::move(index), convert(std::move(last), scalar)), Scalar::Index);
}

Expr load(const Expr &model, unsigned width, Expr elements, Expr bytes) {
  Expr result = node(Op::LoadLanes, Type(model.type.scalar, width),
                     listOf(std::move(elements), std::move(bytes)));
  result.variable = model.variable;
  return result;
}

} // namespace

const Variable &Widener::widened(const Variable &variable) {
  if (variances.of(&variable) == Variance::Uniform)
    return variable;
  const Variable *&known = variables[&variable];
  if (!known) {
    Variable &copy = module.add(variable);
    copy.type.width = count;
    known = &copy;
  }
  return *known;
}

Expr Widener::saved(const char *name, Expr first) {
  const Variable &variable = module.add(Variable{.name = name, .type = first.type});
  out->push_back(declare(variable, std::move(first)));
  return read(variable);
}

Expr Widener::wide(const Expr &expr) { return splat(value(expr), count); }

Expr Widener::index(const Expr &expr) {
  Expr lanes = value(expr);
  if (level == 0 || lanes.type.width == 1 || expr.op == Op::Clamp)
    return lanes;
  Expr start = zero(lanes.type);
  return select(live, std::move(lanes), std::move(start));
}

// An array of vectors holds element i of lane k at i * count + k.
Expr Widener::arrayPlace(const Expr &element) {
  const Variable &array = widened(*element.operands[0].variable);
  Expr at = index(element.operands[1]);
  if (at.type.width == 1)
    return ir::element(read(array), std::move(at));
  if (array.type.width > 1)
    at = binary(Op::Add, mixed(Op::Multiply, std::move(at), indexLiteral(count)), laneNumbers());
  Expr place = load(element, count, std::move(at), indexLiteral(0));
  place.variable = &array;
  return place;
}

Expr Widener::elementOffset(const Expr &load, Expr column) {
  for (unsigned i = 0, rank = load.variable->rank; i + 1 < rank; ++i) {
    Expr stride = extent(*load.variable, rank - 1 - i);
    stride.op = Op::Stride;
    column = mixed(Op::Add, mixed(Op::Multiply, index(load.operands[i]), std::move(stride)),
                   std::move(column));
  }
  return column;
}

Expr Widener::value(const Expr &expr) {
  if (expr.op == Op::Variable)
    return read(widened(*expr.variable));
  if (expr.op == Op::Element && expr.operands[0].op == Op::Variable)
    return arrayPlace(expr);
  if (expr.op == Op::Load) {
    Expr elements = elementOffset(expr, index(expr.operands[expr.variable->rank - 1])),
         bytes = index(expr.operands.back());
    unsigned width = std::max(elements.type.width, bytes.type.width);
    return load(expr, width, splat(std::move(elements), width), std::move(bytes));
  }
  Expr result = node(expr.op, expr.type);
  for (const Expr &operand : expr.operands) {
    result.operands.push_back(value(operand));
    if (result.operands.back().type.width == count)
      result.type.width = count;
  }
  if (result.type.width != count) {
    Expr same = expr;
    same.operands = std::move(result.operands);
    return same;
  }
  if (expr.op == Op::Clamp)
    return clampLanes(std::move(result.operands[0]), result.operands[1]);
  if (expr.op == Op::InRange) {
    const Expr &index = result.operands[0], &size = result.operands[1];
    return mixed(Op::And,
                 binary(Op::Equal, convert(clampLanes(index, size), index.type.scalar), index),
                 binary(Op::Greater, size, indexLiteral(0)));
  }
  // A uniform condition still chooses whole vectors.
  for (size_t i = expr.op == Op::Select; i < result.operands.size(); ++i)
    result.operands[i] = splat(std::move(result.operands[i]), count);
  result.safe = expr.safe && level == 0;
  result.intrinsic = expr.intrinsic;
  return result;
}

// The interior of a row needs no clamp.
Widener::Shortcut Widener::interior(const Expr &model, const Expr &first) {
  Expr size = extent(*model.variable, 0);
  return {binary(Op::And,
                 binary(Op::LessEqual, convert(first, Scalar::UInt),
                        integer(Scalar::UInt, INT32_MAX - count)),
                 binary(Op::LessEqual, convert(first, Scalar::Index),
                        binary(Op::Subtract, size, indexLiteral(count)))),
          elementOffset(model, convert(first, Scalar::Index))};
}

// Loads the nearest whole vector of the row, and notes if that is not the one wanted.
void Widener::guessInterior(std::span<const Stmt> declarations, const Expr &column) {
  const Expr &model = declarations[0].operands[0];
  Expr first = saved("first", convert(component(value(column), 0), Scalar::Index));
  Expr room = ir::apply("$min", {extent(*model.variable, 0), indexLiteral(INT32_MAX)});
  Expr start = saved("start", clamp(first, binary(Op::Subtract, room, indexLiteral(count - 1))));
  out->push_back(
      assign(guess->missed, binary(Op::BitOr, guess->missed, binary(Op::BitXor, start, first))));
  guess->gathers.push_back(model.variable);
  for (const Stmt &each : declarations)
    out->push_back(
        declare(widened(*each.variable), load(each.operands[0], count, elementOffset(model, start),
                                              each.operands[0].operands.back())));
}

// The first and last lanes decide: i ^ d fills one aligned vector if i does, and is in order if its
// first lane starts that vector.
std::vector<Widener::Shortcut> Widener::butterfly(const Expr &model, const Expr &column) {
  Expr lanes = convert(value(column), Scalar::UInt), spread = integer(Scalar::UInt, count - 1);
  Expr first = saved("first", component(lanes, 0));
  Expr start = binary(Op::BitAnd, first, unary(Op::Complement, spread));
  Expr isWhole = binary(Op::Equal, binary(Op::BitXor, first, component(lanes, count - 1)), spread);
  Shortcut permuted = interior(model, start);
  permuted.applies = saved("inside", binary(Op::And, std::move(isWhole), permuted.applies));
  permuted.order = convert(lanes, Scalar::Int);
  return {{binary(Op::And, permuted.applies, binary(Op::Equal, first, start)), permuted.start},
          permuted};
}

// Indices such as i / 2 stay within one aligned vector.
Widener::Shortcut Widener::window(const Expr &model, const Expr &columns) {
  Expr starts = mixed(Op::BitAnd, columns, indexLiteral(-int64_t{count}));
  Expr first = component(starts, 0);
  Expr fits = binary(Op::LessEqual, first,
                     binary(Op::Subtract, extent(*model.variable, 0), indexLiteral(count)));
  return {binary(Op::And, allEqual(starts, first), std::move(fits)), elementOffset(model, first),
          convert(columns, Scalar::Int)};
}

// Loads of one element. Where the lanes' elements turn out to be close, they load whole vectors.
void Widener::loads(std::span<const Stmt> declarations) {
  const Expr &model = declarations[0].operands[0];
  unsigned rank = model.variable->rank;
  const Expr &column = model.operands[rank - 1];
  const Expr &raw = column.op == Op::Clamp ? column.operands[0] : column;
  Variance rows = Variance::Uniform;
  for (unsigned i = 0; i + 1 < rank; ++i)
    rows = std::max(rows, variances.of(model.operands[i]));
  Variance variance = variances.of(raw);
  if (variance == Variance::Uniform || std::max(rows, variance) == Variance::Varying ||
      model.operands.back().op != Op::Literal) {
    for (const Stmt &each : declarations)
      out->push_back(declare(widened(*each.variable), value(each.operands[0])));
    return;
  }

  std::vector<Shortcut> shortcuts;
  Expr elements;
  Block result;
  bool permutes = model.variable->type.size() == 4 && model.type.size() == 4;
  if (rows == Variance::Uniform && variance <= Variance::Butterfly) {
    if (variance == Variance::Butterfly)
      shortcuts = butterfly(model, raw);
    else if (guess)
      return guessInterior(declarations, raw);
    else
      shortcuts.push_back(interior(model, saved("first", component(value(raw), 0))));
    if (!permutes)
      shortcuts.resize(1);
    Block *outer = std::exchange(out, &result);
    elements = saved("offsets", elementOffset(model, index(column)));
    out = outer;
  } else {
    Expr columns = saved("columns", index(column));
    elements = saved("offsets", elementOffset(model, columns));
    Expr start = component(elements, 0);
    shortcuts.push_back({allEqual(elements, mixed(Op::Add, start, laneNumbers())), start});
    if (rows == Variance::Uniform && permutes)
      shortcuts.push_back(window(model, columns));
  }
  auto assignAll = [&](const Expr &from, const std::optional<Expr> &order, Block &into) {
    for (const Stmt &each : declarations) {
      Expr loaded = load(each.operands[0], count, from, each.operands[0].operands.back());
      into.push_back(assign(read(widened(*each.variable)),
                            order ? node(Op::Permute, loaded.type, {loaded, *order}) : loaded));
    }
  };
  assignAll(elements, {}, result);
  for (; !shortcuts.empty(); shortcuts.pop_back()) {
    const Shortcut &shortcut = shortcuts.back();
    Block whole;
    assignAll(shortcut.start, shortcut.order, whole);
    result = listOf(ir::branch(shortcut.applies, std::move(whole), std::move(result)));
  }
  for (const Stmt &each : declarations)
    out->push_back(declare(widened(*each.variable), zero(widened(*each.variable).type)));
  out->push_back(std::move(result[0]));
}

} // namespace brcc::lanes
