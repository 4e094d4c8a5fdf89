#include "queue/flags.h"

#include "ir/Build.h"

namespace brook::detail {
namespace {

class Narrower {
public:
  explicit Narrower(ir::Scalar scalar) : kernel(module_, write(module_.code, scalar), nullptr) {}

private:
  static const ir::Kernel &write(ir::Module &module, ir::Scalar scalar) {
    module.files = {"compact"};
    module.positions.emplace_back();
    const ir::Variable &flag = module.add(
        ir::Variable{.name = "flag", .type = scalar, .role = Role::Input, .writable = false});
    const ir::Variable &byte = module.add(ir::Variable{
        .name = "is_set", .type = ir::Scalar::UChar, .role = Role::Output, .overwritten = true});
    ir::Expr bits = ir::read(flag);
    // Minus zero is zero, but a denormal number is not, whatever the device makes of it.
    if (ir::isReal(scalar)) {
      bits = ir::apply(scalar == ir::Scalar::Float ? "as_uint" : "as_ulong", {bits});
      bits = ir::binary(ir::Op::Add, bits, bits);
    }
    const ir::Expr isSet = ir::binary(ir::Op::NotEqual, bits, ir::number(bits.type, 0));
    ir::Function function{.name = "compact", .parameters = {&flag, &byte}};
    function.body.push_back(ir::assign(ir::read(byte), ir::convert(isSet, ir::Scalar::UChar)));
    return module.kernels.emplace_back(&module.add(std::move(function)));
  }

  Module module_;

public:
  const Kernel kernel;
};

} // namespace

const Kernel *flagNarrowerFor(const Call &call, const StreamState &flags) {
  static auto &mutex = *new std::mutex;
  static auto &narrowers = *new std::map<ir::Scalar, Narrower>;
  for (unsigned i = 0; i < call.size(); ++i) {
    const ir::Type &type = call.kernel.code.function->parameters[i]->type;
    if (call.role(i) != Role::Output || call.stream(i)->storage != flags.storage ||
        !type.isScalar() || ir::isFixed(type.scalar) || type.size() == 1 ||
        countOf(flags.view) == 0)
      continue;
    const std::lock_guard lock(mutex);
    return &narrowers.try_emplace(type.scalar, type.scalar).first->second.kernel;
  }
  return nullptr;
}

stream bytesLike(const StreamState &flags) {
  return makeHandle({ElementOf<unsigned char>::type, flags.rank, denseView(flags.shape()),
                     std::make_shared<Storage>(flags.storage->backend(), flags.shape(), 1),
                     std::make_shared<ErrorState>()});
}

} // namespace brook::detail
