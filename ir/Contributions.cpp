// Finds out whether a reduction only updates its results by terms. It runs the body on facts in
// place of values. A scalar that *carries* a result is that result, combined with some terms. It
// may be copied, widened or combined with another term, and each result must carry itself
// throughout.
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Terms.h"
#include "ir/Walk.h"

#include <algorithm>
#include <map>
#include <utility>

namespace brcc::ir {
namespace {

using Kind = Stmt::Kind;
using Why = Misuse::Kind;

/// A *slot* is one scalar of the results.
struct Fact {
  enum class Is : uint8_t {
    Counterpart, ///< the input's scalar that lies where the slot does
    Carrier,
    Mixed, ///< it carries the slot on only some paths
  } is;
  size_t slot;
  /// It has taken in a term on every path.
  bool isUpdated = false;
  /// Its last mention in the source.
  Range where{};

  bool readsResult() const { return is != Is::Counterpart; }
  bool operator==(const Fact &other) const {
    return is == other.is && slot == other.slot && isUpdated == other.isUpdated;
  }
};

/// Of a value, by offset. A scalar without one reads no result.
using Facts = std::map<uint64_t, Fact>;
using Variables = std::map<const Variable *, Facts>;
/// Nothing where the body cannot get.
using State = std::optional<Variables>;

const Fact *resultIn(const Facts &facts) {
  auto found = std::ranges::find_if(facts, [](auto &each) { return each.second.readsResult(); });
  return found == facts.end() ? nullptr : &found->second;
}

Facts slice(const Facts &whole, uint64_t start, uint64_t size) {
  Facts part;
  for (auto each = whole.lower_bound(start); each != whole.lower_bound(start + size); ++each)
    part.emplace(each->first - start, each->second);
  return part;
}

void paste(Facts &whole, uint64_t start, uint64_t size, const Facts &part) {
  whole.erase(whole.lower_bound(start), whole.lower_bound(start + size));
  for (const auto &[offset, fact] : part)
    whole.emplace(start + offset, fact);
}

const Fact *componentOf(const Facts &facts, const Type &type, unsigned component) {
  auto found = facts.find(component * sizeOf(type.scalar));
  return found == facts.end() ? nullptr : &found->second;
}

Facts either(const Facts &a, const Facts &b) {
  Facts joined;
  for (const auto &[own, others] : {std::pair(&a, &b), std::pair(&b, &a)})
    for (auto [offset, fact] : *own) {
      auto other = others->find(offset);
      if (other != others->end() && other->second.is == fact.is && other->second.slot == fact.slot)
        fact.isUpdated &= other->second.isUpdated;
      else if (fact.readsResult())
        fact = {Fact::Is::Mixed, fact.slot, false, fact.where};
      else
        continue;
      joined.emplace(offset, fact);
    }
  return joined;
}

void merge(State &state, State other) {
  if (!state || !other) {
    if (other)
      state = std::move(other);
    return;
  }
  for (const auto &[variable, facts] : *other)
    state->try_emplace(variable);
  for (auto &[variable, facts] : *state)
    facts = either(facts, (*other)[variable]);
  std::erase_if(*state, [](const auto &each) { return each.second.empty(); });
}

bool isAsWide(Scalar to, Scalar from) {
  if (isReal(to))
    return !isReal(from) || to >= from;
  return to == from ||
         (isInteger(to) && isInteger(from) && to != Scalar::Bool && sizeOf(to) >= sizeOf(from));
}

/// The value before it was read from a fixed-point number, or rounded to one; or else itself.
const Expr &beforeScaling(const Expr &expr) {
  const Expr *inner = expr.operands.data();
  if (expr.op == Op::Divide && inner->op == Op::Convert && isFixed(inner->operands[0].type.scalar))
    return inner->operands[0];
  if (expr.op != Op::Convert || !isFixed(expr.type.scalar))
    return expr;
  for (const Op step : {Op::Intrinsic, Op::Multiply, Op::Intrinsic, Op::Intrinsic}) {
    if (inner->op != step)
      return expr;
    inner = inner->operands.data();
  }
  return *inner;
}

const Expr &beforeWidening(const Expr &expr) {
  if (&beforeScaling(expr) != &expr)
    return beforeWidening(beforeScaling(expr));
  const bool widens =
      expr.op == Op::Splat ||
      (expr.op == Op::Convert && isAsWide(expr.type.scalar, expr.operands[0].type.scalar));
  return widens ? beforeWidening(expr.operands[0]) : expr;
}

/// Whether `chosen` is the value that was compared, perhaps converted to another type.
bool isCompared(const Expr &chosen, const Expr &compared) {
  const Expr &a = beforeWidening(chosen), &b = beforeWidening(compared);
  if (a.op == Op::Literal && b.op == Op::Literal)
    return sameTree(a, convert(b, a.type.scalar));
  return sameTree(a, b) || (a.op == Op::Convert && isCompared(a.operands[0], b));
}

/// What `test ? a : b` is, if the test compares those two.
Combination choiceBy(const Expr &test, const Expr &a, const Expr &b) {
  if (!has(test.op, trait::Orders) || test.type.width != a.type.width)
    return Combination::None;
  const bool isLess = test.op == Op::Less || test.op == Op::LessEqual;
  for (const bool swaps : {false, true})
    if (isCompared(a, test.operands[swaps]) && isCompared(b, test.operands[!swaps]))
      return isLess != swaps ? Combination::Min : Combination::Max;
  return Combination::None;
}

std::vector<const Expr *> conjunctsOf(const Expr &condition) {
  if (condition.op != Op::And)
    return {&condition};
  std::vector<const Expr *> all = conjunctsOf(condition.operands[0]);
  std::ranges::copy(conjunctsOf(condition.operands[1]), std::back_inserter(all));
  return all;
}

/// An `if` that only takes the lesser or greater of two values, as one statement with a select.
std::optional<Stmt> asChoice(const Stmt &branch, const Stmt *next) {
  if (branch.body.size() != 1 || branch.other.size() > 1 || branch.body[0].operands.empty())
    return {};
  Stmt choice = branch.body[0];
  const bool assigns = choice.kind == Kind::Assign;
  const Stmt *other = !branch.other.empty() ? branch.other.data() : assigns ? nullptr : next;
  if ((!assigns && (choice.kind != Kind::Return || !other)) ||
      (other && (other->kind != choice.kind ||
                 (assigns && !sameTree(other->operands[0], choice.operands[0])))))
    return {};
  Expr &value = choice.operands.back();
  const Expr &otherwise = other ? other->operands.back() : choice.operands[0];
  if (std::ranges::all_of(conjunctsOf(branch.operands[0]), [&](const Expr *test) {
        return choiceBy(*test, value, otherwise) == Combination::None;
      }))
    return {};
  value = select(branch.operands[0], value, otherwise);
  return choice;
}

bool isFma(const Expr &expr) {
  return expr.op == Op::Fma || (expr.intrinsic && expr.intrinsic->name == "fma");
}

Combination combinationOf(const Expr &expr) {
  using enum Combination;
  static const std::map<Op, Combination> operators{
      {Op::Add, Add},     {Op::Subtract, Add},  {Op::Multiply, Multiply}, {Op::BitAnd, BitAnd},
      {Op::BitOr, BitOr}, {Op::BitXor, BitXor}, {Op::And, And},           {Op::Or, Or}};
  if (auto found = operators.find(expr.op); found != operators.end())
    return found->second;
  const std::string_view name = expr.intrinsic ? expr.intrinsic->name : "";
  if (name == "fmin" || name == "$min")
    return Min;
  return name == "fmax" || name == "$max" ? Max : isFma(expr) ? Add : None;
}

/// Whether it matters how often a term is taken in.
bool countsEachTime(Combination how) {
  return how == Combination::Add || how == Combination::Multiply || how == Combination::BitXor;
}

/// The number that a conversion to a truth value tests, or else the expression itself.
const Expr &beforeTruth(const Expr &expr) {
  return expr.op == Op::NotEqual && sameTree(expr.operands[1], zero(expr.operands[1].type))
             ? expr.operands[0]
             : expr;
}

class Follower {
public:
  explicit Follower(const Function &reduction) : reduction(reduction), here(reduction.range) {}

