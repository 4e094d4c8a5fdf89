// No device can run a recursive function. If it is `constexpr`, brcc runs it in place of each call.
#include "frontend/sema/Analyzer.h"

namespace brcc {

/// Whether the current function is `constexpr`, and has no effect but its result.
bool Analyzer::mayBeRecursive() const {
  return context->instance && !context->isKernel &&
         qualifier(context->syntax->specifiers, "constexpr") &&
         !context->function.result.isVoid() && !context->returnsPlace &&
         std::ranges::none_of(context->parameters, [](const ir::Variable *each) {
           return each->writable || each->isIndexed();
         });
}

const Variant *Analyzer::recursiveVariant(const Instance &instance, const Bindings &bindings,
                                          Range use) {
  auto refuse = [&] {
    std::string name = nameOf(instance);
    report(diag::Recursion, use) << name
                                 << (callStack.back() == name
                                         ? ""
                                         : phraseText(phrase::ThroughKernel, callStack.back()));
  };
  if (context->instance != &instance || !bindings.empty() || !mayBeRecursive()) {
    refuse();
    return nullptr;
  }
  if (!context->itself) {
    context->recursive = &recursiveFunctions.emplace_back();
    context->recursive->result = context->function.result;
    context->recursive->parameters.assign(context->parameters.begin(), context->parameters.end());
    context->itself = {.function = context->recursive, .isSound = true};
    context->recursion = errorsOf(refuse);
  }
  return &*context->itself;
}

/// Replaces a call by its result. If that is not yet known, the caller may be run early in its
/// turn.
Value Analyzer::runEarly(Value call, const Instance &callee, const Variant &variant, Range use) {
  if (std::optional<ir::Expr> result = knownValue({}, call.expr)) {
    result->type.nominal = call.type().nominal;
    return std::move(*result);
  }
  auto refuse = [&] { repeat(variant.recursion, callee, use); };
  if (!mayBeRecursive()) {
    refuse();
    return {};
  }
  if (context->recursion.empty())
    context->recursion = errorsOf(refuse);
  return call;
}

} // namespace brcc
