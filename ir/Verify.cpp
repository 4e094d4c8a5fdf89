// Checks the rules that passes and emitters rely on. A module's reader relies on it too, so it
// assumes only that the pointers in a tree are null or valid.
#include "ir/Analysis.h"
#include "ir/Atomics.h"
#include "ir/Intrinsics.h"
#include "ir/Terms.h"
#include "ir/Walk.h"
#include "support/Text.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace brcc::ir {
namespace {

using Kind = Stmt::Kind;

struct Fault {
  const char *text;
  const char *node;
};

template <class NodeKind> void require(NodeKind kind, bool holds, const char *otherwise) {
  if (!holds)
    throw Fault{otherwise, traitsOf(kind).name};
}

template <class Range> bool allHave(const Range &operands, const Type &type) {
  return std::ranges::all_of(operands, [&](const Expr &operand) { return operand.type == type; });
}

bool isWholeNumber(const Type &type) { return type.isScalar() && isInteger(type.scalar); }
bool isIndex(const Type &type) { return type.isNumeric() && type.scalar == Scalar::Index; }

bool indexes(const Expr &expr, size_t more) {
  return expr.variable->isIndexed() && expr.operands.size() == expr.variable->rank + more &&
         allHave(expr.operands, Scalar::Index);
}

bool picksAmong(const Expr &expr, unsigned components) {
  const Type &from = expr.operands[0].type;
  return expr.type.isNumeric() && from.isVector() && from.scalar == expr.type.scalar &&
         std::ranges::max(std::get<Components>(expr.payload)) < components;
}

bool constructs(const Expr &expr) {
  const Type &type = expr.type;
  const std::vector<Expr> &members = expr.operands;
  if (type.isArray())
    return members.size() <= type.extents[0] && allHave(members, type.element());
  if (!type.record)
    return type.isVector() && members.size() == type.width && allHave(members, type.scalar);
  const std::vector<Field> &fields = type.record->fields;
  return members.size() <= fields.size() &&
         std::ranges::equal(members, std::span(fields).first(members.size()), {}, &Expr::type,
                            &Field::type);
}

bool passesArguments(const Expr &call) {
  return std::ranges::equal(
      call.operands, call.callee->parameters, [](const Expr &argument, const Variable *parameter) {
        bool isWhole =
            parameter->isIndexed() || parameter->isReference() || parameter->role == Role::Shared;
        unsigned rank = argument.op == Op::Variable ? argument.variable->rank : 0;
        return argument.type == parameter->type && rank == parameter->rank &&
               (!isWhole || argument.op == Op::Variable) &&
               ((parameter->role != Role::Array && !parameter->writable) ||
                rootOf(argument).op == Op::Variable);
      });
}

bool operates(const Expr &expr) {
  const Type &type = expr.operands[0].type;
  bool needsIntegers = has(expr.op, trait::Bitwise | trait::Shifts) || expr.op == Op::Remainder;
  return type.isNumeric() && !isFixed(type.scalar) && allHave(expr.operands, type) &&
         expr.type == (isComparison(expr.op) ? type.with(Scalar::Bool) : type) &&
         (!needsIntegers || isInteger(type.scalar)) &&
         (!has(expr.op, trait::Logical) || type.scalar == Scalar::Bool);
}

bool isWellTyped(const Expr &expr) {
  const Type &type = expr.type;
  const std::vector<Expr> &operands = expr.operands;
  const Type &first = operands.empty() ? type : operands[0].type;
  if (has(expr.op, trait::Operator))
    return operates(expr);
  switch (expr.op) {
  case Op::Literal: return type.isScalar();
  case Op::Zero:
  case Op::Unset: return !type.isVoid();
  case Op::Variable: return type == expr.variable->type;
  case Op::Field:
    return first.isRecord() && expr.fieldNumber() < first.record->fields.size() &&
           type == expr.field().type;
  case Op::Swizzle: return picksAmong(expr, first.width);
  case Op::Shuffle: return allHave(operands, type) && picksAmong(expr, 2 * first.width);
  case Op::Element:
    return first.isArray() && type == first.element() && operands[1].type == Scalar::Index &&
           (operands[1].op != Op::Literal ||
            static_cast<uint64_t>(operands[1].integer) < first.extents[0]);
  case Op::Access: return indexes(expr, 0) && type == expr.variable->type;
  case Op::Claim: return indexes(expr, 0);
  case Op::Load: return indexes(expr, 1) && type.isScalar();
  case Op::Extent:
  case Op::Stride:
    return expr.axis() < expr.variable->rank && expr.variable->role != Role::Buffer &&
           type == Scalar::Index;
  case Op::Clamp:
  case Op::InRange:
    return isWholeNumber(first) && operands[1].type == Scalar::Index &&
           type == (expr.op == Op::Clamp ? Scalar::Index : Scalar::Bool);
  case Op::Convert: return type.isNumeric() && first.isNumeric() && first.width == type.width;
  case Op::Splat: return type.isVector() && first == type.scalar;
  case Op::Construct: return constructs(expr);
  case Op::Select:
    return first.isNumeric() && first.scalar == Scalar::Bool && !type.isVoid() &&
           (first.width == 1 || (type.isNumeric() && first.width == type.width)) &&
           allHave(std::span(operands).subspan(1), type);
  case Op::Fma: return type.isNumeric() && isReal(type.scalar) && allHave(operands, type);
  case Op::Intrinsic:
    return !expr.intrinsic->expand && operands.size() == expr.intrinsic->parameterNames().size() &&
           first.isNumeric() && allHave(operands, first) &&
           type == resultOf(*expr.intrinsic, first);
  case Op::Call: return type == expr.callee->result && passesArguments(expr);
  case Op::TurnLimit: return type == Scalar::ULong;
  case Op::Word: return first == Type(Scalar::UChar, 4) && type == Scalar::UInt;
  case Op::AnyLane: return first == Type(Scalar::Bool, laneCount) && type == Scalar::Bool;
  case Op::Permute:
    return first == type && type.size() == 4 * laneCount &&
           operands[1].type == Type(Scalar::Int, laneCount);
  case Op::LoadLanes: return type.isNumeric() && isIndex(first) && isIndex(operands[1].type);
  case Op::WorkItem: return type == Scalar::Index;
  case Op::Window:
    return expr.variable->role == Role::Buffer && type == expr.variable->type &&
           std::ranges::all_of(operands, isWholeNumber, &Expr::type);
  default: return false; // the operators
  }
}

bool isPlace(const Expr &expr) {
  const Expr &root = rootOf(expr);
  return (root.op == Op::Access || (root.op == Op::Variable && !root.variable->isIndexed())) &&
         root.variable->role != Role::Table;
}

/// In a buffer, or in a variable that is a plain array of scalars.
bool startsRun(const Expr &first) {
  if (first.op == Op::Access)
    return first.variable->role == Role::Buffer;
  return first.op == Op::Element && first.operands[0].op == Op::Variable &&
         first.operands[0].variable->role == Role::Local && first.type.isScalar() &&
         first.type.scalar != Scalar::Bool;
}

bool isRun(const Expr &array, const Expr &first, const Stmt &stmt) {
  return array.op == Op::Variable && array.type.isArray() && startsRun(first) &&
         array.type.element() == first.type &&
         array.type.size() % std::get<Alignment>(stmt.payload).bytes == 0;
}

bool storesLanes(const std::vector<Expr> &operands) {
  return !operands.empty() && startsRun(operands[0]) &&
         std::ranges::equal(std::span(operands).subspan(1), scalarsOf(operands[0].type),
                            [](const Expr &lanes, ScalarAt member) {
                              return lanes.type == Type(member.scalar, laneCount);
                            });
}

class Verifier {
public:
  explicit Verifier(const Function &function)
      : function(function), visible(function.parameters.begin(), function.parameters.end()) {}

