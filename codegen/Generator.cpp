#include "codegen/Generator.h"
#include "codegen/lanes/Lanes.h"
#include "codegen/opencl/Validate.h"
#include "codegen/passes/Passes.h"
#include "ir/Analysis.h"

namespace brcc {

Generator::Generator(ir::Module &module) : module(module), program(module) {
  Pass tune(module, [](ir::Function &function) {
    bool changed = false;
    for (auto *pass : {removeIdleGuards, unrollShortLoops, splitClampedLoops})
      changed |= pass(function);
    return changed;
  });
  Pass check(module, addChecks(module));
  for (const ir::Kernel &kernel : module.kernels)
    compiled.push_back(
        {kernel, {kernel.function, &tune(*kernel.function), &check(*kernel.function)}});
  // The first form of a function to be named gets the user's name as it is.
  for (Compiled &each : compiled) {
    program.functionName(*each.bodies.tuned);
    if (each.kernel.groupSize[0] != 0)
      continue;
    each.bodies.lanes = lanes::runInLanes(module, *each.bodies.tuned);
    each.bodies.rows = jamRows(module, *each.bodies.tuned);
  }
  for (Compiled &each : compiled)
    each.entries = opencl::writeEntries(program, each.kernel, each.bodies);
}

std::string Generator::readableOpenCL() const {
  std::vector<unsigned> roots;
  for (const Compiled &each : compiled)
    for (const opencl::Entry &entry : each.entries)
      if (!entry.kind.ends_with("Plain") && !entry.kind.ends_with("Checked"))
        roots.push_back(entry.piece);
  return program.text(roots);
}

std::string Generator::allOpenCL() const {
  std::string text;
  for (const opencl::Piece &piece : program.pieces)
    text += piece.text;
  return text;
}

std::string Generator::validate(bool wide) const {
  for (const Compiled &each : compiled)
    for (const ir::Function *body : {each.bodies.plain, each.bodies.tuned, each.bodies.checked,
                                     each.bodies.lanes, each.bodies.rows})
      if (std::string fault = body ? ir::verify(*body) : ""; !fault.empty())
        return fault;
  return compiled.empty() ? "" : opencl::validate(allOpenCL(), wide);
}

} // namespace brcc
