#include "codegen/fuse/Stencil.h"
#include "codegen/fuse/IndexFormula.h"
#include "codegen/passes/Rewrite.h"
#include "codegen/passes/Straighten.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <cstring>

namespace brcc::fusion {
namespace {

using namespace ir;

constexpr unsigned unrolledOperations = 2000, largestKernel = 4000, deepestExpression = 200;
/// A kernel whose reach changes with each call is not studied for ever.
constexpr size_t mostStudies = 32;

bool mayBeStencil(const Kernel &kernel) {
  const Function &function = *kernel.function;
  bool isDeep = false;
  forEachExpr(function.body, [&](const Expr &expr) { isDeep |= expr.depth > deepestExpression; });
  return kernel.usesPosition() && function.find(Role::Gather) && !kernel.hasGroups() && !isDeep &&
         !function.effects.reports && function.effects.size <= largestKernel &&
         std::ranges::none_of(function.parameters, [](const Variable *each) {
           return each->isIndexed() && each->writable;
         });
}

/// The body in which each of these reads takes another value.
Block withValues(Block body, const std::map<const Variable *, Expr> &values) {
  for (Stmt &stmt : body)
    if (auto found = values.find(stmt.variable); found != values.end())
      stmt.operands[0] = found->second;
  removeUnused(body);
  return body;
}

bool uses(const Block &body, const Variable &variable) {
  bool found = false;
  forEachExpr(body, [&](const Expr &expr) { found |= expr.variable == &variable; });
  return found;
}

std::optional<Stencil::Gather> readsOf(const Variable &gather, const Straight &straight,
                                       IndexFormulas &formulas) {
  Stencil::Gather found;
  for (const GatherRead &read : straight.reads) {
    if (read.gather != &gather)
      continue;
    Offset &offset = found.offsets.emplace_back();
    for (unsigned axis = 0; axis < gather.rank; ++axis) {
      std::optional<Shift> shift =
          formulas.shiftOf(read.indexFormulas[gather.rank - 1 - axis], gather,
                           *straight.formulas.position[axis], axis);
      if (shift && shift->offset == 0)
        continue;
      if (!shift || axis >= offset.size() ||
          (found.edges[axis] != Edge::NeverReached && found.edges[axis] != shift->edge))
        return {};
      offset[axis] = shift->offset;
      found.edges[axis] = shift->edge;
    }
  }
  return found;
}

/// A driver works out the others once, or while it compiles.
unsigned varyingOperationsOf(Block body) {
  std::set<const Variable *> uniform;
  unsigned count = 0;
  for (Stmt &stmt : body) {
    forEachNode(stmt.operands.back(), [&](Expr &expr) {
      const bool isUniform =
          expr.op == Op::Variable
              ? expr.variable->role == Role::Constant || uniform.contains(expr.variable)
              : expr.op != Op::Unset && expr.op != Op::Access &&
                    std::ranges::all_of(expr.operands,
                                        [](const Expr &each) { return each.op == Op::Zero; });
      if (isUniform)
        expr = node(Op::Zero, expr.type);
    });
    if (stmt.variable && stmt.operands[0].op == Op::Zero && !stmt.variable->type.isArray())
      uniform.insert(stmt.variable);
    count += operationsOf(stmt.operands.back());
  }
  return count;
}

void findGathers(const Function &kernel, IndexFormulas &formulas, Stencil &stencil) {
  Module arena;
  Straight straight = straightenWithReads(arena, kernel, stencil.bounds, unrolledOperations);
  if (std::ranges::count(straight.body, Stmt::Kind::Scope, &Stmt::kind) != 0)
    return;
  Block body = straight.body;
  for (const Variable *gather : kernel.parameters) {
    if (gather->role != Role::Gather)
      continue;
    std::map<const Variable *, Expr> unknown;
    for (const GatherRead &read : straight.reads)
      if (read.gather == gather)
        unknown.emplace(read.value, node(Op::Unset, gather->type));
    Block without = withValues(body, unknown);
    if (uses(without, *gather))
      continue;
    if (std::optional<Stencil::Gather> reads = readsOf(*gather, straight, formulas)) {
      stencil.gathers.emplace(kernel.numberOf(gather), std::move(*reads));
      body = std::move(without);
    }
  }
  stencil.operations = varyingOperationsOf(std::move(body));
  stencil.positionLimit =
      straight.formulas.usesFloats ? Formulas::floatPositionLimit : Formulas::positionLimit;
}

} // namespace

Stencils::Stencils(const Kernel &kernel, const LoopBounds &bounds)
    : kernel(*kernel.function), bounds(bounds), isCandidate(mayBeStencil(kernel)) {}

std::optional<const Stencil *> Stencils::recall(const geometry::Shape &shape,
                                                const Constants &constants) const {
  for (const Known &each : known)
    if (each.shape.value_or(shape) == shape &&
        std::ranges::all_of(each.constants, [&](const auto &constant) {
          const auto &[number, bytes] = constant;
          return std::memcmp(constants(number), bytes.data(), bytes.size()) == 0;
        }))
      return each.stencil;
  if (isCandidate && known.size() < mostStudies)
    return std::nullopt;
  return nullptr;
}

const Stencil *Stencils::study(const geometry::Shape &shape, const Constants &constants) {
  Stencil stencil{.bounds = bounds.valuesOf(constants)};
  IndexFormulas formulas(kernel, shape, constants);
  try {
    findGathers(kernel, formulas, stencil);
  } catch (const Crooked &) {
    stencil.gathers.clear();
  }
  Known &answer = known.emplace_back();
  if (formulas.usedShape)
    answer.shape = shape;
  for (const LoopBounds::Parameter &bound : bounds.parameters())
    formulas.usedConstants.insert(bound.number);
  for (unsigned number : formulas.usedConstants) {
    const auto *bytes = static_cast<const std::byte *>(constants(number));
    answer.constants[number].assign(bytes, bytes + kernel.parameters[number]->type.size());
  }
  if (!stencil.gathers.empty())
    answer.stencil = &*distinct.insert(std::move(stencil)).first;
  return answer.stencil;
}

Sampled withSamples(Module &arena, const Function &kernel, const Stencil &stencil,
                    const std::set<unsigned> &gathers) {
  Straight straight = straightenWithReads(arena, kernel, stencil.bounds, unrolledOperations);
  Sampled sampled{{.name = kernel.name, .range = kernel.range, .inlined = true}};
  Function &function = sampled.function;
  for (const Variable *each : straight.parameters)
    if (!gathers.contains(kernel.numberOf(each)))
      function.parameters.push_back(each);
  auto addParameter = [&](std::string name, Type type, Role role) {
    function.parameters.push_back(&arena.add(Variable{
        .name = std::move(name), .type = std::move(type), .role = role, .writable = false}));
    return read(*function.parameters.back());
  };
  Expr instance = addParameter("instance", Type(Scalar::Int, 4), Role::Instance);
  for (unsigned axis = 0; axis < 4; ++axis)
    function.body.push_back(declare(*straight.formulas.position[axis], component(instance, axis)));

  std::map<const Variable *, Expr> values;
  for (unsigned number : gathers) {
    const Variable *gather = kernel.parameters[number];
    auto offset = stencil.gathers.at(number).offsets.begin();
    std::map<Offset, Expr> passed;
    for (const GatherRead &read : straight.reads) {
      if (read.gather != gather)
        continue;
      if (!passed.contains(*offset)) {
        passed.emplace(*offset, addParameter(gather->name + "_near", gather->type, Role::Input));
        sampled.samples.push_back({number, *offset});
      }
      values.emplace(read.value, passed.at(*offset++));
    }
  }
  std::ranges::move(withValues(std::move(straight.body), values),
                    std::back_inserter(function.body));
  return sampled;
}

} // namespace brcc::fusion
