// Writes the kernels that stand in for a reduction with terms.
#include "ir/Terms.h"
#include "ir/Build.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>

namespace brcc::ir {
namespace {

using enum Combination;

/// The type in which arithmetic on a scalar is done.
Scalar workingScalarOf(Scalar scalar) {
  return isFixed(scalar) ? Scalar::Float : std::max(scalar, Scalar::Int);
}

// An element that may make no update starts where a loop in C would. One that surely does starts
// from a value that even -0 and NaN replace, so that it contributes exactly its term.
Expr realStartOf(const Update &update, Scalar scalar, bool assumesFinite) {
  const bool isExact = update.isCertain && !update.subtracts && !update.compares && !assumesFinite;
  const double far = !assumesFinite ? INFINITY : scalar == Scalar::Float ? FLT_MAX : DBL_MAX;
  if (update.combination == Min || update.combination == Max)
    return real(scalar, isExact ? NAN : update.combination == Min ? far : -far);
  return real(scalar, isExact && update.combination == Add ? -0.0 : 0.0);
}

Expr startOf(const Update &update, Scalar scalar, bool assumesFinite) {
  const Combination how = update.combination;
  if (how == Multiply || how == And)
    return number(scalar, 1);
  if (isReal(scalar))
    return realStartOf(update, scalar, assumesFinite);
  return integer(scalar, how == Min      ? static_cast<int64_t>(highestOf(scalar))
                         : how == Max    ? lowestOf(scalar)
                         : how == BitAnd ? -1
                                         : 0);
}

// fmin and fmax would leave the sign of a zero to the device.
Expr chosen(Combination how, const Expr &a, const Expr &b) {
  if (!isReal(a.type.scalar))
    return apply(how == Min ? "$min" : "$max", {a, b});
  Expr isBetter = binary(how == Min ? Op::Less : Op::Greater, b, a);
  return select(binary(Op::Or, std::move(isBetter), binary(Op::NotEqual, a, a)), b, a);
}

Expr combined(Combination how, const Expr &a, const Expr &b) {
  switch (how) {
  case None: break;
  case Add: return binary(Op::Add, a, b);
  case Multiply: return binary(Op::Multiply, a, b);
  case Min:
  case Max: return chosen(how, a, b);
  case BitAnd: return binary(Op::BitAnd, a, b);
  case BitOr: return binary(Op::BitOr, a, b);
  case BitXor: return binary(Op::BitXor, a, b);
  case And:
  case Or:
    return binary(how == And ? Op::And : Op::Or, convert(a, Scalar::Bool),
                  convert(b, Scalar::Bool));
  }
  return a;
}

class Splitter {
public:
  Splitter(Module &module, const Function &reduction, std::span<const Update> updates)
      : module(module), reduction(reduction), updates(updates), results(resultsOf(reduction)),
        totals(totalsType()) {}

  /// Runs the body on variables of its own, which hold the element's terms in the end.
  Kernel terms(bool assumesFinite) {
    Function function = head();
    std::map<const Variable *, const Variable *> own{{nullptr, nullptr}};
    std::vector<Expr> arguments, values;
    const Update *update = updates.data();
    for (const Variable *parameter : reduction.parameters) {
      Variable &copy = module.add(*parameter);
      own[parameter] = &copy;
      arguments.push_back(read(copy));
      if (parameter->role != Role::Reduce) {
        copy.source = own.at(copy.source);
        function.parameters.push_back(&copy);
        continue;
      }
      copy.role = Role::Local;
      values.push_back(read(copy));
      function.body.push_back(declare(copy, zero(copy.type)));
      for (const Expr &scalar : scalarsIn(read(copy)))
        function.body.push_back(
            assign(scalar, startOf(*update++, scalar.type.scalar, assumesFinite)));
    }
    function.body.push_back(
        statement(Stmt::Kind::Evaluate, {call(reduction, std::move(arguments))}));
    // As with an operator, what nothing updates then keeps the first element's value.
    if (hasOperatorSignature(reduction)) {
      const std::vector<Expr> places = scalarsIn(values[0]),
                              inputs = scalarsIn(read(*function.find(Role::Input)));
      for (size_t i = 0; i < places.size(); ++i)
        if (updates[i].combination == None)
          function.body.push_back(assign(places[i], inputs[i]));
    }
    const Expr output = addParameter(function, totalsName(), totals, Role::Output);
    for (size_t i = 0; i < values.size(); ++i)
      function.body.push_back(assign(resultIn(output, i), values[i]));
    return {&module.add(std::move(function))};
  }