  void run() { block(function.body, false); }

private:
  /// Only a callee or the log takes a whole stream.
  void expression(const Expr &expr, bool mayBeStream) {
    const Traits &traits = traitsOf(expr.op);
    auto check = [&](bool holds, const char *otherwise) { require(expr.op, holds, otherwise); };
    for (const Expr &operand : expr.operands)
      expression(operand, expr.op == Op::Call);
    check(traits.operands == Traits::many || expr.operands.size() == size_t(traits.operands),
          "has the wrong number of operands");
    check(expr.payload.index() == traits.payload, "has the wrong payload");
    check(has(expr.op, trait::NamesVariable) == (expr.variable != nullptr) ||
              expr.op == Op::InRange,
          "names a variable, or fails to");
    check((expr.op == Op::Call) == (expr.callee != nullptr) &&
              (expr.op == Op::Intrinsic) == (expr.intrinsic != nullptr),
          "names a function, or fails to");
    check(!expr.variable || expr.variable->role == Role::Table || visible.contains(expr.variable),
          "uses a variable outside its scope");
    check(expr.op != Op::Variable || mayBeStream || !expr.variable->isIndexed(),
          "takes a stream for a value");
    check(!expr.type.isError() && isWellTyped(expr), "is badly typed");
    check(!function.isEntry || !expr.callee || !expr.callee->effects.reports || logs > 0,
          "may report, but no log is open");
  }

