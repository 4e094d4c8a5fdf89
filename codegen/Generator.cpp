#include "codegen/Generator.h"
#include "codegen/lanes/Lanes.h"
#include "codegen/opencl/Validate.h"
#include "codegen/passes/Passes.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"

#include <utility>

namespace brcc {

Generator::Generator(ir::Module &module) : module(module), program(module) {
  Pass tune(module, [&](ir::Function &function) {
    bool changed = removeIdleGuards(function);
    changed |= packByteSums(module, function);
    changed |= unrollShortLoops(function);
    changed |= splitClampedLoops(function);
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
    JammedRows rows = jamRows(module, *each.bodies.tuned);
    each.bodies.rows = rows.function;
    if (rows.suitsLanes && each.bodies.lanes)
      each.bodies.rowsInLanes = lanes::runInLanes(module, *rows.function);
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
                                     each.bodies.lanes, each.bodies.rows, each.bodies.rowsInLanes})
      for (const ir::Function *function : ir::withCallees({body ? body : each.bodies.plain}))
        if (std::string fault = ir::verify(*function); !fault.empty())
          return fault;
  // Clang slows down on a large input, so it gets one batch after another. Each repeats the earlier
  // pieces that it needs, so it must add at least as much.
  constexpr size_t leastBatchBytes = 256 << 10;
  std::vector<unsigned> batch;
  size_t added = 0, repeated = 0;
  for (unsigned piece = 0; piece < program.pieces.size(); ++piece) {
    batch.push_back(piece);
    added += program.pieces[piece].text.size();
    if (added < std::max(leastBatchBytes, repeated) && piece + 1 < program.pieces.size())
      continue;
    std::string text = program.text(std::exchange(batch, {}));
    if (std::string fault = opencl::validate(text, wide); !fault.empty())
      return fault;
    repeated = text.size() - std::exchange(added, 0);
  }
  return "";
}

} // namespace brcc
