#include "frontend/Compilation.h"

namespace brcc {

Compilation::Compilation(const FrontendOptions &options)
    : diagnostics(options.warnings), source(options.source, diagnostics),
      outline(source, diagnostics) {
  analyze(source, outline, options.language, diagnostics, analysis);
  yieldNames(source, outline, edits);
  scanHostCode(source, outline, analysis, diagnostics, edits);
  if (diagnostics.failed()) {
    // An #error that was left for the host compiler to judge probably explains the other errors.
    for (const Diagnostic &error : source.guessedErrors)
      (diagnostics.report(error.id) << error.arguments[0]).location = error.location;
    return;
  }
  scanSkippedCode(source, outline, edits);
  modernize(source, outline, options.cLinkage, edits);
  castAllocations(source, outline, edits);
  source.recordPositions(analysis.module);
}

ir::HostCode Compilation::hostCode(const std::string &outputFolder) const {
  // The generated header can still include a file that needs no other edit.
  const Edits all = withSharedMath(source, outline, analysis, edits);
  ir::HostCode code{rewrite(source, all, outputFolder)};
  code.sharesMath = !analysis.sharedMath.empty();
  describeHeader(source, outline, analysis, edits, outputFolder, code);
  for (std::string_view name : analysis.scalarIntrinsics)
    code.scalarIntrinsics.emplace(name);
  code.segments.back().text += agreementChecks(source, outline, analysis, all);
  for (const auto &[name, isStillMeant] : edits.yielded)
    code.yielded.insert(name);
  code.undefined = edits.undefined;
  return code;
}

} // namespace brcc