  /// Throws a Misuse.
  Contributions run() {
    Contributions found{.isOperator = hasOperatorSignature(reduction)};
    state.emplace();
    for (const Variable *result : resultsOf(reduction))
      for (const auto [scalar, offset] : scalarsOf(result->type)) {
        (*state)[result].emplace(offset, Fact{Fact::Is::Carrier, slots.size()});
        if (found.isOperator)
          (*state)[reduction.find(Role::Input)].emplace(offset,
                                                        Fact{Fact::Is::Counterpart, slots.size()});
        slots.push_back({result, offset, scalar});
      }
    runFunction(reduction);
    for (Slot &slot : slots) {
      slot.update.isCertain = state && state->at(slot.result).at(slot.offset).isUpdated;
      const bool takesCounterpart = slot.isInWholeArray
                                        ? slot.counterparts > 0
                                        : slot.update.isCertain && slot.counterparts == 1;
      found.isOperator &=
          slot.update.combination == Combination::None || (takesCounterpart && !slot.hasOtherTerms);
      found.updates.push_back(slot.update);
    }
    found.constant = constant;
    return found;
  }

private:
  struct Slot {
    const Variable *result;
    uint64_t offset;
    Scalar scalar;
    Update update{};
    /// Of its terms. A constant that an operator takes in is neither.
    unsigned counterparts = 0;
    bool hasOtherTerms = false;
    /// Only a loop over its array updates it, whatever the input holds.
    bool isInWholeArray = true;
    /// The statement that first updates it.
    Range first{};
  };