  bool isWellFormed(const Stmt &stmt) const {
    const std::vector<Expr> &operands = stmt.operands;
    switch (stmt.kind) {
    case Kind::Declare:
      return stmt.variable && stmt.variable->type == operands[0].type &&
             !stmt.variable->type.isVoid() && !visible.contains(stmt.variable) &&
             (operands[0].op == Op::Window
                  ? operands[0].operands.size() == 2 * stmt.variable->rank + 1
                  : !stmt.variable->isIndexed());
    case Kind::Assign: return isPlace(operands[0]);
    case Kind::Evaluate: return operands[0].op == Op::Call || operands[0].op == Op::Claim;
    case Kind::If:
    case Kind::Loop: return operands[0].type == Scalar::Bool;
    case Kind::Switch: return isWholeNumber(operands[0].type);
    case Kind::Case:
      return std::ranges::all_of(operands, [](const Expr &each) { return each.op == Op::Literal; });
    case Kind::Break: return loops + switches > 0;
    case Kind::Continue: return mayContinue;
    case Kind::Return:
      return function.result.isVoid() ? operands.empty()
                                      : operands.size() == 1 && allHave(operands, function.result);
    case Kind::Leave: return std::ranges::count(labels, stmt.label()) == 1;
    case Kind::Atomic:
      return operands.size() == (stmt.atomic() == Atomic::CompareExchange ? 3 : 2) &&
             isPlace(operands[0]) && operands[0].type.isScalar() &&
             (!isBitwise(stmt.atomic()) || isWholeNumber(operands[0].type)) &&
             allHave(operands, operands[0].type) &&
             (!stmt.variable ||
              (visible.contains(stmt.variable) && stmt.variable->type == operands[0].type));
    case Kind::Report:
      if (operands.empty() || operands.size() > 4)
        return false;
      [[fallthrough]];
    case Kind::Print: return std::ranges::all_of(operands, &Type::isScalar, &Expr::type);
    case Kind::Store:
      return operands.size() >= 2 && operands[0].type == operands[1].type &&
             operands[0].op == (operands.size() == 2 ? Op::Load : Op::LoadLanes);
    case Kind::LoadRun: return isRun(operands[0], operands[1], stmt);
    case Kind::StoreRun: return isRun(operands[1], operands[0], stmt);
    case Kind::StoreLanes: return storesLanes(operands);
    case Kind::Prefetch: return operands[0].op == Op::Access && operands[1].type == Scalar::Index;
    case Kind::OpenLog:
      return operands[0].op == Op::Variable && operands[0].variable->role == Role::Buffer &&
             operands[1].type == Scalar::ULong;
    case Kind::Scope:
    case Kind::Barrier:
    case Kind::FlushStores: break;
    }
    return true;
  }

