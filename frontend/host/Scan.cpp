// One pass over the host code's tokens, which follows its scopes.
#include "frontend/host/Declaration.h"
#include "frontend/host/Variables.h"
#include "frontend/syntax/Classify.h"

#include <algorithm>
#include <utility>

namespace brcc {
namespace {

using Kind = HostVariable::Kind;

class Scanner {
public:
  Scanner(const Source &source, const Outline &outline, const Analysis &analysis,
          Diagnostics &diagnostics, Edits &edits)
      : source(source), outline(outline), analysis(analysis), diagnostics(diagnostics),
        edits(edits) {
    for (const ir::Record &record : analysis.module.records)
      if (!record.hostName.empty())
        records[record.name] = records[record.hostName] = ir::Type(record);
  }

  void run() {
    auto kernel = outline.kernels.begin();
    for (uint32_t i = 1; i < source.size() && !diagnostics.full(); ++i) {
      if (kernel != outline.kernels.end() && i == kernel->range.first) {
        replaceKernel(*kernel);
        i = kernel++->range.last;
      } else if (source[i].isWord() || source[i] == "::") {
        word(i);
      } else if (source[i].kind == Token::Kind::Number) {
        number(i);
      } else {
        bracket(i);
      }
    }
  }

private:
  void replaceKernel(const Outline::Kernel &kernel) {
    edits.remove(source, kernel.range);
    auto info = analysis.kernels.find(source[kernel.name].text);
    if (info == analysis.kernels.end() || !info->second.function ||
        !info->second.notLaunchable.empty())
      return;
    // Each file that includes a kernel has its own, unless a prototype says that others call it.
    if (!kernel.defined)
      prototyped.insert(info->first);
    bool isIncluded = source[kernel.name].file != 0 && !prototyped.contains(info->first);
    edits[kernel.range.first].hole = {kernel.defined ? ir::Hole::Kind::Stubs
                                                     : ir::Hole::Kind::Prototypes,
                                      info->second.function, info->second.isStatic || isIncluded};
  }

  // A function's parameters stay in scope for its body; a `for`'s variables, to the end of its
  // block.
  void bracket(uint32_t i) {
    const Token &token = source[i];
    if (token.isOneOf("(", "{", "[")) {
      brackets.push_back(i);
      if (token == "{" ? !std::exchange(bodyFollows, false)
                       : token == "(" && source[i - 1] != "for")
        scopes.open();
    } else if (!brackets.empty() && source.closerOf(brackets.back()) == i) {
      bool isFor = source[brackets.back() - 1] == "for";
      brackets.pop_back();
      if (token == ")" && brackets.empty() && i > oldBody)
        oldBody = braceAfterOldParameters(source, i);
      bodyFollows = i < oldBody || (token == ")" && !isFor && source[i + 1] == "{");
      if (token == "}" || (token == ")" && !isFor && !bodyFollows))
        scopes.close();
    }
  }

  // The old compilers read numbers with strtol and printed them anew, so no host compiler ever saw
  // an invalid octal number such as 09.
  void number(uint32_t i) {
    std::string_view text = source[i].text;
    if (text[0] != '0' || text.find_first_of("89") == std::string_view::npos ||
        text.find_first_not_of("0123456789uUlL") != std::string_view::npos)
      return;
    std::string octal(text.substr(0, text.find_first_of("89")));
    diagnostics.report(diag::PreprocessorWarning, at(i))
        << phraseText(phrase::NotOctal, text, octal);
    edits.replace(at(i), octal);
  }

  /// Such a macro may make a string of it, as libraries do with OpenCL C.
  bool isArgumentOfSystemMacro(uint32_t i) const {
    uint32_t opener = source.openerAround(i);
    return source[opener] == "(" && source.system(source[opener - 1].text).isMacro;
  }

  void word(uint32_t i) {
    const Token &token = source[i], &previous = source[i - 1];
    if (token == "kernel" && source[i + 1] == "void" && isKernelKeyword(source, i) &&
        !isArgumentOfSystemMacro(i))
      diagnostics.report(diag::NestedKernel, at(i));
    if (i > specifiersEnd && !previous.isOneOf(".", "->", "::"))
      declaration(readDeclaration(source, outline, i));
    if (token == "::")
      return;
    if (declared.erase(i) || previous.isOneOf(".", "->", "::"))
      return;
    // Any other way to declare this name hides what was known of it.
    bool mayDeclare =
        (previous.isWord() && !previous.isOneOf("return", "else", "do")) ||
        (previous.isOneOf(">", "*", "&", "&&") &&
         source[i + 1].isOneOf("=", ";", ",", ")", "{", ":", "[") &&
         (source[i - 2] == ">" || (source[i - 2].isWord() && !scopes.find(source[i - 2].text)))) ||
        (previous == ">" && source[i + 1] == "(") || (previous == "[" && source[i - 2] == "auto");
    if (mayDeclare && !(brackets.empty() && source[i + 1] == "(") && !isKeyword(token.text) &&
        !builtinType(token.text) && !source[i + 1].isWord())
      scopes.declare(token.text, {});
    else if (!mayDeclare && !scopes.find(token.text))
      mention(i);
  }

