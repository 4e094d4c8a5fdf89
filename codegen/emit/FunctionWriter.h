// Writes statements in the syntax that OpenCL C and C++ share. Each back end supplies the types and
// the expressions, which are where their meanings could differ.
#pragma once

#include "codegen/emit/Names.h"
#include "support/Text.h"

namespace brcc {

/// The text of an expression, and how tightly it binds.
struct Code {
  enum Level : uint8_t { Conditional, Logical, Bitwise, Comparison, Sum, Product, Unary, Primary };
  std::string text;
  Level level = Primary;

  Code(std::string text, Level level = Primary) : text(std::move(text)), level(level) {}
  std::string within(Level context) const { return level < context ? cat('(', text, ')') : text; }
};

/// With C's own operator.
Code unaryCode(const char *symbol, const Code &operand);
Code binaryCode(ir::Op op, const Code &left, const Code &right);
Code conditionalCode(const Code &condition, const Code &whenTrue, const Code &whenFalse);
/// Of type int or wider; a finite number.
Code literalCode(const ir::Expr &literal);
std::string extentsOf(const ir::Type &type);

class FunctionWriter {
public:
  FunctionWriter(const ir::Function &function, GlobalNames &globals)
      : function(function), globals(globals), scope(globals.localScope(function)) {}
  virtual ~FunctionWriter() = default;

  /// In braces if it is a struct or an array.
  std::string initializer(const ir::Expr &value);

protected:
  virtual std::string typeName(const ir::Type &base) = 0;
  virtual Code code(const ir::Expr &expr) = 0;
  virtual std::string zeroInitializer(const ir::Type &aggregate) = 0;
  /// These give one expression, without the semicolon.
  virtual std::string assignment(const ir::Expr &place, const ir::Expr &value) = 0;
  virtual std::string declaration(const ir::Variable &variable, const ir::Expr &value);
  /// Writes a statement that is neither control flow, a declaration nor an assignment.
  virtual void action(const ir::Stmt &stmt) = 0;
  virtual void beforeStatement(ir::Range) {}
  virtual void beforeLoop(const ir::Stmt &) {}

  const std::string &declare(const ir::Variable &variable) {
    return locals[&variable] = scope.claim(variable.name);
  }
  const std::string &nameOf(const ir::Variable &variable);
  std::vector<std::string> texts(const std::vector<ir::Expr> &operands);
  void block(const ir::Block &statements);

  const ir::Function &function;
  GlobalNames &globals;
  NameScope scope;
  Printer out;

private:
  void statement(const ir::Stmt &stmt);
  /// A Declare or an Assign.
  std::string setting(const ir::Stmt &stmt);
  void branch(const ir::Stmt &stmt);
  void loop(const ir::Stmt &stmt, const ir::Stmt *first);
  void switchStatement(const ir::Stmt &stmt);

  std::unordered_map<const ir::Variable *, std::string> locals;
  /// For each loop around this point, the label that `continue` needs, if any.
  std::vector<std::string> continueLabels;
  unsigned labels = 0;
};

} // namespace brcc
