#include "driver/Explain.h"
#include "frontend/Limits.h"
#include "frontend/diagnostics/Diagnostics.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace brcc {
namespace {

constexpr llvm::StringLiteral explanations =
#include "explanations.md.inc"
    ;

llvm::StringRef sectionOf(std::string_view code) {
  return explanations.split(cat("\n## ", code, "\n\n")).second.split("\n## ").first;
}

std::string withoutArguments(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      result += text[i];
    } else {
      result += text[++i] == 's' ? "(s)" : "...";
      i += text[i] == 's';
    }
  }
  return result;
}

std::string tableOfLimits() {
  using namespace limits;
  auto kibibytes = [](uint64_t bytes) { return cat(bytes >> 10, " KiB"); };
  const std::pair<const char *, std::string> rows[] = {
      {"a file with all that it includes", cat(sourceBytes >> 20, " MiB")},
      {"tokens, counted inside macro expansions too", cat(preprocessedTokens)},
      {"tokens in one `#if`", cat(conditionTokens)},
      {"tokens in the expansion of one macro call", cat(macroTokens)},
      {"tokens in system headers, in all and in one call", cat(systemFactor, " times those")},
      {"files that include one another", cat(includeDepth)},
      {"brackets, operators and statements inside one another", cat(syntaxDepth)},
      {"blocks inside one another", cat(blockDepth)},
      {"arms of one `else if` chain", cat(elseIfArms)},
      {"depth of calls", cat(callDepth)},
      {"operations in a kernel, with every call expanded", cat(expandedSize)},
      {"file-scope declarations that depend on one another in a chain", cat(definitionDepth)},
      {"instances of struct, alias and variable templates that need one another",
       cat(templateDepth)},
      {"instances of all templates in a file", cat(instances)},
      {"characters in the arguments of one instance", cat(instanceName)},
      {"uses of default arguments and of members' first values", cat(defaultValues)},
      {"steps to compute a file's constants", cat(evaluationSteps)},
      {"calls inside one another while a constant is computed", cat(evaluationDepth)},
      {"places that a reference, or the overlapping references of a call, may stand for",
       cat(alternatives)},
      {"structs inside one another", cat(structDepth)},
      {"dimensions of an array", cat(arrayRank)},
      {"parameters of a kernel", cat(parameters)},
      {"array types passed to one kernel", cat(arrayVariants)},
      {"one array or struct", kibibytes(objectBytes)},
      {"the constant tables that a kernel uses", kibibytes(tableBytes)},
      {"a kernel's variables", kibibytes(privateBytes)},
      {"a kernel's shared memory", kibibytes(sharedBytes)},
      {"elements in a group", cat(groupSize)},
      {"scalars in the results of a reduction with terms", cat(resultScalars)},
      {"values in one `printf`", cat(printValues)},
      {"errors reported for one file", cat(errors)}};
  std::string table = "| what | at most |\n|---|---|\n";
  for (const auto &[what, limit] : rows)
    table += cat("| ", what, " | ", limit, " |\n");
  return table;
}

} // namespace

std::string meaningOf(std::string_view code) {
  std::string text = sectionOf(code).split("\n\n").first.trim().str();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string explanationOf(std::string_view code) {
  std::string messages;
  for (const CatalogueEntry &entry : catalogue())
    if (entry.code == code)
      messages += cat("    ", entry.severity == Severity::Error ? "error: " : "warning: ",
                      withoutArguments(entry.text), '\n');
  return cat("## ", code, "\n\n", messages, '\n',
             fill(sectionOf(code), {{"limits", tableOfLimits()}}));
}

std::string manualOfDiagnostics() {
  std::string manual = explanations.split("\n## ").first.str();
  std::set<std::string_view> done{""};
  for (const CatalogueEntry &entry : catalogue())
    if (done.insert(entry.code).second)
      manual += '\n' + explanationOf(entry.code);
  return manual;
}

} // namespace brcc
