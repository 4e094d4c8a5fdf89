// Host code is any C or C++, so brcc does not parse it. It finds the few constructs that are
// Brook's by their tokens, and replaces only those.
#pragma once

#include "frontend/sema/Analysis.h"
#include "ir/Host.h"

namespace brcc {

struct Edit {
  std::string before;
  /// The token stays if there is none.
  std::optional<std::string> replacement;
  ir::Hole hole;
  std::string after;
};

struct Edits : std::map<uint32_t, Edit> {
  void replace(ir::Range range, std::string text) {
    for (uint32_t token = range.first; token <= range.last; ++token)
      (*this)[token].replacement = "";
    (*this)[range.first].replacement = std::move(text);
  }
};

/// Replaces kernels and stream declarations, and checks the calls of kernels.
void scanHostCode(const Source &source, const Outline &outline, const Analysis &analysis,
                  Diagnostics &diagnostics, Edits &edits);

/// Mends what old C allows and C++ does not.
void modernize(const Source &source, const Outline &outline, bool cLinkage, Edits &edits);

/// The source with its edits, for a C++ file in `outputFolder`.
std::vector<ir::HostCode::Segment> rewrite(const Source &source, const Edits &edits,
                                           const std::string &outputFolder);

/// The declarations of the structs that host code passes to kernels.
std::string headerTypes(const Source &source, const Outline &outline, const Analysis &analysis,
                        const Edits &edits, const std::string &outputFolder);

} // namespace brcc
