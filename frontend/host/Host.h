// Host code is any C or C++, so brcc does not parse it. It changes or refuses only what its tokens
// show cannot be C++: Brook's own constructs, and a few forms of old C.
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
  /// Later tokens up to this one go too. They come from no macro, and only space lies between them.
  uint32_t removesThrough = 0;
};

struct Edits : std::map<uint32_t, Edit> {
  void replace(ir::Range range, std::string text);
  /// For a long range whose tokens get no other edits. Directives and comments among them stay.
  void remove(const Source &source, ir::Range range);
  /// Puts tokens inside a call, which is harmless wherever else a macro spells them.
  void wrap(const Source &source, ir::Range range, const std::string &callee);

  /// Text to add at a byte of one of Source::files, inside a macro's definition or argument.
  std::map<std::pair<uint32_t, uint32_t>, std::string> insertions;
  /// The names that the runtime's headers leave to the program, and whether streams still mean the
  /// runtime's type by them.
  std::map<std::string, bool, std::less<>> yielded;
  /// Macros of those headers that the program declares as something else.
  std::set<std::string> undefined;
  /// Skipped branches that hold part of a kernel, as places in Source::conditionals.
  std::set<size_t> skipsKernels;
  /// The extents of each static stream that its class makes, by a name such as `Grid::cells`.
  std::map<std::string, std::string> madeInClass;
};

/// Finds the names that the program and the runtime's headers would both declare.
void yieldNames(const Source &source, const Outline &outline, Edits &edits);

/// Replaces kernels and stream declarations, and checks the calls of kernels.
void scanHostCode(const Source &source, const Outline &outline, const Analysis &analysis,
                  Diagnostics &diagnostics, Edits &edits);

/// Readies the branches that brcc skipped for a host compiler that takes them.
void scanSkippedCode(const Source &source, const Outline &outline, Edits &edits);

/// Rewrites what old C allows and C++ does not.
void modernize(const Source &source, const Outline &outline, bool cLinkage, Edits &edits);
/// Adds the cast that C++ needs in `p = malloc(n)`.
void castAllocations(const Source &source, const Outline &outline, Edits &edits);

/// The edits, with those that give plain functions the devices' math.
Edits withSharedMath(const Source &source, const Outline &outline, const Analysis &analysis,
                     Edits edits);
/// What replaces the callee that ends in this token of Analysis::sharedMath.
std::string sharedMathName(const Source &source, const Outline &outline, uint32_t name);

/// The source with its edits, for a C++ file in `outputFolder`.
std::vector<ir::HostCode::Segment> rewrite(const Source &source, const Edits &edits,
                                           const std::string &outputFolder);

/// Whether a macro call must be written out expanded to take its edits.
bool isWrittenOut(const Edits &edits, ir::Range call);

/// Ends the C++ file, and stops a host compiler that has not read the kernels' text as brcc did.
std::string agreementChecks(const Source &source, const Outline &outline, const Analysis &analysis,
                            const Edits &edits);

/// For a token, the directive that includes its file, if the host compiler can read that as it is.
std::function<std::optional<std::string>(uint32_t)>
inclusionsFor(const Source &source, const Edits &edits, const std::string &outputFolder);

/// Adds the kernels that the generated header offers, and the types that they take.
void describeHeader(const Source &source, const Outline &outline, const Analysis &analysis,
                    const Edits &edits, const std::string &outputFolder, ir::HostCode &code);

/// Whether host code has a function of this name without defining one.
inline bool isSystemFunction(const Source &source, std::string_view name) {
  return source.system(name).isFunction || source.system(name).mayBeType;
}

} // namespace brcc