  /// One call of a function.
  struct Frame {
    State onReturn, onBreak, onContinue;
    std::optional<Facts> returned;
    /// A loop that runs again starts from what it found before, or nested ones would take for ever.
    std::map<const Stmt *, State> loopHeads;
  };

  /// Counts one construct around the statement that runs, while it lives.
  struct Within {
    explicit Within(unsigned &count, bool counts = true) : count(count), before(count) {
      count += counts;
    }
    ~Within() { count = before; }
    unsigned &count;
    const unsigned before;
  };

  Misuse misuse(Why why, const Fact &fact) const {
    return {why, fact.where.first != 0 ? fact.where : here, slots[fact.slot].result};
  }

  void requireNoResult(const Facts &facts, Why why) const {
    if (const Fact *fact = resultIn(facts))
      throw misuse(why, *fact);
  }

  void test(const Expr &condition) {
    try {
      requireNoResult(evaluate(condition), Why::Tested);
    } catch (Misuse &found) {
      found.kind = found.kind == Why::Read ? Why::Tested : found.kind;
      throw;
    }
  }

  /// The element that an index stands for, if that is known.
  std::optional<uint64_t> valueOf(const Expr &index) {
    if (index.op == Op::Literal)
      return index.integer;
    requireNoResult(evaluate(index), Why::Read);
    for (const auto &[tree, value] : assumedIndices)
      if (sameTree(*tree, index))
        return value;
    return {};
  }

  Facts evaluate(const Expr &expr) {
    Facts facts = factsOf(expr);
    if (expr.range.first != 0 && rootOf(expr).op == Op::Variable)
      for (auto &[offset, fact] : facts)
        fact.where = expr.range;
    return facts;
  }

  Facts factsOf(const Expr &expr) {
    if (expr.op == Op::Variable) {
      auto found = state->find(expr.variable);
      return found == state->end() ? Facts() : found->second;
    }
    if (expr.op == Op::Field)
      return slice(evaluate(expr.operands[0]), expr.field().offset, expr.type.size());
    if (expr.op == Op::Element)
      return elementOf(expr);
    if (&beforeScaling(expr) != &expr)
      return copied(expr, beforeScaling(expr));
    if (expr.op == Op::Swizzle || expr.op == Op::Splat || expr.op == Op::Convert)
      return copied(expr, expr.operands[0]);
    if (&beforeTruth(expr) != &expr)
      return copied(expr, beforeTruth(expr));
    if (expr.op == Op::Construct)
      return constructed(expr);
    if (expr.op == Op::Select)
      return selected(expr);
    if (expr.op == Op::Call)
      return called(expr);
    return combined(expr, combinationOf(expr), expr.type);
  }

  Facts elementOf(const Expr &expr) {
    const Facts array = evaluate(expr.operands[0]);
    const uint64_t size = expr.type.size();
    const std::optional<uint64_t> index = valueOf(expr.operands[1]);
    Facts facts = slice(array, index.value_or(0) * size, size);
    for (uint64_t i = 1; !index && !array.empty() && i < expr.operands[0].type.extents[0]; ++i)
      facts = either(facts, slice(array, i * size, size));
    return facts;
  }

