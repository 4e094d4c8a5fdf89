#include "ir/Philox.h"
#include "ir/Build.h"

namespace brcc::ir {
namespace {

Expr word(uint32_t value) { return integer(Scalar::UInt, value); }

Function withParameters(Module &module, const char *name) {
  Function function{.name = name, .result = Type(Scalar::UInt, 4), .synthetic = true};
  for (auto [parameter, width] : {std::pair("counter", 4U), std::pair("key", 2U)})
    function.parameters.push_back(&module.add(Variable{.name = parameter,
                                                       .type = Type(Scalar::UInt, width),
                                                       .role = Role::Constant,
                                                       .writable = false}));
  return function;
}

const Function &addRound(Module &module) {
  Function round = withParameters(module, "brook_philox_round");
  Expr counter = read(*round.parameters[0]), key = read(*round.parameters[1]);
  std::vector<Expr> mixed;
  for (unsigned half : {0U, 1U}) {
    const Variable &product = module.add(Variable{.name = "product", .type = Scalar::ULong});
    round.body.push_back(declare(
        product, binary(Op::Multiply, convert(component(counter, 2 - 2 * half), Scalar::ULong),
                        integer(Scalar::ULong, half == 0 ? 0xCD9E8D57 : 0xD2511F53))));
    Expr high = binary(Op::ShiftRight, read(product), integer(Scalar::ULong, 32));
    Expr salt = binary(Op::BitXor, component(counter, 2 * half + 1), component(key, half));
    mixed.push_back(binary(Op::BitXor, convert(std::move(high), Scalar::UInt), std::move(salt)));
    mixed.push_back(convert(read(product), Scalar::UInt));
  }
  round.body.push_back(
      statement(Stmt::Kind::Return, listOf(node(Op::Construct, round.result, std::move(mixed)))));
  return module.add(std::move(round));
}

} // namespace

const Function &addPhilox(Module &module) {
  const Function &round = addRound(module);
  Function philox = withParameters(module, "brook_philox");
  Expr key = read(*philox.parameters[1]);
  const Variable &state = module.add(Variable{.name = "state", .type = philox.result});
  philox.body.push_back(declare(state, call(round, {read(*philox.parameters[0]), key})));
  for (uint32_t i = 1; i < 10; ++i) {
    Expr bump = node(Op::Construct, key.type, {word(i * 0x9E3779B9), word(i * 0xBB67AE85)});
    philox.body.push_back(
        assign(read(state), call(round, {read(state), binary(Op::Add, key, std::move(bump))})));
  }
  philox.body.push_back(statement(Stmt::Kind::Return, listOf(read(state))));
  return module.add(std::move(philox));
}

} // namespace brcc::ir