  void mention(uint32_t i) {
    bool isCall = source[i + 1] == "(" && !brackets.empty();
    if (isCall && source[i].isOneOf("streamRead", "streamWrite") && !outer.declares(source[i].text))
      calls.checkTransfer(i);
    auto kernel = analysis.kernels.find(source[i].text);
    if (kernel == analysis.kernels.end() || !kernel->second.function)
      return;
    if (isCall && !outer.declares(source[i].text))
      calls.checkKernelCall(i, kernel->second);
    if (isCall && source[i - 1].isOneOf(";", "{", "}", ")", ":", "else", "do") &&
        !outer.declares(source[i].text) && kernel->second.function->hostName != source[i].text &&
        kernel->second.notLaunchable.empty())
      edits.replace(at(i), kernel->second.function->hostName);
    bool isOperator =
        !brackets.empty() &&
        source[brackets.back() - 1].isOneOf("streamGatherOp", "streamScatterOp", "inclusiveScan",
                                            "exclusiveScan", "reduceByKey", "inclusiveScanByKey") &&
        source[i - 1].isOneOf("(", ",") && source[i + 1].isOneOf(",", ")");
    if (!isOperator &&
        !(source[i + 1] == "." && source[i + 2].isOneOf("domainOffset", "domainSize")))
      return;
    if (!kernel->second.notLaunchable.empty() || !kernel->second.defined)
      diagnostics.report(diag::NotLaunchable, at(i))
          << kernel->first
          << (kernel->second.defined ? kernel->second.notLaunchable
                                     : phraseText(phrase::IncludeHeader));
    edits.replace(at(i), "");
    edits[i].hole = {ir::Hole::Kind::Controls, kernel->second.function};
  }

  ir::Type typeNamed(const std::string &name) const {
    if (auto record = records.find(name); record != records.end())
      return record->second;
    return outline.names.contains(name) ? ir::Type() : builtinType(name).value_or(ir::Type());
  }

  void declaration(const HostDeclaration &found) {
    // Only a stream's declaration is certain wherever it stands: `a * b` may be a product.
    uint32_t first = found.specifiers.first;
    bool inFor = source[source.openerAround(first) - 1] == "for";
    bool startsStatement = source[first - 1].isOneOf("", ";", "{", "}", ":", "(") ||
                           (found.isParameter && source[first - 1] == ",");
    if (found.declarators.empty() || (!startsStatement && !found.hasStreams()) ||
        (found.declarators[0].indirect && scopes.find(found.typeName) &&
         !typeNamed(found.typeName).record))
      return;
    specifiersEnd = found.body ? found.type.last : found.specifiers.last;
    ir::Type type = typeNamed(found.typeName);
    for (const HostDeclaration::Declarator &each : found.declarators) {
      bool isArray = each.isArray || source[each.mark.last + 1] == "[";
      Kind kind = each.isStream()  ? (each.indirect || isArray ? Kind::Unknown : Kind::Stream)
                  : type.isError() ? Kind::Unknown
                  : each.indirect
                      ? (source[each.name - 1] == "*" && !isArray ? Kind::Pointer : Kind::Unknown)
                  : isArray ? Kind::Array
                            : Kind::Value;
      if (each.name == 0 || (each.indirect && type.isError() && !each.isStream()))
        continue;
      declared.insert(each.name);
      scopes.declare(source[each.name].text, {inFor ? Kind::Unknown : kind, each.name, type});
    }
    if (found.type.first < oldBody || !found.hasStreams())
      return;
    if (found.role && found.isParameter)
      reportMissingKernel(found.role, source.openerAround(first) - 1);
    rewriteStreams(source, found, diagnostics, edits);
  }

  void reportMissingKernel(uint32_t role, uint32_t name) {
    // A kernel in the wrong place has its own message, and one message serves all parameters.
    if (source[name - 2] == "kernel" || std::exchange(lastUnmarked, name) == name)
      return;
    Diagnostic &diagnostic = diagnostics.report(diag::MissingKernel, at(role))
                             << source[role].text << source[name].text;
    if (source[name - 1] != "void" || brackets.size() > 1)
      return;
    std::string_view meant = nearestSpelling(source[name - 2].text, {"kernel", "reduce"});
    diagnostic << (meant.empty() ? insertBefore(name - 1, "kernel ")
                                 : replace(at(name - 2), std::string(meant)));
  }

  const Source &source;
  const Outline &outline;
  const Analysis &analysis;
  Diagnostics &diagnostics;
  Edits &edits;
  HostScopes scopes;
  OuterNames outer{source, outline};
  CallChecker calls{source, scopes, outer, diagnostics, edits};
  std::unordered_map<std::string, ir::Type> records;
  std::set<std::string_view> prototyped;
  /// Names ahead that a declaration has already accounted for.
  std::set<uint32_t> declared;
  std::vector<uint32_t> brackets;
  uint32_t lastUnmarked = 0, specifiersEnd = 0;
  bool bodyFollows = false;
  /// The brace that ends the old-style parameter declarations being read, which modernize()
  /// rewrites.
  uint32_t oldBody = 0;
};

} // namespace

void scanHostCode(const Source &source, const Outline &outline, const Analysis &analysis,
                  Diagnostics &diagnostics, Edits &edits) {
  Scanner(source, outline, analysis, diagnostics, edits).run();
}

} // namespace brcc