  /// Each component is one of the operand's, perhaps converted.
  Facts copied(const Expr &expr, const Expr &operand) {
    const Facts given = evaluate(operand);
    Facts facts;
    for (unsigned i = 0; i < expr.type.width; ++i) {
      const Fact *fact = componentOf(given, operand.type,
                                     expr.op == Op::Swizzle ? expr.component(i)
                                     : expr.op == Op::Splat ? 0
                                                            : i);
      if (fact && isAsWide(expr.type.scalar, slots[fact->slot].scalar))
        facts.emplace(i * sizeOf(expr.type.scalar), *fact);
      else if (fact && fact->readsResult())
        throw misuse(Why::Read, *fact);
    }
    return facts;
  }

  Facts constructed(const Expr &expr) {
    Facts facts;
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const uint64_t size = expr.operands[i].type.size();
      paste(facts, expr.type.isRecord() ? expr.type.record->fields[i].offset : i * size, size,
            evaluate(expr.operands[i]));
    }
    return facts;
  }

  /// Gives a value of `type` in which each carrier among the operands has taken in the others.
  Facts combined(const Expr &expr, Combination how, const Type &type) {
    std::vector<const Expr *> operands;
    std::vector<Facts> given;
    for (const Expr &operand : expr.operands) {
      operands.push_back(has(expr.op, trait::Logical) ? &beforeTruth(operand) : &operand);
      given.push_back(evaluate(*operands.back()));
      if (how == Combination::None || (isFma(expr) && given.size() < 3) ||
          (expr.op == Op::Subtract && given.size() == 2))
        requireNoResult(given.back(), Why::Read);
    }
    if (countsEachTime(how) && resultIn(given.back()) && !resultIn(given[0]))
      if (const Expr &bare = firstWithoutConstants(expr); &bare != operands[0]) {
        given[0] = evaluate(bare);
        constant = here;
      }
    Facts facts;
    for (unsigned i = 0; how != Combination::None && i < type.width; ++i) {
      const Fact *carrier = componentOf(given.back(), operands.back()->type, i),
                 *term = componentOf(given[0], operands[0]->type, i);
      if (term && term->readsResult())
        std::swap(carrier, term);
      if (carrier && carrier->readsResult())
        facts.emplace(i * sizeOf(type.scalar), updated(*carrier, term, how, expr));
    }
    return facts;
  }

  Fact updated(Fact carrier, const Fact *term, Combination how, const Expr &expr) {
    if (term && term->readsResult())
      throw misuse(Why::Read, *term);
    Slot &slot = slots[carrier.slot];
    Update &update = slot.update;
    if (update.combination != how && update.combination != Combination::None)
      throw Misuse{Why::TwoCombinations, here, slot.result, update.combination, how};
    const Scalar scalar = expr.operands[0].type.scalar;
    if ((how == Combination::Min || how == Combination::Max) && isInteger(scalar) &&
        (lowestOf(scalar) > lowestOf(slot.scalar) || highestOf(scalar) < highestOf(slot.scalar)))
      throw Misuse{Why::OtherOrder, here, slot.result, how, how, slot.scalar, scalar};
    if (std::exchange(update.combination, how) == Combination::None)
      slot.first = here;
    update.compares |= isComparison(expr.op);
    update.subtracts |=
        expr.op == Op::Subtract || (isFma(expr) && expr.operands[0].op == Op::Negate);
    // A fixed-point number saturates and rounds, which only these survive in any grouping.
    if (isFixed(slot.scalar) && how != Combination::Min && how != Combination::Max &&
        (how != Combination::Add || update.subtracts))
      throw misuse(Why::Read, carrier);
    noteTerm(slot, term && term->slot == carrier.slot, expr);
    carrier.isUpdated = true;
    return carrier;
  }

  void noteTerm(Slot &slot, bool isCounterpart, const Expr &expr) {
    const auto constants =
        std::ranges::count_if(expr.operands, [&](const Expr &each) { return isUniform(each); });
    slot.hasOtherTerms |= slot.first.first != here.first;
    slot.isInWholeArray &= loops > 0 && openIndices > 0 && conditions == 0 && !frame->onReturn;
    if (isCounterpart && expr.op != Op::Subtract && !isFma(expr))
      ++slot.counterparts;
    else if (countsEachTime(slot.update.combination) && constants + 1 == std::ssize(expr.operands))
      constant = here;
    else
      slot.hasOtherTerms = true;
  }

