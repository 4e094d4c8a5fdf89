// brook-write-math FILE: writes the definitions of brook/abi_math.h, for the build.
#include "codegen/host/Reference.h"
#include "ir/Intrinsics.h"
#include "ir/math/Library.h"
#include "support/Text.h"

#include <fstream>

using namespace brcc;

namespace {

// Without its instruction, each fma is a call. So x86 gets two copies, and the loader picks one.
constexpr const char *opening = R"(// Written by brook-write-math. Do not edit.
#include <brook/reference.h>

#ifdef __x86_64__
#define BROOK_WHOLE __attribute__((target_clones("fma", "default")))
#else
#define BROOK_WHOLE
#endif
// Each copy needs its own of all that it calls.
#define inline __attribute__((always_inline)) inline

namespace brook::abi::math {
namespace {
)";

std::string publicFunction(std::string_view name, const ir::Function &function) {
  const std::string type = function.result.name();
  std::vector<std::string> parameters, arguments;
  for (const ir::Variable *each : function.parameters)
    parameters.push_back(cat(type, ' ', arguments.emplace_back(each->name)));
  const std::string head = cat('(', join(parameters), ") { return "),
                    tail = cat('(', join(arguments), "); }\n"), whole = "whole_" + function.name;
  return cat("BROOK_WHOLE static ", type, ' ', whole, head, function.name, tail, type, ' ', name,
             head, whole, tail);
}

} // namespace

int main(int count, char **arguments) {
  ir::math::Library library;
  std::vector<const ir::Function *> functions;
  std::string offered;
  for (const ir::Intrinsic &intrinsic : ir::intrinsics())
    for (const ir::Scalar scalar : {ir::Scalar::Float, ir::Scalar::Double})
      if (const ir::Function *function = library.find(intrinsic, scalar)) {
        functions.push_back(function);
        offered += publicFunction(intrinsic.name, *function);
      }
  std::ofstream file(count == 2 ? arguments[1] : "");
  file << opening << writeFunctions(library.arena, functions) << "} // namespace\n\n"
       << offered << "} // namespace brook::abi::math\n"
       << std::flush;
  return file ? 0 : 1;
}
