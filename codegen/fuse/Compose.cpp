#include "codegen/fuse/Compose.h"
#include "codegen/fuse/Import.h"
#include "codegen/lower/FusedCalls.h"
#include "ir/Analysis.h"
#include "support/Text.h"

#include <algorithm>

namespace brcc::fusion {
namespace {

using namespace ir;
using Use = Operand::Use;

/// The same bits, by way of a zero that a driver does not know.
Expr hidden(const Expr &scalar, const Expr &zero) {
  const Scalar type = scalar.type.scalar;
  if (!isReal(type))
    return isFixed(type) ? scalar : binary(Op::BitXor, scalar, convert(zero, type));
  const bool isFloat = type == Scalar::Float;
  Expr bits = apply(isFloat ? "as_uint" : "as_ulong", {scalar});
  return apply(isFloat ? "as_float" : "as_double",
               {binary(Op::BitXor, bits, convert(zero, bits.type.scalar))});
}

/// Writes the function of a fused kernel.
class KernelWriter : public lowering::Builder {
public:
  KernelWriter(Module &module, Function head) : Builder(module, "") { function = std::move(head); }

  /// In stages it never runs. It then only tells what the calls use, and about what they cost.
  const Function &write(const Fusion &fusion) {
    auto parameter = [&](unsigned number) { return read(*function.parameters[number]); };
    lowering::FusedCalls calls(*this, fusion, parameter);
    lowering::Cell cell;
    for (unsigned i = 0; i < fusion.values.size(); ++i)
      if (fusion.values[i].loaded != none)
        cell.values[i] = {parameter(fusion.values[i].loaded)};
    auto own = [&](const Link &link) { return cell.values.at(link.from); };
    for (const Fusion::Call &call : fusion.calls)
      calls.run(call, cell, own);
    for (unsigned i = 0; i < fusion.values.size(); ++i)
      if (fusion.values[i].stored != none)
        set(parameter(fusion.values[i].stored), cell.values.at(i)[0]);
    return finish();
  }
};

class Composer {
public:
  Composer(Module &module, Fusion &fusion, const Recipe &recipe)
      : module(module), fusion(fusion), recipe(recipe), importer(module) {
    module.math = recipe.members[0].callee->module.math;
    fusion = {recipe.kind, {}, recipe.values, recipe.footprint};
    for (const Member &member : recipe.members)
      functions.push_back(&importer.import(member.callee->module, *member.callee->kernel.function));
    head.range = functions[0]->range;
    head.name = nameOf(recipe);
    std::ranges::replace_if(head.name, [](char c) { return c == '+' || c == '*'; }, '_');
  }

  const Kernel &run() {
    for (const Operand &operand : recipe.operands)
      head.parameters.push_back(&parameterFor(operand));
    for (size_t i = 0; i < recipe.members.size(); ++i)
      addMember(recipe.members[i], *functions[i]);
    Kernel kernel{.fusion = recipe.kind == Kind::Maps ? nullptr : &fusion};
    if (recipe.kind == Kind::IntoFold) {
      head.body = functions.back()->body;
      kernel.function = &module.add(std::move(head));
    } else {
      kernel.function = &KernelWriter(module, std::move(head)).write(fusion);
    }
    requireSound("fuse", {kernel.function});
    if (std::string fault = verify(kernel); !fault.empty())
      throw LoweringFailure(fault);
    return module.kernels.emplace_back(kernel);
  }

private:
  Variable &add(const Variable &model, Role role, unsigned rank = 0) {
    return module.add(Variable{.name = model.name,
                               .type = model.type,
                               .role = role,
                               .range = model.range,
                               .writable = role == Role::Output,
                               .rank = rank,
                               .overwritten = role == Role::Output});
  }

  const Variable &parameterFor(const Operand &operand) {
    const Variable &model = *functions[operand.member]->parameters[operand.parameter];
    // The body of a fused reduction is its operator's.
    if (recipe.kind == Kind::IntoFold && operand.member + 1 == functions.size())
      return model;
    switch (operand.use) {
    case Use::Loaded:
      return recipe.kind == Kind::IntoFold ? add(model, Role::Gather, 1) : add(model, Role::Input);
    case Use::Spread: {
      unsigned rank = 4;
      while (rank > 1 && !operand.follows[rank - 1])
        --rank;
      return add(model, Role::Gather, rank);
    }
    case Use::Stored: return add(model, Role::Output);
    case Use::Passed:
    case Use::Computed: break;
    }
    Variable &copy = module.add(model);
    // Each call brings the extents of its own streams, as constants like any other.
    copy.extentAxis.reset();
    copy.source = model.source && !model.extentAxis ? passed.at(model.source) : nullptr;
    return *(passed[&model] = &copy);
  }

  /// A parameter past the operands, which it adds if there is none like it.
  unsigned extraParameter(const char *name, const Type &type, Role role, const Variable *source) {
    for (size_t i = recipe.operands.size(); i < head.parameters.size(); ++i)
      if (head.parameters[i]->role == role && head.parameters[i]->source == source)
        return i;
    Variable &added = add({.name = name, .type = type}, role);
    added.source = source;
    head.parameters.push_back(&added);
    return head.parameters.size() - 1;
  }

  /// In stages, lowering knows the position.
  Link positionLink(const Variable &parameter, unsigned resized = none) {
    if (recipe.kind != Kind::Maps)
      return {};
    return {extraParameter(parameter.role == Role::Instance ? "instance" : "position",
                           parameter.type, parameter.role,
                           resized == none ? nullptr : head.parameters[resized])};
  }

