// Skipped text has not been preprocessed, so only its plainest forms are trusted.
#include "frontend/host/Declaration.h"
#include "frontend/syntax/Classify.h"

#include <algorithm>

namespace brcc {
namespace {

bool isInsideKernel(const Outline &outline, uint32_t position) {
  auto next =
      std::ranges::lower_bound(outline.kernels, position, {},
                               [](const Outline::Kernel &kernel) { return kernel.range.last; });
  return next != outline.kernels.end() && next->range.first < position;
}

/// The last token of a kernel that starts here, or 0.
uint32_t endOfKernel(const Source &source, uint32_t first) {
  if (!isKernelKeyword(source, first) ||
      !(isTypeKeyword(source[first + 1].text) ||
        (builtinType(source[first + 1].text) && source[first + 2].isWord())))
    return 0;
  uint32_t i = first;
  while (!source[i].isOneOf("", "{", ";"))
    i = source.skip(i);
  return source[i] == "" || source.skip(i) == i + 1 ? i - (source[i] == "") : source.closerOf(i);
}

bool isPlainlyBrook(const Source &source, const Outline &outline, const HostDeclaration &found) {
  if (!found.hasStreams() ||
      !source[found.specifiers.first - 1].isOneOf("", ";", "{", "}", "(", ",", ":"))
    return false;
  const Token &type = source[found.type.last];
  const HostDeclaration::Declarator &stream =
      *std::ranges::find_if(found.declarators, &HostDeclaration::Declarator::isStream);
  return !outline.templates.contains(source[stream.name].text) &&
         (isTypeKeyword(type.text) || builtinType(type.text) ||
          outline.declares(type.text, DeclaredName::Kind::Type) ||
          (source[stream.mark.first + 1].kind == Token::Kind::Number &&
           source[stream.mark.last + 1] == ";"));
}

} // namespace

void scanSkippedCode(const Source &source, const Outline &outline, Edits &edits) {
  for (const SkippedCode &code : source.skipped) {
    if (isInsideKernel(outline, code.position)) {
      edits.replace(code.tokens, "");
      continue;
    }
    for (uint32_t i = code.tokens.first; i <= code.tokens.last; ++i) {
      if (uint32_t last = endOfKernel(source, i)) {
        edits.replace({i, last}, "");
        edits.skipsKernels.insert(code.conditional);
        i = last;
      } else if (HostDeclaration found = readDeclaration(source, outline, i);
                 isPlainlyBrook(source, outline, found)) {
        // A faulty one is left for the host compiler to refuse.
        Diagnostics faults;
        Edits own;
        own.yielded = edits.yielded;
        rewriteStreams(source, found, faults, own);
        if (!faults.failed())
          edits.merge(own);
        i = found.specifiers.last;
      }
    }
  }
}

} // namespace brcc