  void statement(const Stmt &stmt, bool inSwitch) {
    const Traits &traits = traitsOf(stmt.kind);
    auto check = [&](bool holds, const char *otherwise) { require(stmt.kind, holds, otherwise); };
    for (const Expr &operand : stmt.operands)
      expression(operand, stmt.kind == Kind::OpenLog);
    check(traits.operands == Traits::many || stmt.operands.size() == size_t(traits.operands),
          "has the wrong number of operands");
    check(stmt.payload.index() == traits.payload ||
              (stmt.carries<NoPayload>() && has(stmt.kind, trait::MayLackPayload)),
          "has the wrong payload");
    check((stmt.body.empty() || has(stmt.kind, trait::HasBlocks)) &&
              (stmt.other.empty() || stmt.kind == Kind::If || stmt.kind == Kind::Loop),
          "holds statements");
    check(!stmt.variable || stmt.kind == Kind::Declare || stmt.kind == Kind::Atomic,
          "names a variable");
    check(inSwitch == (stmt.kind == Kind::Case), "is out of place");
    check(stmt.kind != Kind::Assign || stmt.operands[0].type == stmt.operands[1].type,
          "changes the type");
    check(isWellFormed(stmt), "is malformed");
    forEachWritten(stmt, [&](const Variable *written) {
      check(written->writable || std::ranges::count(function.parameters, written) == 0,
            "changes a parameter that is read-only");
    });

    loops += stmt.kind == Kind::Loop;
    switches += stmt.kind == Kind::Switch;
    labels.push_back(stmt.kind == Kind::Scope ? stmt.label() : 0);
    bool outside = std::exchange(mayContinue, mayContinue || stmt.kind == Kind::Loop);
    block(stmt.body, stmt.kind == Kind::Switch);
    mayContinue = outside && stmt.kind != Kind::Loop;
    block(stmt.other, false);
    mayContinue = outside;
    labels.pop_back();
    switches -= stmt.kind == Kind::Switch;
    loops -= stmt.kind == Kind::Loop;
  }

  void block(const Block &statements, bool inSwitch) {
    for (const Stmt &stmt : statements) {
      statement(stmt, inSwitch);
      if (stmt.kind == Kind::Declare)
        visible.insert(stmt.variable);
      logs += stmt.kind == Kind::OpenLog;
    }
    for (const Stmt &stmt : statements) {
      if (stmt.kind == Kind::Declare)
        visible.erase(stmt.variable);
      logs -= stmt.kind == Kind::OpenLog;
    }
  }

