// One pass over the host code's tokens, which follows its scopes.
#include "frontend/host/Declaration.h"
#include "frontend/host/Variables.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Context.h"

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
      for (const std::string &name :
           {record.name, "struct " + record.hostName.substr(record.hostName.rfind(':') + 1)})
        // Several namespaces or structs may each have one of a name.
        if (!record.hostName.empty())
          records[name] =
              records.contains(name) || isRepeated(record.name) ? ir::Type() : ir::Type(record);
    for (ir::Range range : outline.hostDeclarations)
      for (uint32_t i = range.first; i <= range.last; ++i)
        if (source[i + 1].isOneOf("(", "<") && !source[i - 1].isOneOf(".", "->") &&
            analysis.kernels.contains(source[i].text))
          called.insert(source[i].text);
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
  bool isRepeated(std::string_view name) const {
    auto all = outline.candidates.find(name);
    return all != outline.candidates.end() &&
           std::ranges::count(all->second, all->second[0].space, &DeclaredName::space) !=
               std::ssize(all->second);
  }

  void replaceKernel(const Outline::Kernel &kernel) {
    edits.remove(source, kernel.range);
    uint32_t first = kernel.range.first;
    if (!analysis.kernelAt.contains(first))
      return;
    const KernelInfo &info = *analysis.kernelAt.at(first);
    std::string_view name = source[info.name].text;
    // Each file that includes a kernel has its own, unless a prototype says that others call it.
    if (!kernel.defined)
      prototyped.insert(&info);
    bool isIncluded = source[kernel.name].file != 0 && !prototyped.contains(&info);
    bool defines = info.host.isLone ? kernel.defined : first == info.last;
    const Namespaces &namespaces = outline.namespaces;
    size_t depth = namespaces.pathOf(namespaces.at(first)).size();
    if (info.host.isLone || defines || first == info.first)
      edits[first].hole = {.kind = defines ? ir::Hole::Kind::Stubs : ir::Hole::Kind::Prototypes,
                           .kernel = &info.host,
                           .isStatic = info.isStatic || isIncluded,
                           .isFirst = first == info.first,
                           .outside = info.host.isLone
                                          ? 0
                                          : info.host.space.size() -
                                                std::min(depth, info.host.space.size()),
                           .hasCalls = called.contains(name) && !outer.declares(name) &&
                                       !isSystemFunction(source, name)};
  }

  /// The kernel that a name means, and the start of its path.
  std::pair<const KernelInfo *, uint32_t> kernelNamed(uint32_t name) const {
    auto [first, end] = analysis.kernels.equal_range(source[name].text);
    uint32_t start = name;
    while (first != end && source[start - 1] == "::" && isName(source[start - 2]))
      start -= 2;
    start -= source[start - 1] == "::";
    if (first == end || (start == name && std::next(first) == end))
      return {first == end ? nullptr : &first->second, start};
    auto space =
        start == name ? std::nullopt : outline.namespaces.resolve(source, {start, name - 2});
    Outline::Found found = start == name ? outline.findFunctions(first->first, name, name)
                           : space && source[start - 1] != ">"
                               ? outline.findFunctionsIn(*space, first->first, name)
                               : Outline::Found();
    for (const DeclaredName *each : found)
      if (analysis.kernelAt.contains(each->range.first))
        return {analysis.kernelAt.at(each->range.first), start};
    return {nullptr, start};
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
    if (previous == "::" && !declared.contains(i) && source[startOfStatement(source, i)] != "using")
      mention(i);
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
    if (isCall && source[i].isOneOf("streamRead", "streamWrite") && source[i - 1] != "::" &&
        !outer.declares(source[i].text))
      calls.checkTransfer(i);
    auto [kernel, start] = kernelNamed(i);
    bool setsDomain = source[i + 1] == "." && source[i + 2].isOneOf("domainOffset", "domainSize");
    if (kernel && !kernel->host.isLone && setsDomain)
      diagnostics.report(diag::NotLaunchable, at(i))
          << source[i].text << phraseText(phrase::ChooseInstance, source[i].text);
    if (!kernel || (kernel->host.isLone && !kernel->function))
      return;
    if (isCall && !outer.declares(source[i].text) && kernel->function)
      calls.checkKernelCall(i, *kernel);
    if (isCall && source[start - 1].isOneOf(";", "{", "}", ")", ":", "else", "do") &&
        !outer.declares(source[i].text) && kernel->host.name != source[i].text &&
        kernel->notLaunchable.empty())
      edits.replace(at(i), kernel->host.name);
    bool isOperator =
        !brackets.empty() &&
        source[brackets.back() - 1].isOneOf("streamGatherOp", "streamScatterOp", "inclusiveScan",
                                            "exclusiveScan", "reduceByKey", "inclusiveScanByKey") &&
        source[start - 1].isOneOf("(", ",") && source[i + 1].isOneOf(",", ")");
    if (!kernel->function || (!isOperator && !setsDomain))
      return;
    if (!kernel->notLaunchable.empty() || !kernel->defined)
      diagnostics.report(diag::NotLaunchable, at(i))
          << source[i].text
          << (kernel->defined ? kernel->notLaunchable : phraseText(phrase::IncludeHeader));
    edits.replace({start, i}, "");
    edits[i].hole = {ir::Hole::Kind::Controls, &kernel->host};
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
  std::set<std::string_view> called;
  std::set<const KernelInfo *> prototyped;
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
