// Simple declarations in host code. A stream's is a type, a name and `<...>`, followed by `;` `,`
// `)` or `=`; no C++ expression or declaration has that form.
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
    bool indirect = false;

    bool isStream() const { return mark.first != 0; }
  };

  ir::Range specifiers, type;
  /// The type's name as kernels would spell it.
  std::string typeName;
  uint32_t iter = 0, role = 0;
  std::string storage, qualifiers;
  bool isParameter = false;
  std::vector<Declarator> declarators;
};

/// Has no declarators if no simple declaration starts at this token.
HostDeclaration readDeclaration(const Source &source, uint32_t first, bool isParameter);

/// The brace after `f(a, b) float a; char *b;`, given its `)`; 0 if no such declarations follow.
uint32_t braceAfterOldParameters(const Source &source, uint32_t closer);

/// Checks the streams that it declares, and makes them C++.
void rewriteStreams(const Source &source, const HostDeclaration &declaration,
                    Diagnostics &diagnostics, Edits &edits);

} // namespace brcc
