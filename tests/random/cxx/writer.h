// Writes random C++ that means the same to the host compiler and to a kernel.
//
// Expressions change nothing, so the order of operands never matters. Each body folds what it sees,
// types included, into a local `h`, on which its result depends.
#pragma once

#include "cxx/scalars.h"

#include <map>

namespace fuzz::cxx {

struct Variable {
  std::string name; ///< or any other lvalue
  Scalar type;
  bool isMutable = false;
};

struct Function {
  std::string name;
  Scalar result;
  std::vector<Scalar> parameters;
  int defaults = 0;
  bool isTemplate = false; ///< over `class T, int N`
  int size = 0;            ///< in expressions, once its calls are inlined
};

/// Every struct has the same operators, in one of their forms.
struct Record {
  std::string name;
  Scalar argument; ///< what T is, in an instance of a template
  std::vector<Variable> fields;
  bool isAggregate = false;
  Function reader, changer, call, helper;
  int size = 0;
};

struct Object {
  std::string name;
  int record;
  bool isMutable = false;
};

struct Overloads {
  std::string name;
  /// Unknown stands for a template's parameter.
  std::vector<std::vector<Rank>> signatures;
};

struct Scope {
  std::vector<Variable> variables;
  std::vector<Object> objects;
  std::multimap<int, std::string> vectors; ///< of reals, by width
  bool isTemplate = false;
};

class Writer {
public:
  explicit Writer(Dice &dice) : dice(dice) {}

  // declarations.cpp
  Node declaration();
  /// Defines a function, and describes it in `made`.
  Node function(Function &made, bool isTemplate);

private:
  // declarations.cpp
  std::string fresh(const char *stem) { return stem + std::to_string(++names); }
  Node signature(Function &made, const Scalar &result);
  Node body(const Scalar &result, int statements);
  Node method(Function &made, const std::string &name, const char *shape);
  Node procedure();
  Node selector();
  Node wrapper();
  Node arrayFunction();
  Node overloadSet();
  Node enumeration();
  Node constantFunction();
  Node traitTemplates();
  // records.cpp
  Node record();
  Node constructors(const Record &made);
  Node operators(const Record &made, Node &outside);
  Node object(int index, int depth);
  Value objectValue(int depth);
  Node objectStatement();

  // expressions.cpp
  Scalar anyType();
  Value value(int depth);
  Value compound(int depth);
  Value leaf();
  Value constant();
  Node arguments(const Function &callee, const Scalar &argument, int depth);
  Value call(int depth);
  Value overloadedCall(int depth);
  Value vectorValue(int depth);
  Value wrappedValue(int depth);
  Value libraryCall(int depth);
  Node vector(int width, int depth);
  Node index(const Node &count, int depth);

  // statements.cpp
  Node block(int statements, int depth);
  Node statement(int depth);
  Node local();
  Node assignment(const Variable &target);
  Node array();
  Node referenceCall(const Variable &target);
  Node control(int depth);
  std::vector<Variable> mutables() const;

  /// Drivers inline every call, so only small functions are called.
  static constexpr int largestCallee = 60;

  Dice &dice;
  int names = 0;
  int size = 0;
  Scope scope;
  std::vector<Function> functions, procedures;
  std::vector<Record> records;
  std::vector<Overloads> overloads;
  /// Ints, in which $0 stands for any type and $1 for a small number.
  std::vector<std::string> constants;
  std::vector<std::string> selectors, wrappers, arrayFunctions, sizeFunctions, aliases, enumerators;
};

inline Node noted(const Node &value) { return line("note(h, $0);", {value}); }

/// A template's type with T replaced.
inline Scalar substituted(const Scalar &type, const Scalar &argument) {
  return type.name == "T" ? argument : type;
}

} // namespace fuzz::cxx
