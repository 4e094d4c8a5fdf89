#include "frontend/Compilation.h"

namespace brcc {

Compilation::Compilation(const FrontendOptions &options)
    : diagnostics(options.warnings), source(options.source, diagnostics),
      outline(source, diagnostics) {
  analyze(source, outline, options.language, diagnostics, analysis);
  scanHostCode(source, outline, analysis, diagnostics, edits);
  if (diagnostics.failed())
    return;
  modernize(source, outline, options.cLinkage, edits);
  source.recordPositions(analysis.module);
}

ir::HostCode Compilation::hostCode(const std::string &outputFolder) const {
  return {rewrite(source, edits, outputFolder),
          headerTypes(source, outline, analysis, edits, outputFolder)};
}

} // namespace brcc
