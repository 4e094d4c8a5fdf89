// Writes IR in about the words of the C that it stands for.
#pragma once

#include "ir/Build.h"

#include <concepts>
#include <functional>

namespace brcc::lowering {

/// An integer or a truth value. A plain integer takes the type of what it meets, or else is an
/// Index.
struct Number {
  Number(ir::Expr expr) : expr(std::move(expr)) {}
  template <std::integral T> Number(T value) : expr(ir::integer(ir::Scalar::Index, value)) {}
  operator ir::Expr() const { return expr; }

  Number as(ir::Scalar scalar) const { return ir::convert(expr, scalar); }
  bool is(int64_t value) const { return ir::isLiteral(expr, value); }

  ir::Expr expr;
};

// These leave out what cannot change the result, such as a sum with 0.
Number operator+(const Number &a, const Number &b);
Number operator-(const Number &a, const Number &b);
Number operator*(const Number &a, const Number &b);
Number operator/(const Number &a, const Number &b);
Number operator%(const Number &a, const Number &b);
Number operator&(const Number &a, const Number &b);
Number operator>>(const Number &a, const Number &b);
Number operator<(const Number &a, const Number &b);
Number operator<=(const Number &a, const Number &b);
Number operator>(const Number &a, const Number &b);
Number operator>=(const Number &a, const Number &b);
Number operator&&(const Number &a, const Number &b);
Number operator||(const Number &a, const Number &b);
Number operator!(const Number &a);
Number equal(const Number &a, const Number &b);
Number hasBit(const Number &value, const Number &bit);
Number least(const Number &a, const Number &b);
Number choose(const Number &condition, const Number &whenTrue, const Number &whenFalse);
Number truth(bool value);

Number workItem(ir::WorkItemQuery::What what, unsigned axis);

class Builder {
public:
  using Body = std::function<void()>;
  using Turn = std::function<void(const Number &)>;

  Builder(ir::Module &arena, std::string name);
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;

  /// Adds a parameter that is passed by value.
  Number parameter(std::string name, ir::Type type);
  /// Verifies the function, and adds it to the arena. Throws LoweringFailure.
  const ir::Function &finish();

  void emit(ir::Stmt stmt) { out->push_back(std::move(stmt)); }
  /// Declares a variable, and returns it as an expression.
  ir::Expr variable(std::string name, ir::Expr first, ir::Space space = ir::Space::Private);
  /// The same, with no first value. A `count` other than 0 makes it an array.
  ir::Expr unset(std::string name, ir::Type type, uint32_t count = 0,
                 ir::Space space = ir::Space::Private);
  /// Names a value that is never assigned again. A literal stays a literal.
  Number let(std::string name, const Number &value);
  void set(ir::Expr place, ir::Expr value) { emit(ir::assign(std::move(place), std::move(value))); }
  void call(const ir::Function &callee, std::vector<ir::Expr> arguments);
  /// A new array of `count` adjacent elements. The number of `first` must be a multiple of `count`.
  ir::Expr loadRun(const ir::Expr &first, unsigned count);
  void storeRun(const ir::Expr &first, const ir::Expr &array);
  void localBarrier();
  void leaveFunction(std::vector<ir::Expr> result = {});

  void when(const Number &condition, const Body &body, const Body &otherwise = {});
  void loopWhile(const Number &condition, const Body &body);
  /// From `first` while below `end`. Drivers may not unroll it.
  void loop(std::string name, const Number &first, const Number &end, const Number &step,
            const Turn &turn);
  void loop(std::string name, const Number &count, const Turn &turn) {
    loop(std::move(name), 0, count, 1, turn);
  }
  /// A loop that drivers are asked to unroll.
  void unrolled(std::string name, unsigned count, const Turn &turn);

  ir::Module &arena;

protected:
  ir::Function function;

private:
  ir::Block capture(const Body &body);
  void countedLoop(std::string name, const Number &first, const Number &end, const Number &step,
                   const Turn &turn, ir::Unrolling unrolling);

  ir::Block *out = &function.body;
};

} // namespace brcc::lowering