  const Function &function;
  std::unordered_set<const Variable *> visible;
  std::vector<uint32_t> labels;
  unsigned loops = 0, switches = 0, logs = 0;
  /// In the body of the nearest loop, and not in its step.
  bool mayContinue = false;
};

auto countParts(const Kernel &kernel, const Variable &vout, Role part) {
  return std::ranges::count_if(kernel.function->parameters, [&](const Variable *each) {
    return each->source == &vout && each->role == part;
  });
}

bool isPartOfVout(const Variable &part) {
  return part.writable && part.source && part.source->role == Role::Vout && part.rank <= 1 &&
         part.type == (part.role == Role::VoutItems ? part.source->type : Type(Scalar::UInt));
}

bool mayBeLaunchedWith(const Kernel &kernel, const Variable &parameter) {
  const Type &type = parameter.type;
  if (parameter.source && std::ranges::count(kernel.function->parameters, parameter.source) != 1)
    return false;
  if (parameter.extentAxis && (parameter.role != Role::Constant || type != Scalar::Int))
    return false;
  bool isElement = !type.isArray() && !type.contains(Scalar::Bool) && !type.contains(Scalar::Index);
  switch (parameter.role) {
  case Role::Constant:
  case Role::Input:
  case Role::Iterator:
  case Role::Gather: return isElement && !parameter.writable;
  case Role::Output:
  case Role::Scatter:
  case Role::Reduce: return isElement && parameter.writable;
  case Role::Vout:
    return isElement && parameter.writable &&
           countParts(kernel, parameter, Role::VoutCursor) == 1 &&
           countParts(kernel, parameter, Role::VoutItems) == 1 &&
           countParts(kernel, parameter, Role::VoutTickets) <= 1;
  case Role::VoutCursor:
  case Role::VoutItems:
  case Role::VoutTickets: return isPartOfVout(parameter);
  case Role::IndexOf: return type == Type(Scalar::Float, 4) && !parameter.writable;
  case Role::Instance: return type == Type(Scalar::Int, 4) && !parameter.writable;
  case Role::InstanceInGroup: return type == Type(Scalar::Int, 4) && kernel.hasGroups();
  case Role::Shared: return kernel.hasGroups();
  case Role::Local:
  case Role::Table:
  case Role::Array:
  case Role::Buffer:
  case Role::Arguments: break;
  }
  return false;
}

using Signature = std::vector<std::tuple<Role, Type, unsigned>>;

bool isPartWith(const Kernel &part, const Signature &signature) {
  return part.parts.empty() && !part.hasGroups() && verify(part).empty() &&
         std::ranges::equal(part.function->parameters, signature, {}, [](const Variable *each) {
           return std::tuple(each->role, each->type, each->rank);
         });
}

bool hasFittingParts(const Kernel &kernel) {
  const std::vector<const Variable *> results = resultsOf(*kernel.function);
  if (kernel.parts.size() != (results.size() > 1 ? 3 : 2) ||
      !kernel.parts[part::fold].isReduction())
    return false;
  const Type &totals = kernel.parts[part::fold].function->find(Role::Reduce)->type;
  Signature terms, unpack{{Role::Input, totals, 0}};
  for (const Variable *each : kernel.function->parameters)
    if (each->role == Role::Reduce)
      unpack.emplace_back(Role::Output, each->type, 0);
    else if (!each->writable)
      terms.emplace_back(each->role, each->type, each->rank);
    else
      return false;
  terms.emplace_back(Role::Output, totals, 0);
  return std::ranges::any_of(kernel.function->parameters, &Variable::isInput) &&
         isPartWith(kernel.parts[part::terms], terms) &&
         isPartWith(kernel.parts[part::fold], {unpack[0], {Role::Reduce, totals, 0}}) &&
         (results.size() == 1 ? totals == results[0]->type
                              : totals.record &&
                                    std::ranges::equal(totals.record->fields, results, {},
                                                       &Field::type, &Variable::type) &&
                                    isPartWith(kernel.parts[part::unpack], unpack));
}

bool isSoundReduction(const Kernel &kernel) {
  return !kernel.hasGroups() &&
         (kernel.parts.empty() ? hasOperatorSignature(*kernel.function) : hasFittingParts(kernel));
}

} // namespace

std::string verify(const Kernel &kernel) {
  const Function &function = *kernel.function;
  bool isSound = function.result.isVoid() && !function.synthetic &&
                 std::ranges::count(kernel.groupSize, 0U) % 3 == 0 &&
                 (kernel.isReduction() ? isSoundReduction(kernel) : kernel.parts.empty()) &&
                 std::ranges::all_of(function.parameters, [&](const Variable *each) {
                   return mayBeLaunchedWith(kernel, *each) &&
                          std::ranges::count(function.parameters, each) == 1;
                 });
  return isSound ? "" : cat('\'', function.name, "' cannot be launched");
}

std::string verify(const Function &function) {
  try {
    Verifier(function).run();
  } catch (const Fault &fault) {
    return cat("in '", function.name, "', a node '", fault.node, "' ", fault.text);
  }
  return "";
}

} // namespace brcc::ir
