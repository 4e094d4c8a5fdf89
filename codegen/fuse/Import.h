// Copies functions from the modules of several files into one, with their places in the source.
#pragma once

#include "codegen/passes/Rewrite.h"

#include <map>

namespace brcc::fusion {

class Importer {
public:
  explicit Importer(ir::Module &module);

  /// The function and all that it calls, each once. Structs and tables stay where they are.
  const ir::Function &import(const ir::Module &source, const ir::Function &function);

private:
  ir::Range import(const ir::Module &source, ir::Range range);
  ir::Variable &import(const ir::Module &source, const ir::Variable &variable);

  ir::Module &module;
  std::map<const ir::Function *, const ir::Function *> functions;
  Renaming variables;
};

} // namespace brcc::fusion
