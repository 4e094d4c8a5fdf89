#include "codegen/passes/Pipeline.h"
#include "codegen/passes/NarrowExtremes.h"
#include "codegen/passes/Passes.h"
#include "codegen/passes/lanes/Lanes.h"
#include "ir/Analysis.h"
#include "ir/Walk.h"
#include "support/Text.h"

namespace brcc {

void requireSound(const char *step, const std::vector<const ir::Function *> &functions) {
  for (const ir::Function *each : ir::withCallees(functions))
    if (std::string fault = ir::verify(*each); !fault.empty())
      throw LoweringFailure(cat("after the step '", step, "', ", fault));
}

Bodies runPipeline(ir::Module &arena, const ir::Kernel &kernel, const Schedule &schedule,
                   const StepObserver &observe) {
  const ir::Function *body = kernel.function;
  auto rewritten = [&](const Pass::Rewrite &rewrite) { return &Pass(arena, rewrite)(*body); };
  auto packBytes = [&](ir::Function &function) { return packByteSums(arena, function); };
  const bool optimised = schedule.optimised;

  const struct {
    const char *name;
    bool applies;
    /// Gives null if it cannot be done.
    std::function<const ir::Function *()> run;
    bool keepsOneElement = true;
  } steps[] = {
      {"add checks", schedule.checked, [&] { return kernel.checked; }},
      {"inline", optimised, [&] { return &inlineGatherCalls(arena, *body); }},
      {"remove idle guards", optimised, [&] { return rewritten(removeIdleGuards); }},
      {"pack byte sums", optimised, [&] { return rewritten(packBytes); }},
      {"narrow extremes", optimised, [&] { return rewritten(narrowExtremes); }},
      {"unroll short loops", optimised, [&] { return rewritten(unrollShortLoops); }},
      {"split clamped loops", optimised, [&] { return rewritten(splitClampedLoops); }},
      {"unroll and jam", schedule.jammed,
       [&] { return unrollAndJam(arena, *body, schedule.rows).function; }, false},
      {"run in lanes", schedule.lanes > 1, [&] { return lanes::runInLanes(arena, *body); }, false},
  };

  const ir::Function *element = body;
  for (const auto &[name, applies, run, keepsOneElement] : steps) {
    const ir::Function *result = applies ? run() : body;
    if (!result)
      throw LoweringFailure(cat("the step '", name, "' does not apply"));
    if (result == body)
      continue;
    body = result;
    if (observe)
      observe(name, *body);
    requireSound(name, {body});
    if (keepsOneElement)
      element = body;
  }
  return {element, body};
}

} // namespace brcc
