#include "codegen/analysis/Reach.h"
#include "codegen/analysis/Counter.h"
#include "codegen/analysis/ValueTree.h"
#include "ir/Fusion.h"
#include "ir/Walk.h"

#include <cmath>
#include <memory>
#include <utility>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;
using Number = ValueSet::Number;

/// A loop is followed turn by turn while its test is certain, within these bounds.
constexpr unsigned mostTurns = 32;
constexpr uint64_t stepsWithTurns = 30'000, mostSteps = 400'000;

struct TooLarge {};

/// The variables at one point. A missing one may hold anything.
using State = std::map<const Variable *, std::shared_ptr<const ValueTree>>;
/// Nothing if no element gets there.
using Flow = std::optional<State>;

void merge(Flow &into, Flow other) {
  if (!other)
    return;
  if (!into) {
    into = std::move(other);
    return;
  }
  std::erase_if(*into, [&](const auto &each) { return !other->contains(each.first); });
  for (auto &[variable, value] : *into)
    if (const auto &theirs = other->at(variable); theirs != value)
      value = std::make_shared<ValueTree>(value->joined(*theirs));
}

/// One call of a function.
struct Frame {
  void set(const Variable *variable, ValueTree value) {
    if (!isShared(variable))
      (*flow)[variable] = std::make_shared<ValueTree>(std::move(value));
  }

  /// Other elements write it too.
  bool isShared(const Variable *variable) const {
    return variable && (variable->space == Space::Group || shared.contains(variable));
  }

  Flow flow = State();
  Flow broken, continued, returned;
  std::optional<ValueTree> result;
  /// The kernel's parameter that each gather or scatter stands for.
  std::map<const Variable *, unsigned> streams;
  /// The parameters that were given a group's variable.
  std::set<const Variable *> shared;
};

class Follower {
public:
  Follower(const ReachQuery &query, const Positions &positions)
      : query(query), positions(positions), parameters(query.kernel.function->parameters) {}

  Reaches run() {
    try {
      if (const Fusion *fusion = query.kernel.fusion)
        for (const Fusion::Call &call : fusion->calls)
          start(*call.function, [&](unsigned i) { return call.links[i].operand; });
      else
        start(*query.kernel.function, std::identity());
    } catch (const TooLarge &) {
      return everything();
    }
    for (auto &[number, reach] : found.streams)
      for (const uint64_t sources : reach.sources)
        decisive |= sources;
    for (unsigned i = 0; i < parameters.size(); ++i)
      if (parameters[i]->role == Role::Constant && (decisive & ValueSet::fromConstant(i)) != 0)
        found.constants.insert(i);
    return std::move(found);
  }

private:
  Reaches everything() const {
    Reaches all{.gaveUp = true};
    for (unsigned i = 0; i < parameters.size(); ++i) {
      if (!parameters[i]->isIndexed() || geometry::countOf(query.extents[i]) == 0)
        continue;
      Reach &reach = all.streams[i] = {.reads = true};
      for (unsigned axis = 0; axis < 4; ++axis) {
        reach.written[axis] = Span(0, query.extents[i][axis]);
        reach.indices[axis] = {reach.written[axis]};
      }
      if (parameters[i]->writable)
        reach.atomics = {Atomic::Exchange};
    }
    return all;
  }

  ValueTree positionFor(const Variable &parameter) const {
    const bool isResized = !query.kernel.fusion && parameter.source && parameter.source->isInput();
    const geometry::Shape &own =
        isResized ? query.extents[query.kernel.function->numberOf(parameter.source)] : query.shape;
    ValueTree position;
    for (unsigned axis = 0; axis < 4; ++axis) {
      const auto at = [&](int64_t place) {
        const int64_t resized = static_cast<__int128>(place) * own[axis] / query.shape[axis];
        return Number(resized);
      };
      std::vector<ValueSet::Part> parts;
      for (const Span span : positions[axis])
        parts.push_back({at(span.start), at(span.end - 1)});
      position.scalars.push_back(ValueSet::of(parameter.type.scalar, parts));
    }
    return position;
  }

  /// `operandOf` gives the kernel's parameter for each of the function's, if there is one.
  template <class OperandOf> void start(const Function &function, OperandOf operandOf) {
    Frame own;
    for (unsigned i = 0; i < function.parameters.size(); ++i) {
      const Variable *parameter = function.parameters[i];
      const unsigned operand = operandOf(i);
      if (isPosition(parameter->role))
        own.set(parameter, positionFor(*parameter));
      else if (parameter->isIndexed())
        own.streams[parameter] = operand;
      else if (parameter->role == Role::Constant && operand != Fusion::none)
        own.set(parameter, ValueTree::at(parameter->type, query.constant(operand),
                                         ValueSet::fromConstant(operand)));
    }
    frame = &own;
    follow(function.body);
  }

