#pragma once

#include "frontend/Compilation.h"

#include <doctest/doctest.h>

/// A source text that must compile.
struct Compiled : brcc::Compilation {
  explicit Compiled(const std::string &text, bool contract = true)
      : Compilation({.source = {"test.br", text}, .language = {contract}}) {
    REQUIRE_FALSE(diagnostics.failed());
  }

  const brcc::ir::Function &kernel() const { return *analysis.module.kernels.back().function; }
};

inline bool holds(const std::string &text, const std::string &part) {
  return text.find(part) != std::string::npos;
}
