// The whole front end for one file. It keeps no global state.
#pragma once

#include "frontend/host/Host.h"

namespace brcc {

struct FrontendOptions {
  SourceOptions source;
  LanguageOptions language;
  WarningOptions warnings;
  /// Host functions get C linkage.
  bool cLinkage = false;
};

class Compilation {
public:
  /// Needs a stack of limits::stackBytes.
  explicit Compilation(const FrontendOptions &options);

  /// Only if there were no errors.
  ir::HostCode hostCode(const std::string &outputFolder) const;

  Diagnostics diagnostics;
  Source source;
  Outline outline;
  Analysis analysis;

private:
  Edits edits;
};

} // namespace brcc
