#include "codegen/passes/JamBlock.h"
#include "codegen/passes/Passes.h"
#include "ir/Analysis.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bitset>
#include <span>

namespace brcc {
namespace {

using namespace ir;
using geometry::Size3;
using Kind = Stmt::Kind;

/// The axes along which a value may differ between elements.
using Axes = std::bitset<3>;
constexpr Axes allAxes{7};

class Jammer {
public:
  Jammer(Module &module, const Straight &straight, const std::vector<Size3> &elements,
         const ReadSample &readSample)
      : module(module), straight(straight), samples(straight.patches.samples), elements(elements),
        readSample(readSample) {}

  Function run() {
    Function jammed{.inlined = true, .branchlessClamps = true};
    for (const Variable *parameter : straight.parameters) {
      if (isSameForAllElements(*parameter)) {
        jammed.parameters.push_back(parameter);
        continue;
      }
      axes[parameter] = allAxes;
      for (const Size3 &element : elements)
        jammed.parameters.push_back(copies[{parameter, element}] = &module.add(*parameter));
    }
    for (unsigned axis = 0; axis < 4; ++axis)
      jammed.parameters.push_back(addCoordinate(axis, jammed.body));
    findAxes();
    jam(straight.body, jammed.body);
    return jammed;
  }

private:
  const Variable *addCoordinate(unsigned axis, Block &out) {
    const Variable *own = straight.formulas.position[axis];
    const Variable &first = module.add(Variable{.name = "first_" + own->name,
                                                .type = own->type,
                                                .role = axis == 0 ? Role::Instance : Role::Constant,
                                                .writable = false});
    axes[own] = axis < 3 ? Axes().set(axis) : Axes();
    for (const Size3 &element : elements)
      if (const Variable *&copy = copyOf(own, element); !copy) {
        copy = &module.add(*own);
        Expr distance = integer(Scalar::Int, axis < 3 ? static_cast<int64_t>(element[axis]) : 0);
        out.push_back(declare(*copy, binary(Op::Add, read(first), distance)));
      }
    return &first;
  }

  void findAxes() {
    forEachStmt(straight.body, [&](const Stmt &stmt) {
      forEachWritten(stmt, [&](const Variable *written) {
        if (!straight.formulas.turns.contains(written))
          axes[written] = allAxes;
      });
    });
    forEachStmt(straight.body, [&](const Stmt &stmt) {
      if (stmt.kind != Kind::Declare || straight.formulas.turns.contains(stmt.variable))
        return;
      Axes found =
          stmt.operands[0].callee && stmt.operands[0].callee->effects.writes ? allAxes : Axes();
      forEachNode(stmt.operands[0], [&](const Expr &expr) {
        if (auto known = axes.find(expr.variable); known != axes.end())
          found |= known->second;
      });
      if (auto sample = samples.find(stmt.variable); sample != samples.end())
        for (unsigned axis = 0; axis < 3; ++axis)
          found[axis] = straight.patches.all[sample->second.patch].follows[axis];
      axes[stmt.variable] |= found;
    });
  }

  /// Elements that differ only along other axes have the same copy. It is null until declared.
  const Variable *&copyOf(const Variable *variable, Size3 element) {
    for (unsigned axis = 0; axis < 3; ++axis)
      element[axis] *= axes.at(variable)[axis];
    return copies[{variable, element}];
  }

  /// The same for two samples that read the same value.
  std::string keyOf(const Sample &sample) const {
    std::string key = std::to_string(sample.patch);
    for (const Sum &offset : sample.offsets) {
      key += ' ' + std::to_string(offset.constant);
      for (const auto &[counter, factor] : offset.terms)
        key += '+' + std::to_string(factor) + '*' +
               std::to_string(reinterpret_cast<uintptr_t>(counter.variable));
    }
    return key;
  }

  Sample shifted(Sample sample, const Size3 &element) const {
    for (unsigned axis = 0; axis < 3; ++axis)
      if (straight.patches.all[sample.patch].follows[axis])
        sample.offsets[axis].constant += static_cast<int32_t>(element[axis]);
    return sample;
  }