  Kernel fold() {
    Function function = head();
    const std::vector<Expr> terms = scalarsIn(addParameter(function, "terms", totals, Role::Input)),
                            places = scalarsIn(
                                addParameter(function, totalsName(), totals, Role::Reduce));
    for (size_t i = 0; i < places.size(); ++i) {
      const Scalar scalar = places[i].type.scalar, working = workingScalarOf(scalar);
      Expr value =
          combined(updates[i].combination, convert(places[i], working), convert(terms[i], working));
      function.body.push_back(assign(places[i], convert(std::move(value), scalar)));
      function.body.back().range = reduction.range;
    }
    return {&module.add(std::move(function))};
  }

  Kernel unpack() {
    Function function = head();
    const Expr input = addParameter(function, totalsName(), totals, Role::Input);
    for (size_t i = 0; i < results.size(); ++i)
      function.body.push_back(
          assign(addParameter(function, results[i]->name, results[i]->type, Role::Output),
                 resultIn(input, i)));
    return {&module.add(std::move(function))};
  }

  bool hasSeveralResults() const { return results.size() > 1; }

private:
  Type totalsType() {
    if (!hasSeveralResults())
      return results[0]->type;
    Record &record = module.records.emplace_back(Record{.name = reduction.name + "_totals"});
    for (const Variable *result : results)
      record.add(result->name, result->type);
    return Type(record);
  }

  std::string totalsName() const { return hasSeveralResults() ? "totals" : results[0]->name; }
  Expr resultIn(const Expr &all, size_t number) const {
    return hasSeveralResults() ? field(all, number) : all;
  }

  /// Messages about a part name the reduction.
  Function head() const { return {.name = reduction.name, .range = reduction.range}; }

  Expr addParameter(Function &function, std::string name, const Type &type, Role role) {
    function.parameters.push_back(&module.add(Variable{.name = std::move(name),
                                                       .type = type,
                                                       .role = role,
                                                       .range = reduction.range,
                                                       .writable = role != Role::Input,
                                                       .overwritten = role == Role::Output}));
    return read(*function.parameters.back());
  }

  Module &module;
  const Function &reduction;
  const std::span<const Update> updates;
  const std::vector<const Variable *> results;
  const Type totals;
};

} // namespace

const char *spellingOf(Combination combination) {
  switch (combination) {
  case None: break;
  case Add: return "+";
  case Multiply: return "*";
  case Min: return "min";
  case Max: return "max";
  case BitAnd: return "&";
  case BitOr: return "|";
  case BitXor: return "^";
  case And: return "&&";
  case Or: return "||";
  }
  return "";
}

bool hasOperatorSignature(const Function &reduction) {
  const Variable *input = reduction.find(Role::Input), *result = reduction.find(Role::Reduce);
  return input && result && input->type == result->type &&
         std::ranges::all_of(reduction.parameters, [&](const Variable *each) {
           if (each->extentAxis)
             return each->source && each->source->role == Role::Gather;
           return each == input || each == result || each->role == Role::Constant ||
                  each->role == Role::Gather;
         });
}

std::vector<Kernel> partsOf(Module &module, const Function &reduction,
                            std::span<const Update> updates, bool assumesFinite) {
  Splitter splitter(module, reduction, updates);
  std::vector<Kernel> parts{splitter.terms(assumesFinite), splitter.fold()};
  if (splitter.hasSeveralResults())
    parts.push_back(splitter.unpack());
  return parts;
}

std::vector<const Variable *> resultsOf(const Function &reduction) {
  std::vector<const Variable *> results = reduction.parameters;
  std::erase_if(results, [](const Variable *each) { return each->role != Role::Reduce; });
  return results;
}

std::vector<const Kernel *> launchedKernels(const Module &module) {
  std::vector<const Kernel *> kernels;
  for (const Kernel &kernel : module.kernels) {
    if (kernel.parts.empty())
      kernels.push_back(&kernel);
    for (const Kernel &part : kernel.parts)
      kernels.push_back(&part);
  }
  return kernels;
}

} // namespace brcc::ir
