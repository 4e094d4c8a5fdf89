// Inlines calls, and turns loops, switches and returns into labelled scopes.
#include "codegen/passes/lanes/Flattener.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <utility>

namespace brcc::lanes {

using namespace ir;
using Kind = Stmt::Kind;

std::optional<Function> flatten(Module &module, const Function &kernel) {
  try {
    return Flattener(module).run(kernel);
  } catch (const TooLarge &) {
    return {};
  }
}

Function Flattener::run(const Function &kernel) {
  Function flat{.name = kernel.name + "_in_lanes",
                .range = kernel.range,
                .inlined = true,
                .branchlessClamps = true};
  Frame outermost;
  frame = &outermost;
  out = &flat.body;
  std::vector<std::function<void()>> epilogue;
  for (const Variable *original : kernel.parameters)
    parameter(*original, flat, epilogue);
  body(kernel.body);
  for (const auto &step : epilogue)
    step();
  return flat;
}

void Flattener::parameter(const Variable &original, Function &flat,
                          std::vector<std::function<void()>> &epilogue) {
  if (original.isIndexed()) {
    flat.parameters.push_back(&original);
    frame->places[&original].indexed = &original;
    return;
  }
  Expr whole = ir::read(original);
  std::vector<ScalarAt> members = membersOf(whole);
  Scalars values;
  if (original.role == Role::Constant) {
    flat.parameters.push_back(&original);
    values = scalarsIn(whole);
  }
  for (size_t i = values.size(); i < members.size(); ++i) {
    // Only x differs between the lanes of a position.
    bool isUniform = original.isHidden() && !original.isOutput() && i > 0;
    flat.parameters.push_back(
        &module.add(Variable{.name = original.name + "_in",
                             .type = members[i].scalar,
                             .role = isUniform ? Role::Constant : original.role,
                             .writable = original.writable,
                             .source = &original}));
    values.push_back(ir::read(*flat.parameters.back()));
  }
  Place place = declare(original.name, original.type, values);
  frame->places[&original] = place;
  if (original.writable)
    epilogue.emplace_back([=, this] {
      for (size_t i = 0; i < members.size(); ++i)
        emit(assign(values[i], scalarAt(place, members[i])));
    });
}

void Flattener::emit(Stmt stmt) {
  constexpr uint64_t mostStatements = 20'000;
  if (++emitted > mostStatements)
    throw TooLarge{};
  out->push_back(std::move(stmt));
}

Block Flattener::capture(const std::function<void()> &lowering) {
  Block captured;
  Block *outer = std::exchange(out, &captured);
  lowering();
  out = outer;
  return captured;
}

// While it lowers, `label` names a new scope. A scope that nothing leaves needs no braces.
void Flattener::labelled(uint32_t &label, const std::function<void()> &lowering) {
  uint32_t own = ++labels, outer = std::exchange(label, own);
  Block inner = capture(lowering);
  label = outer;
  if (!usedLabels.contains(own)) {
    std::ranges::move(inner, std::back_inserter(*out));
    return;
  }
  emit(ir::statement(Kind::Scope, {}, std::move(inner)));
  out->back().payload = Label{own};
}

void Flattener::leave(uint32_t label) {
  usedLabels.insert(label);
  emit(ir::leave(label));
}

Flattener::Place Flattener::inlineCall(const Expr &call) {
  Frame callee;
  for (size_t i = 0; i < call.operands.size(); ++i) {
    const Variable *parameter = call.callee->parameters[i];
    bool isShared =
        parameter->isReference() || parameter->isIndexed() || parameter->role == Role::Array;
    callee.places[parameter] =
        isShared ? placeOf(call.operands[i]) : declare(parameter->name, call.operands[i]);
  }
  Frame *caller = std::exchange(frame, &callee);
  const Block &statements = call.callee->body;
  bool returnsEarly = false;
  forEachStmt(statements, [&](const Stmt &stmt) {
    returnsEarly |= stmt.kind == Kind::Return && &stmt != &statements.back();
  });
  if (call.type.isVoid() || returnsEarly || statements.back().kind != Kind::Return) {
    if (!call.type.isVoid())
      callee.result = declare("result", zero(call.type));
    body(statements);
  } else {
    // A result that is set once keeps what is known of it, such as being linear.
    for (size_t i = 0; i + 1 < statements.size(); ++i)
      statement(statements[i]);
    callee.result = declare("result", statements.back().operands[0]);
  }
  frame = caller;
  return callee.result;
}

void Flattener::body(const Block &statements) {
  labelled(frame->returnLabel, [&] { block(statements); });
}

void Flattener::block(const Block &statements) {
  for (const Stmt &stmt : statements)
    statement(stmt);
}

void Flattener::statement(const Stmt &stmt) {
  switch (stmt.kind) {
  case Kind::Declare:
    frame->places[stmt.variable] = declare(stmt.variable->name, stmt.operands[0]);
    return;
  case Kind::Assign: {
    Scalars values = value(stmt.operands[1]);
    return write(placeOf(stmt.operands[0]), membersOf(stmt.operands[0]), std::move(values));
  }
  case Kind::Evaluate: inlineCall(stmt.operands[0]); return;
  case Kind::If: {
    Expr test = value(stmt.operands[0])[0];
    Block whenTrue = capture([&] { block(stmt.body); }),
          whenFalse = capture([&] { block(stmt.other); });
    return emit(branch(std::move(test), std::move(whenTrue), std::move(whenFalse)));
  }
  case Kind::Loop: return loop(stmt, {});
  case Kind::Switch: return switchStatement(stmt);
  case Kind::Break: return leave(frame->breakLabel);
  case Kind::Continue: return leave(frame->continueLabel);
  case Kind::Return:
    if (!stmt.operands.empty())
      write(frame->result, scalarsOf(stmt.operands[0].type), value(stmt.operands[0]));
    return leave(frame->returnLabel);
  case Kind::Scope:
    if (!stmt.body.empty() && stmt.body.back().kind == Kind::Loop &&
        std::all_of(stmt.body.begin(), stmt.body.end() - 1,
                    [](const Stmt &each) { return each.kind == Kind::Declare; }))
      return loop(stmt.body.back(), {stmt.body.begin(), stmt.body.end() - 1});
    return block(stmt.body);
  default: throw TooLarge{}; // runInLanes has already turned these away
  }
}

// A counter declared inside the loop's own scope is dead for lanes that leave, so it stays uniform.
void Flattener::loop(const Stmt &stmt, const Block &before) {
  labelled(frame->breakLabel, [&] {
    block(before);
    Block turn = capture([&] {
      Expr test = value(stmt.operands[0])[0];
      if (test.op != Op::Literal || test.integer == 0)
        emit(branch(unary(Op::Not, std::move(test)), capture([&] { leave(frame->breakLabel); })));
      labelled(frame->continueLabel, [&] { block(stmt.body); });
      block(stmt.other);
    });
    emit(ir::statement(Kind::Loop, {integer(Scalar::Bool, 1)}, std::move(turn)));
    out->back().payload = stmt.payload;
  });
}

void Flattener::switchStatement(const Stmt &stmt) {
  Expr chosen = saved(value(stmt.operands[0])[0]);
  auto isOneOf = [&](const std::vector<Expr> &labels, Expr found) {
    for (const Expr &label : labels)
      found = saved(binary(Op::Or, std::move(found), binary(Op::Equal, chosen, label)));
    return found;
  };
  Expr matched = zero(Scalar::Bool), running = matched;
  for (const Stmt &each : stmt.body)
    matched = isOneOf(each.operands, std::move(matched));
  labelled(frame->breakLabel, [&] {
    for (const Stmt &each : stmt.body) {
      running = isOneOf(each.operands, each.carries<DefaultCase>()
                                           ? saved(binary(Op::Or, running, unary(Op::Not, matched)))
                                           : running);
      emit(branch(running, capture([&] { block(each.body); })));
    }
  });
}

} // namespace brcc::lanes