  void spend(uint64_t more) {
    steps += more;
    if (steps > mostSteps)
      throw TooLarge();
  }

  Flow copyOfFlow() {
    spend(frame->flow ? frame->flow->size() / 8 : 0);
    return frame->flow;
  }

  ValueSet scalarOf(const Expr &expr) { return evaluate(expr).scalar(0, expr.type.scalar); }

  /// Nothing unless all elements agree.
  std::optional<bool> decide(const ValueSet &truth) {
    if (!truth.isSingle())
      return {};
    decisive |= truth.sources;
    return truth.low() != 0;
  }

  /// Null if all indices along some axis lie outside.
  Reach *touch(const Expr &access, bool writes) {
    const unsigned number = frame->streams.at(access.variable), rank = access.variable->rank;
    std::array<ValueSet, 4> indices;
    bool isInside = true;
    for (unsigned axis = 0; axis < 4; ++axis) {
      ValueSet &index = indices[axis] =
          axis < rank ? scalarOf(access.operands[rank - 1 - axis]) : ValueSet{{{0, 0}}};
      const Number last = static_cast<Number>(query.extents[number][axis]) - 1;
      for (ValueSet::Part &part : index.parts)
        part = {std::max<Number>(part.low, 0), std::min(part.high, last)};
      std::erase_if(index.parts, [](const ValueSet::Part &part) { return part.low > part.high; });
      isInside &= !index.parts.empty();
      decisive |= index.sources;
    }
    if (!isInside)
      return nullptr;
    Reach &reach = found.streams[number];
    for (unsigned axis = 0; axis < 4; ++axis) {
      ValueSet &all = indices[axis];
      if (writes)
        reach.written[axis] = reach.written[axis] | Span(all.low(), all.high() + 1);
      for (const Span span : std::exchange(reach.indices[axis], {}))
        all.parts.push_back({Number(span.start), Number(span.end - 1)});
      for (const auto [low, high] : ValueSet::of(Scalar::Long, all.parts).parts)
        reach.indices[axis].push_back({int64_t(low), int64_t(high) + 1});
      reach.sources[axis] |= all.sources;
    }
    return &reach;
  }

  ValueTree valueOf(const Variable &variable) {
    if (const auto known = frame->flow->find(&variable); known != frame->flow->end()) {
      spend(known->second->scalars.size() / 8);
      return *known->second;
    }
    if (variable.role != Role::Table || !ValueTree::isTracked(variable.type))
      return {};
    const auto [table, isNew] = tables.try_emplace(&variable);
    return isNew ? table->second = evaluate(*variable.value) : table->second;
  }

  ValueTree call(const Expr &expr) {
    const auto &taken = expr.callee->parameters;
    Frame own;
    for (size_t i = 0; i < taken.size(); ++i)
      if (taken[i]->isIndexed())
        own.streams[taken[i]] = frame->streams.at(expr.operands[i].variable);
      else if (ValueTree value = evaluate(expr.operands[i]);
               frame->isShared(rootOf(expr.operands[i]).variable))
        own.shared.insert(taken[i]);
      else
        own.set(taken[i], std::move(value));
    Frame *caller = std::exchange(frame, &own);
    follow(expr.callee->body);
    merge(own.flow, std::move(own.returned));
    frame = caller;
    for (size_t i = 0; i < taken.size(); ++i) {
      if (!taken[i]->writable || taken[i]->isIndexed())
        continue;
      const bool isKnown = own.flow && own.flow->contains(taken[i]) &&
                           (taken[i]->isReference() || taken[i]->role == Role::Array);
      assign(expr.operands[i], isKnown ? *own.flow->at(taken[i]) : ValueTree());
    }
    return own.result.value_or(ValueTree());
  }

  ValueTree choice(const Expr &expr) {
    const ValueTree condition = evaluate(expr.operands[0]);
    if (expr.operands[0].type.isScalar()) {
      if (const std::optional<bool> holds = decide(condition.scalar(0, Scalar::Bool)))
        return evaluate(expr.operands[*holds ? 1 : 2]);
      return evaluate(expr.operands[1]).joined(evaluate(expr.operands[2]));
    }
    const ValueTree yes = evaluate(expr.operands[1]), no = evaluate(expr.operands[2]);
    ValueTree chosen;
    for (unsigned i = 0; i < expr.type.width; ++i) {
      const std::optional<bool> holds = decide(condition.scalar(i, Scalar::Bool));
      const ValueSet a = yes.scalar(i, expr.type.scalar), b = no.scalar(i, expr.type.scalar);
      chosen.scalars.push_back(!holds ? a.joined(b) : *holds ? a : b);
    }
    return chosen;
  }

