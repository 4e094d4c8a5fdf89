// The interpreter is a check, so each of its checks must be able to fail.
#include "codegen/lower/Builder.h"
#include "compiled.h"
#include "tests/interpreter/Interpreter.h"

using namespace brcc;
using namespace brcc::lowering;
using ir::Scalar;

namespace {

/// An entry point with one buffer of eight ints, of which the last is unset.
struct Probe : Builder {
  explicit Probe(ir::Module &module) : Builder(module, "probe") {
    function.parameters.push_back(&module.add(
        ir::Variable{.name = "data", .type = Scalar::Int, .role = ir::Role::Buffer, .rank = 1}));
  }

  ir::Expr at(const Number &offset) const { return ir::access(*function.parameters[0], {offset}); }

  const Number item = workItem(ir::WorkItemQuery::What::InLaunch, 0),
               member = workItem(ir::WorkItemQuery::What::InGroup, 0);
  const ir::Expr one = ir::integer(Scalar::Int, 1);
};

/// Of two groups of two.
std::string faultOf(const std::function<void(Probe &)> &write) {
  ir::Module module;
  Probe probe(module);
  write(probe);
  interpreter::Buffer data(32, true);
  data.isSet.back() = false;
  try {
    interpreter::dispatch(probe.finish(), false, {{4, 1, 1}, {2, 1, 1}}, std::array{&data});
  } catch (const interpreter::Fault &fault) {
    return fault.what();
  }
  return "";
}

} // namespace

TEST_CASE("the interpreter stops at an access out of range") {
  CHECK(faultOf([](Probe &p) { p.set(p.at(p.item + 4), p.one); }) == "");
  CHECK(holds(faultOf([](Probe &p) { p.set(p.at(p.item + 5), p.one); }), "out of range"));
  CHECK(holds(faultOf([](Probe &p) { p.set(p.at(p.item - 1), p.one); }), "out of range"));
  CHECK(holds(
      faultOf([](Probe &p) { p.set(ir::element(p.unset("a", Scalar::Int, 3), p.item), p.one); }),
      "an index of 'a' is out of range"));
}

TEST_CASE("the interpreter stops at a read of something unset") {
  CHECK(faultOf([](Probe &p) { p.variable("x", p.at(6)); }) == "");
  CHECK(holds(faultOf([](Probe &p) { p.variable("x", p.at(7)); }), "'data' is read before"));
  CHECK(holds(faultOf([](Probe &p) {
                ir::Expr x = p.unset("x", Scalar::Int);
                p.when(p.item < 3, [&] { p.set(x, p.one); });
                p.set(p.at(p.item), x);
              }),
              "'x' is read before"));
}

TEST_CASE("the interpreter stops at a race") {
  CHECK(holds(faultOf([](Probe &p) { p.set(p.at(p.member), p.one); }), "race on 'data'"));
  CHECK(holds(faultOf([](Probe &p) { p.set(p.at(p.item), p.at(p.item + 1)); }), "race on 'data'"));
  auto swap = [](bool waits, bool inLocalMemory) {
    return faultOf([=](Probe &p) {
      ir::Expr shared = p.unset("shared", Scalar::Int, 4, ir::Space::Group);
      auto at = [&](const Number &i) { return inLocalMemory ? ir::element(shared, i) : p.at(i); };
      p.set(at(p.item), p.one);
      p.localBarrier();
      p.variable("x", at(p.item - p.member + (1 - p.member)));
      if (waits)
        p.localBarrier();
      p.set(at(p.item), p.one);
    });
  };
  CHECK(swap(true, true) == "");
  CHECK(holds(swap(false, true), "race on 'shared'"));
  CHECK(holds(swap(true, false), "race on 'data'"));
}

TEST_CASE("the interpreter stops at a barrier that only some reach, and at an overflow") {
  CHECK(
      holds(faultOf([](Probe &p) { p.when(p.item < 3, [&] { p.localBarrier(); }); }), "only part"));
  CHECK(holds(faultOf([](Probe &p) { p.variable("x", p.item * (1 << 30)); }), "overflows"));
  CHECK(holds(faultOf([](Probe &p) { p.variable("x", 8 / p.item); }), "by zero"));
}
