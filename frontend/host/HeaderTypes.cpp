// The declarations that a generated header needs before it can offer its kernels.
#include "frontend/host/Host.h"
#include "frontend/syntax/BuiltinTypes.h"
#include "frontend/syntax/Context.h"
#include "ir/Intrinsics.h"

#include <algorithm>

namespace brcc {
namespace {

using ir::Range;

class HeaderWriter {
public:
  HeaderWriter(const Source &source, const Outline &outline, const Analysis &analysis)
      : source(source), outline(outline), analysis(analysis) {
    for (uint32_t origin : analysis.launchedTypes)
      if (auto next = analysis.declarations.upper_bound(origin);
          next != analysis.declarations.begin())
        need(std::prev(next)->second);
    while (!pending.empty()) {
      std::string_view name = pending.back();
      pending.pop_back();
      for (const Outline::Table *table :
           {&outline.candidates, &outline.functions, &outline.completions})
        if (auto found = table->find(name); found != table->end())
          for (const DeclaredName &each : found->second)
            if (analysis.declarations.contains(each.range.first) ||
                (each.isTag && each.isTemplate) ||
                (each.kind == DeclaredName::Kind::Function && table == &outline.functions &&
                 isPrototypeOfUsed(each)))
              need(each.range);
    }
  }

  bool declares(uint32_t token) const {
    auto next = needed.upper_bound(token);
    return next != needed.begin() && token <= std::prev(next)->second.last;
  }

  std::string text(const std::function<std::optional<std::string>(uint32_t)> &inclusionOf) {
    std::set<std::string> included;
    std::string declarations;
    for (const auto &[first, range] : needed)
      if (std::optional<std::string> directive = inclusionOf(first); !directive)
        declarations += guarded(range);
      else if (included.insert(*directive).second)
        declarations += *directive;
    return join(std::vector(preamble.begin(), preamble.end()), "") + declarations;
  }

private:
  bool isPrototypeOfUsed(const DeclaredName &name) const {
    std::string_view spelled = source[name.token].text;
    auto isUsed = [&](const DeclaredName &other) {
      return analysis.declarations.contains(other.range.first) &&
             source.spelling({other.token, source.skip(other.token + 1) - 1}) ==
                 source.spelling({name.token, source.skip(name.token + 1) - 1});
    };
    return source[name.range.last] == ";" && outline.functions.contains(spelled) &&
           std::ranges::any_of(outline.functions.at(spelled), isUsed);
  }

  /// Whether a word means something that the header can have too.
  bool isAvailable(uint32_t token) const {
    std::string_view name = source[token].text;
    if (source[token - 1].isOneOf(".", "->") || !isName(source[token]) || builtinType(name))
      return true;
    if (name == "std")
      return ir::findIntrinsic(source[token + 2].text) || isStandardType(source[token + 2].text);
    for (const Outline::Table *table : {&outline.candidates, &outline.functions})
      if (auto found = table->find(name); found != table->end())
        return std::ranges::all_of(found->second, [&](const DeclaredName &each) {
          return analysis.declarations.contains(each.range.first);
        });
    const SystemName &system = source.system(name);
    bool isForeign = system.isMacro || system.isGlobalOf(SystemName::Owner::Included) ||
                     (system.spaces.contains("std") && outline.usesStandard(name, token));
    return !isForeign || system.isGlobalOf(SystemName::Owner::CLibrary) || system.isImplicitMacro;
  }

  /// A method stays if kernels use it, or if it needs nothing that only its own file has.
  bool keeps(const FunctionHead &method) const {
    bool isUsed = analysis.methods.contains(method.range.first);
    for (uint32_t i = method.range.first; i <= method.range.last; ++i)
      if (outline.declares(source[i].text, DeclaredName::Kind::Kernel)
              ? source[i + 1] == "(" && !source[i - 1].isOneOf(".", "->") && i != method.name
              : !isUsed && !isAvailable(i))
        return false;
    return true;
  }

  void need(Range range) {
    if (!needed.emplace(range.first, range).second)
      return;
    for (uint32_t i = range.first; i <= range.last; ++i) {
      if (auto gap = dropped.find(i); gap != dropped.end()) {
        i = gap->second;
        continue;
      }
      if (uint32_t brace = source[i].isOneOf("struct", "class") ? braceOfRecord(source, i) : 0)
        for (const FunctionHead &method : Members(source, brace).functions)
          if (!keeps(method))
            dropped[method.range.first] = method.range.last;
      // An operator is mentioned by its symbol.
      bool mayBeOperator = outline.operators.contains(source[i].text);
      if ((source[i].isWord() || mayBeOperator) && mentioned.insert(source[i].text).second)
        pending.push_back(source[i].text);
    }
  }