  /// The `x` of `x * c * r`, which is an operator as `r * x * c` is; or else the first operand.
  const Expr &firstWithoutConstants(const Expr &expr) const {
    const Expr *first = expr.operands.data();
    while (first->op == expr.op && has(expr.op, trait::Commutes) &&
           isUniform(first->operands[0]) != isUniform(first->operands[1]))
      first = &first->operands[isUniform(first->operands[0])];
    return *first;
  }

  /// Whether it is made of literals and the reduction's own constants and gathers.
  bool isUniform(const Expr &expr) const {
    bool uniform = true;
    forEachNode(expr, [&](const Expr &part) {
      uniform &= !part.variable || part.variable->value ||
                 ((part.variable->role == Role::Constant || part.variable->role == Role::Gather) &&
                  std::ranges::count(reduction.parameters, part.variable) != 0);
    });
    return uniform;
  }

  Facts selected(const Expr &expr) {
    const Expr &whenTrue = expr.operands[1], &whenFalse = expr.operands[2];
    const std::vector<const Expr *> tests = conjunctsOf(expr.operands[0]);
    const bool onlyChooses =
        tests.size() == 1 && choiceBy(*tests[0], whenTrue, whenFalse) != Combination::None;
    const Within condition(conditions, !onlyChooses);
    std::optional<Facts> chosen;
    for (const Expr *each : tests)
      if (Combination how = choiceBy(*each, whenTrue, whenFalse);
          how != Combination::None && !chosen)
        chosen = combined(*each, how, expr.type);
      else
        test(*each);
    if (!chosen)
      return either(evaluate(whenTrue), evaluate(whenFalse));
    // The arms must not lose bits of a result either.
    evaluate(whenTrue);
    const Facts otherwise = evaluate(whenFalse);
    return onlyChooses ? *chosen : either(*chosen, otherwise);
  }

  Facts called(const Expr &call) {
    const std::vector<const Variable *> &parameters = call.callee->parameters;
    Variables passed;
    for (size_t i = 0; i < parameters.size(); ++i)
      if (Facts facts = evaluate(call.operands[i]); !facts.empty())
        passed.emplace(parameters[i], std::move(facts));
    if (passed.empty())
      return {};
    const Range statement = here;
    State outer = std::exchange(state, std::move(passed));
    auto indices = std::exchange(assumedIndices, {});
    Facts returned = runFunction(*call.callee);
    assumedIndices = std::move(indices);
    State after = std::exchange(state, std::move(outer));
    here = statement;
    for (size_t i = 0; after && i < parameters.size(); ++i)
      if (parameters[i]->writable && !parameters[i]->isIndexed())
        assignTo(call.operands[i], [&] { return (*after)[parameters[i]]; });
    return returned;
  }

  Facts runFunction(const Function &function) {
    Frame own;
    Frame *outer = std::exchange(frame, &own);
    walk(function.body);
    merge(state, std::move(own.onReturn));
    frame = outer;
    return own.returned.value_or(Facts());
  }

  /// Of a place whose indices are known, within its variable.
  uint64_t offsetOf(const Expr &place) {
    if (!isPartOfOperand(place))
      return 0;
    return offsetOf(place.operands[0]) + (place.op == Op::Field ? place.field().offset
                                          : place.op == Op::Element
                                              ? *valueOf(place.operands[1]) * place.type.size()
                                              : place.component(0) * place.type.size());
  }

  void store(const Expr &place, const Facts &value) {
    if (place.op == Op::Swizzle && place.type.width > 1) {
      const uint64_t size = sizeOf(place.type.scalar);
      for (unsigned i = 0; i < place.type.width; ++i)
        store(component(place, i), slice(value, i * size, size));
      return;
    }
    const Variable *variable = rootOf(place).variable;
    const uint64_t start = offsetOf(place), size = place.type.size();
    Facts &whole = (*state)[variable];
    if (std::ranges::count(reduction.parameters, variable) != 0)
      for (const auto &[offset, old] : slice(whole, start, size)) {
        auto now = value.find(offset);
        if (now == value.end() || now->second.is != Fact::Is::Carrier)
          throw Misuse{Why::Overwritten, here, variable};
        if (now->second.slot != old.slot)
          throw misuse(Why::Read, now->second);
      }
    paste(whole, start, size, value);
  }