  /// How many statements after one element its neighbour should run, so that both read a sample at
  /// about the same time. Then the sample need not wait in a register.
  int64_t lagAlong(unsigned axis, std::span<const Stmt> statements) const {
    std::map<std::string, int64_t> places;
    std::vector<std::pair<std::string, int64_t>> ofNeighbour;
    Size3 neighbour{};
    neighbour[axis] = 1;
    for (int64_t place = 0; place < std::ssize(statements); ++place)
      if (auto sample = samples.find(statements[place].variable);
          sample != samples.end() && straight.patches.all[sample->second.patch].follows[axis]) {
        places.emplace(keyOf(sample->second), place);
        ofNeighbour.emplace_back(keyOf(shifted(sample->second, neighbour)), place);
      }
    std::vector<int64_t> lags;
    for (const auto &[key, place] : ofNeighbour)
      if (places.contains(key))
        lags.push_back(places.at(key) - place);
    std::ranges::sort(lags);
    return lags.empty() ? 0 : lags[lags.size() / 2];
  }

  void emit(Stmt stmt, const Size3 &element, Block &out) {
    const Variable *own = stmt.variable;
    if (own && copyOf(own, element))
      return;
    if (auto sample = samples.find(own); sample != samples.end()) {
      Sample wanted = shifted(sample->second, element);
      const Variable *&value = loaded[keyOf(wanted)];
      if (!value)
        out.push_back(declare(*(value = &module.add(*own)), readSample(wanted)));
      copyOf(own, element) = value;
      return;
    }
    for (Expr &operand : stmt.operands)
      forEachNode(operand, [&](Expr &expr) {
        if (axes.contains(expr.variable))
          expr.variable = copyOf(expr.variable, element);
      });
    if (own)
      stmt.variable = copyOf(own, element) = &module.add(*own);
    out.push_back(std::move(stmt));
  }

  void interleave(std::span<const Stmt> statements, Block &out) {
    int64_t lagInY = lagAlong(1, statements), lagInZ = lagAlong(2, statements);
    std::vector<std::tuple<int64_t, size_t, int64_t>> order;
    for (size_t i = 0; i < elements.size(); ++i) {
      int64_t start = lagInY * static_cast<int64_t>(elements[i][1]) +
                      lagInZ * static_cast<int64_t>(elements[i][2]);
      for (int64_t place = 0; place < std::ssize(statements); ++place)
        order.emplace_back(start + place, i, place);
    }
    std::ranges::sort(order);
    for (auto [time, element, place] : order)
      emit(statements[place], elements[element], out);
  }

  void jam(const Block &block, Block &out) {
    auto outside = loaded;
    for (auto next = block.begin();;) {
      auto scope = std::ranges::find(next, block.end(), Kind::Scope, &Stmt::kind);
      interleave({next, scope}, out);
      if (scope == block.end())
        break;
      Stmt shared = *scope;
      shared.body[1].body.clear();
      jam(scope->body[1].body, shared.body[1].body);
      out.push_back(std::move(shared));
      next = scope + 1;
    }
    loaded = std::move(outside);
  }

  Module &module;
  const Straight &straight;
  const std::unordered_map<const Variable *, Sample> &samples;
  const std::vector<Size3> &elements;
  const ReadSample &readSample;
  std::unordered_map<const Variable *, Axes> axes;
  std::map<std::pair<const Variable *, Size3>, const Variable *> copies;
  /// The samples that are in scope.
  std::map<std::string, const Variable *> loaded;
};

} // namespace

std::vector<Size3> elementsOf(const Size3 &block, unsigned spacingInX) {
  std::vector<Size3> elements;
  for (size_t z = 0; z < block[2]; ++z)
    for (size_t y = 0; y < block[1]; ++y)
      for (size_t x = 0; x < block[0]; ++x)
        elements.push_back({x * spacingInX, y, z});
  return elements;
}

Function jamBlock(Module &module, const Straight &straight, const std::vector<Size3> &elements,
                  const ReadSample &readSample) {
  return Jammer(module, straight, elements, readSample).run();
}

} // namespace brcc
