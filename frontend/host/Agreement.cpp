// Has the host compiler check each guess that a kernel rests on.
#include "frontend/host/Host.h"

#include <algorithm>

namespace brcc {
namespace {

/// Ranges that do not overlap, in order.
struct Ranges : std::map<uint32_t, uint32_t> {
  bool holds(uint32_t token) const {
    auto after = upper_bound(token);
    return after != begin() && token <= std::prev(after)->second;
  }
  /// Whether one runs on from the token before this one.
  bool crosses(uint32_t token) const { return holds(token) && !contains(token); }
  bool startsWithin(uint32_t first, uint32_t last) const {
    return lower_bound(first) != lower_bound(last);
  }
};

std::string checkOf(const Source &source, const GuessedMacro &macro, uint32_t use) {
  return fill("#ifdef $name\n#define BROOK_AS_READ$parameters $body\n$line"
              "static_assert(__builtin_strcmp(BROOK_TEXT($name$parameters), "
              "BROOK_TEXT(BROOK_AS_READ$parameters)) == 0, $message);\n"
              "#undef BROOK_AS_READ\n#endif\n",
              {{"name", macro.name},
               {"parameters", macro.parameters},
               {"body", macro.body},
               {"line", source.lineDirective(source[use].location)},
               {"message", stringLiteral(phraseText(phrase::MacroDiffers, macro.name, macro.body,
                                                    phrase::UseSameFlags))}});
}

std::string checkOf(const Source &source, const GuessedConditional &conditional) {
  // Code that only brcc keeps may be as harmless as an assertion.
  bool isMild = conditional.isTaken && !conditional.hasAlternative;
  return cat("#if !(", conditional.outcome, ")\n", source.lineDirective(conditional.location),
             "#pragma GCC ", isMild ? "warning " : "error ",
             stringLiteral(phraseText(phrase::BranchDiffers, phrase::UseSameFlags)), "\n#endif\n");
}

} // namespace

std::string agreementChecks(const Source &source, const Outline &outline, const Analysis &analysis,
                            const Edits &edits) {
  Ranges kernels, declarations;
  for (const Outline::Kernel &kernel : outline.kernels)
    kernels[kernel.range.first] = kernel.range.last;
  for (const auto &[first, range] : analysis.declarations)
    declarations[first] = range.last;

  std::string checks;
  for (const GuessedMacro &macro : source.guessedMacros) {
    auto use = std::ranges::find_if(macro.uses, [&](uint32_t token) {
      if (kernels.holds(token) || declarations.holds(token))
        return true;
      ir::Range call = source.callOf(token);
      bool isGone = edits.contains(token) && edits.at(token).replacement &&
                    edits.contains(call.last) && edits.at(call.last).replacement &&
                    call.last - call.first < 4;
      return source[token].fromMacro && isWrittenOut(edits, call) && !isGone;
    });
    if (use != macro.uses.end())
      checks += checkOf(source, macro, *use);
  }
  if (!checks.empty())
    checks.insert(0, "#define BROOK_TEXT(...) BROOK_QUOTED(__VA_ARGS__)\n#define BROOK_QUOTED(...) "
                     "#__VA_ARGS__\n");

  for (size_t i = 0; i < source.conditionals.size(); ++i) {
    const GuessedConditional &each = source.conditionals[i];
    bool cuts = kernels.crosses(each.first) || kernels.crosses(each.end) ||
                declarations.crosses(each.first) || declarations.crosses(each.end);
    // A host compiler that skips the kernels too has nothing to disagree with.
    bool choosesDeclaration = each.hasAlternative &&
                              declarations.startsWithin(each.first, each.end) &&
                              !kernels.startsWithin(each.first, each.end);
    if (each.isGuess && (cuts || choosesDeclaration || edits.skipsKernels.contains(i)))
      checks += checkOf(source, each);
  }
  return checks;
}

} // namespace brcc
