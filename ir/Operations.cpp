#include "ir/Operations.h"

namespace brcc::ir {
namespace {

using namespace trait;
constexpr int many = Traits::many;

template <class Variant, class Alternative>
constexpr size_t placeOf = Variant(std::in_place_type<Alternative>).index();

// The same lists make the enumerators, so these tables cannot fall out of step with them.
constexpr Traits operationTraits[] = {
#define OPERATION(enumerator, name, token, operands, traits, Payload)                              \
  {name, token, operands, traits, placeOf<ExprPayload, Payload>},
#include "ir/Operations.def"
};

constexpr Traits statementTraits[] = {
#define STATEMENT(enumerator, name, operands, traits, Payload)                                     \
  {name, "", operands, traits, placeOf<StmtPayload, Payload>},
#include "ir/Statements.def"
};

constexpr Op operations[] = {
#define OPERATION(enumerator, ...) Op::enumerator,
#include "ir/Operations.def"
};

constexpr StmtKind statementKinds[] = {
#define STATEMENT(enumerator, ...) StmtKind::enumerator,
#include "ir/Statements.def"
};

} // namespace

const Traits &traitsOf(Op op) { return operationTraits[static_cast<size_t>(op)]; }
const Traits &traitsOf(StmtKind kind) { return statementTraits[static_cast<size_t>(kind)]; }
std::span<const Op> allOperations() { return operations; }
std::span<const StmtKind> allStatementKinds() { return statementKinds; }

} // namespace brcc::ir
