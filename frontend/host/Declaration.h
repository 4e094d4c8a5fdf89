// Simple declarations in host code. A stream's is a type, a name and `<...>`. In C++ that form
// declares only a specialisation of a template, and `template` then comes before it.
#pragma once

#include "frontend/host/Host.h"

namespace brcc {

struct HostDeclaration {
  struct Declarator {
    uint32_t first = 0, name = 0;
    /// The angle brackets of a stream.
    ir::Range mark;
    /// The token after its initializer.
    uint32_t end = 0;
    bool indirect = false, isArray = false;

    bool isStream() const { return mark.first != 0; }
  };

  ir::Range specifiers, type;
  /// The type's name as kernels would spell it.
  std::string typeName;
  /// The closing brace, if it defines its type.
  uint32_t body = 0;
  /// The tokens of `iter`, and of `out`, `reduce` or `vout`; 0 if there is none.
  uint32_t iter = 0, role = 0;
  /// As text for the rewritten declaration.
  std::string storage, qualifiers;
  bool isStatic = false, isExtern = false, isTypedef = false, isInline = false;
  bool isParameter = false;
  std::vector<Declarator> declarators;

  bool hasStreams() const;
};

/// Has no declarators if no simple declaration starts at this token, and no streams if C++ could
/// read it.
HostDeclaration readDeclaration(const Source &source, const Outline &outline, uint32_t first);

/// The brace after `f(a, b) float a; char *b;`, given its `)`; 0 if no such declarations follow.
uint32_t braceAfterOldParameters(const Source &source, uint32_t closer);

/// Checks the streams that it declares, and makes them C++.
void rewriteStreams(const Source &source, const HostDeclaration &declaration,
                    Diagnostics &diagnostics, Edits &edits);

} // namespace brcc
