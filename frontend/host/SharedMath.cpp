// A plain function that kernels call must give host code the same bits, so its math goes to
// brook/SharedMath.h and not to the C library.
#include "frontend/host/Host.h"

namespace brcc {

std::string sharedMathName(const Source &source, const Outline &outline, uint32_t name) {
  const std::string_view text = source[name].text;
  // In a template, the same call may reach the program's own overload for a vector.
  return cat(" ::brook::detail::shared::", text,
             outline.candidates.contains(text) ? "<false>" : "");
}

Edits withSharedMath(const Source &source, const Outline &outline, const Analysis &analysis,
                     Edits edits) {
  for (const auto &[first, name] : analysis.sharedMath)
    if (!edits.contains(first) || !edits.at(first).replacement)
      edits.replace({first, name}, sharedMathName(source, outline, name));
  return edits;
}

} // namespace brcc
