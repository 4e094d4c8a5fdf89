// A checked operation becomes a call of a small function that reports and then does the same.
#include "codegen/passes/Passes.h"
#include "ir/Build.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"
#include "support/Text.h"

#include <algorithm>
#include <cmath>

namespace brcc {
namespace {

using namespace ir;
using Kind = Stmt::Kind;

bool isOrdinary(const Expr &expr) {
  return expr.op == Op::Splat
             ? isOrdinary(expr.operands[0])
             : expr.op == Op::Literal && std::isfinite(expr.real) && expr.real != 0;
}

/// An operation that can turn numbers into a NaN.
struct NanMaker {
  /// As a message shows it, and as part of a function's name.
  std::string shown, name;
};

std::optional<NanMaker> nanMakerOf(const Expr &expr) {
  if (!expr.type.isNumeric() || !isReal(expr.type.scalar) || expr.operands.empty() ||
      !isReal(expr.operands[0].type.scalar))
    return {};
  if (isBinary(expr.op) && std::ranges::none_of(expr.operands, isOrdinary))
    return NanMaker{spellingOf(expr.op), traitsOf(expr.op).name};
  if (expr.op == Op::Fma)
    return NanMaker{"a * b + c", "fma"};
  if (expr.callee && expr.callee->implements)
    return NanMaker{cat(expr.callee->implements->name), cat(expr.callee->implements->name)};
  std::string name(expr.intrinsic ? expr.intrinsic->name : "");
  if (expr.intrinsic && (expr.intrinsic->approximate || name == "sqrt" || name == "fma" ||
                         name == "fmod" || name == "remainder"))
    return NanMaker{name, name};
  return {};
}

Expr isNaN(const Expr &scalar) { return binary(Op::NotEqual, scalar, scalar); }

Stmt reportIf(Expr condition, std::vector<Expr> values) {
  return branch(std::move(condition), {statement(Kind::Report, std::move(values))});
}

class Checker {
public:
  explicit Checker(Module &module) : module(module) {}

  bool run(Function &function) {
    size_t sites = module.sites.size();
    findsRaces = !function.effects.barrier;
    checkBlock(function.body);
    return module.sites.size() != sites;
  }

private:
  /// Builds the statements that report, from the site, the operands and the result.
  using Reports = std::function<Block(const Expr &, const std::vector<Expr> &, const Expr &)>;

  const Variable &variable(std::string name, Type type, Role role) {
    return module.add(Variable{
        .name = std::move(name), .type = std::move(type), .role = role, .writable = false});
  }

  void wrap(Expr &expr, SiteKind kind, std::string text, size_t values, const std::string &what,
            const Reports &reports) {
    const Type &type = expr.operands[0].type;
    const Function *&helper =
        helpers[cat(expr.callee ? expr.callee->name : what, ' ', type.name())];
    if (!helper) {
      Function function{.name = cat("brook_checked_", what, '_', type.name()),
                        .result = expr.type,
                        .synthetic = true};
      function.parameters.push_back(&variable("site", Scalar::UInt, Role::Constant));
      std::vector<Expr> operands;
      for (const Expr &operand : expr.operands) {
        function.parameters.push_back(
            &variable(cat("abcd"[operands.size()]), operand.type, Role::Constant));
        operands.push_back(read(*function.parameters.back()));
      }
      Expr plain = expr, result = read(variable("result", expr.type, Role::Local));
      plain.operands = operands;
      plain.variable = nullptr;
      function.body = reports(read(*function.parameters[0]), operands, result);
      function.body.insert(function.body.begin(), declare(*result.variable, std::move(plain)));
      function.body.push_back(statement(Kind::Return, {result}));
      helper = &module.add(std::move(function));
    }
    Site site{kind, expr.range.first != 0 ? expr.range : statementRange, std::move(text)};
    for (size_t i = 0; i < values; ++i)
      site.values.push_back(expr.operands[i].type.scalar);
    expr.operands.insert(expr.operands.begin(), integer(Scalar::UInt, module.add(std::move(site))));
    expr = call(*helper, std::move(expr.operands));
  }

  void checkIndex(Expr &index, SiteKind kind, const Variable *array) {
    wrap(index, kind, array ? array->name : "array", 2, index.op == Op::Clamp ? "clamp" : "range",
         [](const Expr &site, const std::vector<Expr> &operands, const Expr &) -> Block {
           return {reportIf(unary(Op::Not, node(Op::InRange, Scalar::Bool, operands)),
                            {site, operands[0], operands[1]})};
         });
  }

  static Block reportDivision(const Expr &site, const std::vector<Expr> &operands,
                              const Expr &result) {
    Block block;
    for (unsigned i = 0; i < result.type.width; ++i)
      block.push_back(
          reportIf(binary(Op::Equal, component(operands[1], i), zero(result.type.scalar)),
                   {site, component(operands[0], i)}));
    return block;
  }