  ValueTree clamped(const Expr &expr) {
    ValueSet index = scalarOf(expr.operands[0]);
    const Number last = std::max<Number>(scalarOf(expr.operands[1]).high() - 1, 0);
    for (ValueSet::Part &part : index.parts)
      part = {std::clamp<Number>(part.low, 0, last), std::clamp<Number>(part.high, 0, last)};
    return {{ValueSet::of(Scalar::Index, index.parts, index.sources)}};
  }

  ValueTree computed(const Expr &expr, const std::vector<ValueTree> &operands) const {
    ValueTree result;
    for (unsigned i = 0; i < expr.type.width; ++i) {
      std::vector<ValueSet> parts;
      parts.reserve(operands.size());
      for (size_t k = 0; k < operands.size(); ++k)
        parts.push_back(operands[k].scalar(i, expr.operands[k].type.scalar));
      result.scalars.push_back(valuesOf(expr, parts, query.math == Math::Fast));
    }
    return result;
  }

  ValueTree evaluate(const Expr &expr) {
    spend(1);
    switch (expr.op) {
    case Op::Literal:
    case Op::Zero: return ValueTree::ofLiteral(expr);
    case Op::Variable: return valueOf(*expr.variable);
    case Op::Call: return call(expr);
    case Op::Select: return choice(expr);
    case Op::Clamp: return clamped(expr);
    case Op::Extent: {
      const Number extent = query.extents[frame->streams.at(expr.variable)][expr.axis()];
      return {{ValueSet{{{extent, extent}}}}};
    }
    case Op::Access:
      if (Reach *reach = touch(expr, false))
        reach->reads = true;
      return {};
    default: break;
    }
    std::vector<ValueTree> operands;
    operands.reserve(expr.operands.size());
    for (const Expr &operand : expr.operands)
      operands.push_back(evaluate(operand));
    if (isPartOfOperand(expr))
      return operands[0].part(expr, operands.back());
    if (expr.op == Op::Construct || expr.op == Op::Splat)
      return ValueTree::constructed(expr, operands);
    return expr.op == Op::InRange ? ValueTree() : computed(expr, operands);
  }

  /// Evaluates a place's indices. Null unless it lies in a scatter.
  Reach *locate(const Expr &place) {
    if (place.op == Op::Element)
      evaluate(place.operands[1]);
    return place.op == Op::Access   ? touch(place, true)
           : isPartOfOperand(place) ? locate(place.operands[0])
                                    : nullptr;
  }

  void assign(const Expr &place, ValueTree value) {
    if (rootOf(place).op == Op::Access) {
      if (Reach *reach = locate(place))
        reach->stores = true;
    } else if (place.op == Op::Variable) {
      frame->set(place.variable, std::move(value));
    } else {
      const ValueTree index = place.op == Op::Element ? evaluate(place.operands[1]) : ValueTree();
      assign(place.operands[0], evaluate(place.operands[0]).withPart(place, index, value));
    }
  }

  void forgetWritesOf(const Stmt &loop) {
    const std::span whole(&loop, 1);
    forEachStmt(whole, [&](const Stmt &stmt) {
      spend(1);
      forEachWritten(stmt, [&](const Variable *variable) {
        frame->set(variable, {.unknownSources = ValueSet::fromLoop});
      });
    });
  }

  /// The values that a counter takes from here on, unless it could wrap round.
  std::optional<ValueSet> valuesOfCounter(const Counter &counter, const ValueSet &first) {
    const Scalar scalar = counter.variable->type.scalar;
    const ValueSet bound = scalarOf(*counter.bound), all = ValueSet::any(scalar, 0);
    const bool rises = counter.step > 0;
    const Number last =
        rises ? bound.high() - !counter.inclusive : bound.low() + !counter.inclusive;
    if (last + counter.step > all.high() || last + counter.step < all.low())
      return {};
    const ValueSet::Part part = rises ? ValueSet::Part{first.low(), std::max(last, first.low())}
                                      : ValueSet::Part{std::min(last, first.high()), first.high()};
    return ValueSet{{part}, false, first.sources | bound.sources};
  }

