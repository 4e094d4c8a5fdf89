#include "compiled.h"
#include "ir/Analysis.h"
#include "ir/Build.h"

#include <climits>
#include <cmath>
#include <cstddef>

using namespace brcc;
using namespace brcc::ir;

TEST_CASE("structs are laid out as the host compiler lays them out") {
  struct Inner {
    char tag;
    float at[3];
  };
  struct Outer {
    short id;
    Inner inner[2];
    double weight;
    unsigned char last;
  };
  Compiled compiled("typedef struct { char tag; float3 at; } Inner;"
                    "typedef struct { short id; Inner inner[2]; double weight; uchar last; } Outer;"
                    "kernel void k(out Outer r<>) { r.id = 1; }");
  const Record &record = *compiled.kernel().parameters[0]->type.record;
  CHECK(record.size == sizeof(Outer));
  CHECK(record.fields[1].offset == offsetof(Outer, inner));
  CHECK(record.fields[2].offset == offsetof(Outer, weight));
  CHECK(record.fields[3].offset == offsetof(Outer, last));
}

TEST_CASE("constants fold by the language's rules") {
  auto fold = [](Op op, int a, int b) {
    return constantValue(binary(op, integer(Scalar::Int, a), integer(Scalar::Int, b)))->integer;
  };
  CHECK(fold(Op::Divide, 7, 0) == 0);
  CHECK(fold(Op::Divide, INT_MIN, -1) == INT_MIN);
  CHECK(fold(Op::Remainder, -7, 2) == -1);
  CHECK(fold(Op::Add, INT_MAX, 1) == INT_MIN);
  CHECK(fold(Op::ShiftLeft, 5, 33) == 10);
  CHECK(convert(real(Scalar::Float, 1e20), Scalar::Int).integer == INT_MAX);
  CHECK(convert(real(Scalar::Float, -3), Scalar::UChar).integer == 0);
  CHECK(convert(real(Scalar::Double, NAN), Scalar::Long).integer == 0);
}

TEST_CASE("an output is overwritten only if every path sets all of it first") {
  auto overwritten = [](const std::string &body) {
    return Compiled("kernel void set(out float r<>) { r = 1; } kernel void k(out float2 r<>, float "
                    "x<>) {" +
                    body + "}")
        .kernel()
        .parameters[0]
        ->overwritten;
  };
  CHECK(overwritten("r = x;"));
  CHECK(overwritten("r.y = x; r.x = r.y;"));
  CHECK(overwritten("if (x > 0) { r = 1; return; } set(r.x); r.y = 2;"));
  CHECK_FALSE(overwritten("r.x = x;"));
  CHECK_FALSE(overwritten("r += x;"));
  CHECK_FALSE(overwritten("if (x > 0) return; r = 1;"));
  CHECK_FALSE(overwritten("for (int i = 0; i < x; i++) r = 1;"));
}

TEST_CASE("an operator commutes only if it treats every member alike on both sides") {
  auto commutes = [](const std::string &body) {
    return classifyOperator(
               Compiled("reduce void k(int2 x<>, reduce int2 r<>) {" + body + "}").kernel())
        .commutative;
  };
  CHECK(commutes("r += x;"));
  CHECK(commutes("r.x = max(x.x, r.x); r.y ^= x.y;"));
  CHECK_FALSE(commutes("r.x += x.x;"));
  CHECK_FALSE(commutes("r += x.yx;"));
  CHECK_FALSE(commutes("r = x;"));
  CHECK_FALSE(commutes("if (x.x > r.x) r = x;"));
}

TEST_CASE("the verifier finds a badly typed assignment") {
  Variable x{.name = "x", .type = Scalar::Int};
  Function function{.name = "f", .body = {declare(x, zero(Scalar::Int))}};
  CHECK(verify(function).empty());
  function.body.push_back(assign(read(x), zero(Scalar::Float)));
  CHECK(holds(verify(function), "changes the type"));
}

TEST_CASE("the verifier finds each way to change a read-only parameter") {
  Variable result{.name = "result", .type = Scalar::Int, .role = Role::Output};
  const Function setter{.name = "setter", .parameters = {&result}};
  for (Role role : {Role::Constant, Role::Input, Role::Instance, Role::Gather}) {
    Variable given{.name = "given", .type = Scalar::Int, .role = role};
    Expr place = read(given);
    Block changes;
    if (role == Role::Gather) {
      given.rank = 1;
      place = node(Op::Access, Scalar::Int, {zero(Scalar::Index)});
      place.variable = &given;
    } else {
      changes.push_back(statement(Stmt::Kind::Evaluate, {call(setter, {place})}));
    }
    changes.push_back(assign(place, zero(Scalar::Int)));
    changes.push_back(statement(Stmt::Kind::Atomic, {place, zero(Scalar::Int)}));
    changes.back().payload = Atomic::Max;
    for (const Stmt &change : changes) {
      const Function function{.name = "f", .parameters = {&given}, .body = {change}};
      given.writable = true;
      CHECK(verify(function).empty());
      given.writable = false;
      CHECK(holds(verify(function), "read-only"));
    }
  }
}

TEST_CASE("a kernel cannot be launched with a vout that lacks a part, or a part without its vout") {
  Compiled compiled("kernel void k(float a<>, vout float v<>) { v = a; push(v); }");
  const Function &whole = *compiled.analysis.module.kernels[0].function;
  CHECK(verify(Kernel{&whole}).empty());
  for (Role role : {Role::Vout, Role::VoutCursor, Role::VoutItems}) {
    Function damaged = whole;
    std::erase(damaged.parameters, whole.find(role));
    CHECK(holds(verify(Kernel{&damaged}), "cannot be launched"));
  }
}