  // A NaN that came in was made, and reported, elsewhere. A vector function mixes its components.
  static Block reportNaN(const Expr &site, const std::vector<Expr> &operands, const Expr &result,
                         bool mixes) {
    Block block;
    for (unsigned i = 0; i < result.type.width; ++i) {
      Expr isNew = isNaN(component(result, i));
      std::vector<Expr> values{site};
      for (const Expr &operand : operands) {
        for (unsigned j = 0; j < operand.type.width; ++j)
          if (mixes || j == i)
            isNew = binary(Op::And, std::move(isNew), unary(Op::Not, isNaN(component(operand, j))));
        values.push_back(component(operand, i));
      }
      block.push_back(reportIf(std::move(isNew), std::move(values)));
    }
    return block;
  }

  void check(Expr &expr) {
    if (expr.op == Op::Access || expr.op == Op::Element) {
      const Variable *array = rootOf(expr).variable;
      SiteKind kind = expr.op == Op::Element ? SiteKind::ArrayIndex
                      : array->writable      ? SiteKind::ScatterIndex
                                             : SiteKind::GatherIndex;
      for (Expr &index : expr.operands)
        if (index.op == Op::Clamp)
          checkIndex(index, kind, array);
    } else if (expr.op == Op::InRange && expr.variable && expr.variable->role == Role::Scatter) {
      checkIndex(expr, SiteKind::ScatterIndex, expr.variable);
    } else if (has(expr.op, trait::Divides) && isInteger(expr.type.scalar)) {
      if (expr.operands[1].op != Op::Literal || expr.operands[1].integer == 0)
        wrap(expr, SiteKind::DivideByZero, spellingOf(expr.op), 1, traitsOf(expr.op).name,
             reportDivision);
    } else if (std::optional<NanMaker> maker = nanMakerOf(expr)) {
      bool mixes = expr.op == Op::Call;
      wrap(expr, SiteKind::NotANumber, maker->shown, expr.operands.size(), maker->name,
           [&](auto &site, auto &operands, auto &result) {
             return reportNaN(site, operands, result, mixes);
           });
    }
  }

  void countTurns(Stmt &loop, Block &before) {
    bool inStep = false;
    forEachStmt(loop.body, [&](const Stmt &stmt) {
      inStep |= stmt.kind == Kind::Barrier || (!stmt.operands.empty() && stmt.operands[0].callee &&
                                               stmt.operands[0].callee->effects.barrier);
    });
    auto limitOf = [](bool isFixed) {
      Expr limit = node(Op::TurnLimit, Scalar::ULong);
      limit.payload = isFixed ? TurnLimitKind::Fixed : TurnLimitKind::Current;
      return limit;
    };
    Expr turns = read(variable("turns", Scalar::ULong, Role::Local)), limit = limitOf(inStep);
    before.push_back(declare(*turns.variable, zero(Scalar::ULong)));
    uint32_t site = module.add(Site{SiteKind::EndlessLoop, loop.range, "loop", {Scalar::ULong}});
    Stmt report = reportIf(convert(limit, Scalar::Bool), {integer(Scalar::UInt, site), limit});
    report.body[0].payload = EndsAllLoops{};
    Expr stops = binary(Op::Greater, turns, limitOf(true));
    // Asking whether another loop was stopped takes an atomic, so only some turns do.
    if (!inStep) {
      Expr asks = binary(Op::Equal, binary(Op::BitAnd, turns, integer(Scalar::ULong, 255)),
                         integer(Scalar::ULong, 2));
      stops = binary(Op::Or, stops, binary(Op::And, asks, binary(Op::Greater, turns, limit)));
    }
    loop.body.insert(loop.body.begin(),
                     {assign(turns, binary(Op::Add, turns, integer(Scalar::ULong, 1))),
                      branch(stops, {report, statement(Kind::Break)})});
  }

  void checkBlock(Block &block) {
    Block checked;
    for (Stmt &stmt : block) {
      if (stmt.range.first != 0)
        statementRange = stmt.range;
      if (stmt.kind == Kind::Assign && stmt.operands[0].op == Op::Access && findsRaces &&
          stmt.operands[0].variable->role == Role::Scatter) {
        Expr claim = stmt.operands[0];
        claim.op = Op::Claim;
        claim.type = Type::none();
        claim.payload = SiteNumber{module.add(Site{SiteKind::ScatterRace,
                                                   stmt.range,
                                                   claim.variable->name,
                                                   {Scalar::ULong, Scalar::ULong}})};
        checked.push_back(statement(Kind::Evaluate, listOf(std::move(claim))));
      }
      for (Expr &operand : stmt.operands)
        forEachNode(operand, [&](Expr &expr) { check(expr); });
      checkBlock(stmt.body);
      checkBlock(stmt.other);
      if (stmt.kind == Kind::Loop)
        countTurns(stmt, checked);
      checked.push_back(std::move(stmt));
    }
    block = std::move(checked);
  }

  Module &module;
  std::unordered_map<std::string, const Function *> helpers;
  Range statementRange;
  /// A barrier can order two writes to one place.
  bool findsRaces = true;
};

} // namespace

void addChecks(Module &module) {
  Checker checker(module);
  Pass pass(module, [&](Function &function) { return checker.run(function); });
  for (Kernel &kernel : module.kernels) {
    kernel.checked = &pass(*kernel.function);
    for (Kernel &part : kernel.parts)
      part.checked = &pass(*part.function);
  }
}

} // namespace brcc