  void takeTurn(const Stmt &loop) {
    follow(loop.body);
    merge(frame->flow, std::exchange(frame->continued, {}));
    follow(loop.other);
  }

  /// All remaining turns at once.
  void takeAnyTurn(const Stmt &loop, const std::optional<Counter> &counter) {
    const Expr &test = loop.operands[0];
    const ValueSet first = counter ? scalarOf(test.operands[0]) : ValueSet();
    forgetWritesOf(loop);
    evaluate(test);
    merge(frame->broken, copyOfFlow());
    if (const auto values = counter ? valuesOfCounter(*counter, first) : std::nullopt)
      frame->set(counter->variable, {{*values}});
    takeTurn(loop);
    frame->flow.reset();
  }

  void followLoop(const Stmt &loop) {
    Flow outerBroken = std::exchange(frame->broken, {}),
         outerContinued = std::exchange(frame->continued, {});
    const std::optional<Counter> counter = counterOf(loop);
    const auto span =
        counter ? valuesOfCounter(*counter, scalarOf(loop.operands[0].operands[0])) : std::nullopt;
    const bool isLong = span && span->high() - span->low() >= mostTurns * std::abs(counter->step);
    for (unsigned turn = 0; frame->flow; ++turn) {
      const std::optional<bool> goesOn = isLong || turn == mostTurns || steps > stepsWithTurns
                                             ? std::nullopt
                                             : decide(scalarOf(loop.operands[0]));
      if (goesOn == false)
        break;
      goesOn ? takeTurn(loop) : takeAnyTurn(loop, counter);
    }
    merge(frame->flow, std::exchange(frame->broken, std::move(outerBroken)));
    frame->continued = std::move(outerContinued);
  }

  void followBranch(const Stmt &stmt) {
    if (const std::optional<bool> holds = decide(scalarOf(stmt.operands[0])))
      return follow(*holds ? stmt.body : stmt.other);
    Flow other = copyOfFlow();
    follow(stmt.body);
    std::swap(other, frame->flow);
    follow(stmt.other);
    merge(frame->flow, std::move(other));
  }

  void followSwitch(const Stmt &stmt) {
    evaluate(stmt.operands[0]);
    Flow outerBroken = std::exchange(frame->broken, copyOfFlow());
    const Flow entry = copyOfFlow();
    for (const Stmt &each : stmt.body) {
      merge(frame->flow, entry);
      follow(each.body);
    }
    merge(frame->flow, std::exchange(frame->broken, std::move(outerBroken)));
  }

  void followAtomic(const Stmt &stmt) {
    for (const Expr &operand : std::span(stmt.operands).subspan(1))
      evaluate(operand);
    if (Reach *reach = locate(stmt.operands[0]))
      reach->atomics.insert(stmt.atomic());
    if (stmt.variable)
      frame->set(stmt.variable, {});
  }

  void follow(const Stmt &stmt) {
    switch (stmt.kind) {
    case Kind::Declare: return frame->set(stmt.variable, evaluate(stmt.operands[0]));
    case Kind::Assign: return assign(stmt.operands[0], evaluate(stmt.operands[1]));
    case Kind::If: return followBranch(stmt);
    case Kind::Loop: return followLoop(stmt);
    case Kind::Switch: return followSwitch(stmt);
    case Kind::Atomic: return followAtomic(stmt);
    case Kind::Break: return merge(frame->broken, std::exchange(frame->flow, {}));
    case Kind::Continue: return merge(frame->continued, std::exchange(frame->flow, {}));
    case Kind::Return:
      for (const Expr &operand : stmt.operands)
        frame->result =
            frame->result ? frame->result->joined(evaluate(operand)) : evaluate(operand);
      return merge(frame->returned, std::exchange(frame->flow, {}));
    case Kind::Leave: throw TooLarge();
    default:
      for (const Expr &operand : stmt.operands)
        evaluate(operand);
      follow(stmt.body);
    }
  }

  void follow(const Block &block) {
    for (const Stmt &stmt : block)
      if (frame->flow)
        follow(stmt);
  }

  const ReachQuery &query;
  const Positions &positions;
  const std::vector<const Variable *> &parameters;
  Frame *frame = nullptr;
  std::map<const Variable *, ValueTree> tables;
  uint64_t steps = 0;
  /// The sources of all indices, and of all tests that spared a path.
  uint64_t decisive = 0;
  Reaches found;
};

} // namespace

Reaches findReaches(const ReachQuery &query, const Positions &positions) {
  return Follower(query, positions).run();
}

} // namespace brcc