  std::string spelling(Range range) {
    std::string text;
    for (uint32_t i = range.first; i <= range.last; ++i) {
      if (auto gap = dropped.find(i); gap != dropped.end()) {
        i = gap->second;
        continue;
      }
      const Token &token = source[i];
      if (i > range.first && (token.fromMacro || token.begin != source[i - 1].end))
        text += ' ';
      if (auto call = analysis.sharedMath.find(i); call != analysis.sharedMath.end()) {
        preamble.insert("#include <brook/SharedMath.h>\n");
        i = call->second;
        text += sharedMathName(source, outline, i);
        continue;
      }
      bool lacksStd = source[i + 1].isOneOf("<", "(") && !source[i - 1].isOneOf("::", ".", "->") &&
                      source.system(token.text).spaces.contains("std") &&
                      !outline.names.contains(token.text) &&
                      (source[i + 1] == "<" || token.isOneOf("swap", "make_pair")) &&
                      outline.usesStandard(token.text, i);
      if (lacksStd || token == "std" || token.text.ends_with("_t"))
        preamble.insert(
            "#include <algorithm>\n#include <array>\n#include <cmath>\n#include <cstdint>\n"
            "#include <limits>\n#include <utility>\n");
      if (analysis.scalarIntrinsics.contains(token.text))
        preamble.insert(cat("using ::brook::scalar_intrinsics::", token.text, ";\n"));
      text += cat(lacksStd ? "::std::" : "", token.text);
    }
    return text;
  }

  std::string guarded(Range range) {
    std::vector<DeclaredName> names = namesIn(source, range, [](std::string_view) { return true; });
    std::optional<FunctionHead> head = readFunctionHead(source, range.first);
    std::string declaration = spelling(range);
    // The variables that follow a struct's braces are not the header's.
    if (uint32_t tag = names.empty() || !names[0].isTag ? 0 : names[0].token;
        source[tag + 1] == "{" && source[range.first] != "typedef" &&
        source[source.skip(tag + 1)].isWord() && source[source.skip(tag + 1)] != "__attribute__") {
      declaration =
          spelling({tag - 1 - (source[tag - 2] == "enum"), source.closerOf(tag + 1)}) + ';';
      names.resize(1);
    } else if (head && head->body != 0 && !head->isTemplate() && !head->has(source, "inline")) {
      declaration.insert(head->isSpecialisation() ? declaration.find('>') + 1 : 0, " inline ");
    }
    const Namespaces &namespaces = outline.namespaces;
    if (std::string space = join(namespaces.pathOf(namespaces.at(range.first)), "::");
        !space.empty()) {
      declaration = cat("namespace ", space, " { ", declaration, " }");
      // Earlier headers had no namespaces, so their users leave them out.
      for (const DeclaredName &each : names)
        if (auto all = outline.candidates.find(source[each.token].text);
            all != outline.candidates.end() && !head &&
            std::ranges::all_of(all->second, [&](const DeclaredName &other) {
              return namespaces.at(other.token) == namespaces.at(each.token);
            }))
          declaration +=
              cat("\nnamespace brook_unqualified { using ::", space, "::", source[each.token].text,
                  "; }\nusing namespace brook_unqualified;");
    }
    // Several .br files may each declare the same struct.
    std::string guard = cat("BROOK_DECLARED_", std::hash<std::string>()(declaration));
    return cat("#ifndef ", guard, "\n#define ", guard, '\n', declaration, "\n#endif\n");
  }

  const Source &source;
  const Outline &outline;
  const Analysis &analysis;
  std::map<uint32_t, Range> needed;
  /// The last token of each method that is left out, by its first.
  std::map<uint32_t, uint32_t> dropped;
  std::set<std::string_view> mentioned;
  std::vector<std::string_view> pending;
  std::set<std::string> preamble;
};

} // namespace

void describeHeader(const Source &source, const Outline &outline, const Analysis &analysis,
                    const Edits &edits, const std::string &outputFolder, ir::HostCode &code) {
  HeaderWriter writer(source, outline, analysis);
  code.headerTypes = writer.text(inclusionsFor(source, edits, outputFolder));
  std::vector<const KernelInfo *> kernels;
  for (const auto &[name, info] : analysis.kernels)
    if (info.defined)
      kernels.push_back(&info);
  std::ranges::sort(kernels, {}, &KernelInfo::first);
  for (const KernelInfo *info : kernels) {
    std::string_view name = source[info->name].text;
    // A header's users may have their own struct of a name that it never declared before.
    bool offersCalls = !isSystemFunction(source, name) &&
                       std::ranges::all_of(info->calledTypes, [&](uint32_t origin) {
                         return writer.declares(origin);
                       });
    code.kernels.push_back({&info->host, offersCalls, analysis.kernels.count(name) == 1});
  }
}

} // namespace brcc