  /// Calls a small function just before a member, and returns the value of its last parameter.
  unsigned addHelper(const Member &member, Function helper, std::vector<Link> links) {
    const auto value = static_cast<unsigned>(fusion.values.size());
    fusion.values.push_back({helper.parameters.back(), member.stage, member.stage, member.perRow});
    links.push_back({.to = value});
    helper.range = head.range;
    fusion.calls.push_back(
        {&module.add(std::move(helper)), std::move(links), member.stage, member.perRow});
    return value;
  }

  unsigned spread(const Member &member, unsigned operand) {
    const Variable &model = *head.parameters[operand];
    const Variable &gather = add(model, Role::Gather, model.rank),
                   &result = add(model, Role::Output),
                   &instance = add({.name = "instance", .type = {Scalar::Int, 4}}, Role::Instance);
    const auto &follows = recipe.operands[operand].follows;
    std::vector<Expr> indices;
    for (unsigned axis = gather.rank; axis-- > 0;)
      indices.push_back(follows[axis] ? clamp(component(read(instance), axis), extent(gather, axis))
                                      : integer(Scalar::Index, 0));
    Function helper{.name = "spread", .parameters = {&gather, &result}};
    helper.body.push_back(assign(read(result), access(gather, std::move(indices))));
    std::vector<Link> links{{operand}};
    if (std::ranges::count(follows, true) != 0) {
      helper.parameters.insert(helper.parameters.begin(), &instance);
      links.insert(links.begin(), positionLink(instance));
    }
    return addHelper(member, std::move(helper), std::move(links));
  }

  // A driver must know no more of an input than if it came from memory. Seeing a constant reach
  // exp(), it might work that out in another way than its device, and some have worse faults.
  unsigned hide(const Member &member, unsigned value) {
    const Variable &model = *fusion.values[value].model;
    const Variable &zero = add({.name = "zero", .type = Scalar::UInt}, Role::Constant),
                   &given = add(model, Role::Input), &result = add(model, Role::Output);
    Function helper{.name = "opaque", .parameters = {&zero, &given, &result}};
    const std::vector<Expr> places = scalarsIn(read(result)), scalars = scalarsIn(read(given));
    for (size_t i = 0; i < places.size(); ++i)
      helper.body.push_back(assign(places[i], hidden(scalars[i], read(zero))));
    return addHelper(
        member, std::move(helper),
        {{extraParameter("zero", zero.type, Role::Constant, nullptr)}, {.from = value}});
  }

  /// The function and links of a member whose gathers take values.
  Fusion::Call sampledCall(const Member &member, const Function &kernel) {
    std::set<unsigned> gathers;
    Fusion::Call call;
    for (unsigned i = 0; i < member.links.size(); ++i)
      if (const Role role = kernel.parameters[i]->role;
          role == Role::Gather && member.links[i].from != none)
        gathers.insert(i);
      else if (!isPosition(role))
        call.links.push_back(member.links[i]);
    auto [known, isNew] = stencils.try_emplace({&kernel, member.stencil, gathers});
    auto &[function, samples] = known->second;
    if (isNew) {
      Sampled sampled = withSamples(module, kernel, *member.stencil, gathers);
      function = &module.add(std::move(sampled.function));
      samples = std::move(sampled.samples);
    }
    call.function = function;
    call.links.emplace_back();
    for (const auto &[gather, offset] : samples)
      call.links.push_back({.from = member.links[gather].from, .offset = offset});
    return call;
  }

  void addMember(const Member &member, const Function &kernel) {
    Fusion::Call call =
        member.stencil ? sampledCall(member, kernel) : Fusion::Call{&kernel, member.links};
    call.stage = member.stage;
    call.perRow = member.perRow;
    // A plain operator meets its input only in a tree, where a second copy would take room.
    const bool hides = !call.folds() || kernel.effects.approximate || module.math != Math::Own;
    for (size_t i = 0; i < call.links.size(); ++i) {
      Link &link = call.links[i];
      if (const Variable &parameter = *call.function->parameters[i]; isPosition(parameter.role))
        link = positionLink(parameter, link.operand);
      else if (link.operand != none && recipe.operands[link.operand].use == Use::Spread)
        link = {.from = spread(member, link.operand), .to = link.to};
      else if (hides && link.from != none && link.offset == Offset{} &&
               fusion.values[link.from].loaded == none)
        link.from = hide(member, link.from);
    }
    fusion.calls.push_back(std::move(call));
  }

  Module &module;
  Fusion &fusion;
  const Recipe &recipe;
  Importer importer;
  /// One for each member.
  std::vector<const Function *> functions;
  Function head;
  /// The kernel's parameter for each of a member's that is passed.
  std::map<const Variable *, const Variable *> passed;
  std::map<std::tuple<const Function *, const Stencil *, std::set<unsigned>>,
           std::pair<const Function *, std::vector<Sampled::Sample>>>
      stencils;
};

} // namespace

const Kernel &compose(Module &module, Fusion &fusion, const Recipe &recipe) {
  return Composer(module, fusion, recipe).run();
}

std::string nameOf(const Recipe &recipe) {
  std::vector<std::string> names;
  const std::vector<Member> &members = recipe.members;
  for (size_t first = 0, end = 0; first < members.size(); first = end) {
    while (end < members.size() && members[end].callee == members[first].callee)
      ++end;
    names.push_back(members[first].callee->kernel.function->name +
                    (end - first > 1 ? cat('*', end - first) : ""));
  }
  return brcc::join(names, "+");
}

} // namespace brcc::fusion
