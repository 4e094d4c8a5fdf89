// Diagnostics as a SARIF 2.1.0 log.
#pragma once

#include "driver/Json.h"

namespace brcc {

class SarifLog {
public:
  void add(const Source &source, const std::vector<Diagnostic> &diagnostics);
  std::string text() const;

private:
  json::Array results;
  std::set<std::string_view> codes;
};

} // namespace brcc