  /// An index that is not known is tried with each of its values.
  template <class Value> void assignTo(const Expr &place, const Value &value) {
    const Expr *open = &place;
    while (isPartOfOperand(*open) && (open->op != Op::Element || valueOf(open->operands[1])))
      open = open->operands.data();
    if (open->op == Op::Variable)
      return store(place, assumedIndices.empty() ? value() : either(value(), evaluate(place)));
    if (!resultIn(evaluate(rootOf(place)))) {
      requireNoResult(value(), Why::Read);
      state->erase(rootOf(place).variable);
      return;
    }
    const Within index(openIndices);
    for (uint32_t i = 0; i < open->operands[0].type.extents[0]; ++i) {
      assumedIndices.emplace_back(&open->operands[1], i);
      assignTo(place, value);
      assumedIndices.pop_back();
    }
  }

  void walk(const Block &block) {
    for (size_t i = 0; state && i < block.size(); ++i) {
      const Stmt *next = i + 1 < block.size() ? &block[i + 1] : nullptr;
      const std::optional<Stmt> choice =
          block[i].kind == Kind::If ? asChoice(block[i], next) : std::nullopt;
      step(choice ? *choice : block[i]);
    }
  }

  void step(const Stmt &stmt) {
    if (stmt.range.first != 0)
      here = stmt.range;
    switch (stmt.kind) {
    case Kind::Declare: return store(read(*stmt.variable), evaluate(stmt.operands[0]));
    case Kind::Assign:
      return assignTo(stmt.operands[0], [&] { return evaluate(stmt.operands[1]); });
    case Kind::Evaluate: return void(evaluate(stmt.operands[0]));
    case Kind::If: return stepBranch(stmt);
    case Kind::Loop: return stepLoop(stmt);
    case Kind::Switch: return stepSwitch(stmt);
    case Kind::Break: return merge(frame->onBreak, std::exchange(state, {}));
    case Kind::Continue: return merge(frame->onContinue, std::exchange(state, {}));
    case Kind::Return: return stepReturn(stmt);
    default:
      for (const Expr &operand : stmt.operands)
        requireNoResult(evaluate(operand), Why::Read);
      walk(stmt.body);
    }
  }

  void stepReturn(const Stmt &stmt) {
    for (const Expr &operand : stmt.operands) {
      const Facts value = evaluate(operand);
      frame->returned = frame->returned ? either(*frame->returned, value) : value;
    }
    merge(frame->onReturn, std::exchange(state, {}));
  }

  void stepBranch(const Stmt &branch) {
    test(branch.operands[0]);
    const Within condition(conditions);
    State other = state;
    walk(branch.body);
    std::swap(state, other);
    walk(branch.other);
    merge(state, std::move(other));
  }

  void stepLoop(const Stmt &loop) {
    bool varies = jumpsOut(loop.body, Kind::Break) || jumpsOut(loop.body, Kind::Continue);
    forEachNode(loop.operands[0],
                [&](const Expr &part) { varies |= part.variable && part.variable->isInput(); });
    const Within repetition(loops), condition(conditions, varies);
    State outerBreak = std::exchange(frame->onBreak, {}),
          outerContinue = std::exchange(frame->onContinue, {});
    State &head = frame->loopHeads[&loop];
    merge(head, std::move(state));
    for (State before; before != head;) {
      state = before = head;
      test(loop.operands[0]);
      walk(loop.body);
      merge(state, std::exchange(frame->onContinue, {}));
      walk(loop.other);
      merge(head, std::move(state));
    }
    state = head;
    merge(state, std::exchange(frame->onBreak, std::move(outerBreak)));
    frame->onContinue = std::move(outerContinue);
  }

  void stepSwitch(const Stmt &choice) {
    test(choice.operands[0]);
    const Within condition(conditions);
    const State start = std::exchange(state, {});
    State outerBreak = std::exchange(frame->onBreak, {});
    for (const Stmt &each : choice.body) {
      merge(state, start);
      walk(each.body);
    }
    if (std::ranges::none_of(choice.body, &Stmt::carries<DefaultCase>))
      merge(state, start);
    merge(state, std::exchange(frame->onBreak, std::move(outerBreak)));
  }

  const Function &reduction;
  std::vector<Slot> slots;
  State state;
  Frame *frame = nullptr;
  /// The statement that runs.
  Range here;
  std::optional<Range> constant;
  unsigned loops = 0, conditions = 0, openIndices = 0;
  std::vector<std::pair<const Expr *, uint64_t>> assumedIndices;
};

} // namespace

Contributions findContributions(const Function &reduction) {
  try {
    return Follower(reduction).run();
  } catch (const Misuse &misuse) {
    return {.misuse = misuse};
  }
}

} // namespace brcc::ir
