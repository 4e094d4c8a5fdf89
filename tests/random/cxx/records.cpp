// Structs: their definitions, and the expressions and statements that use them.
#include "cxx/writer.h"

#include <utility>

namespace fuzz::cxx {

Node Writer::method(Function &made, const std::string &name, const char *shape) {
  const Scope outer = scope;
  size = 0;
  made.name = name;
  const Node parameters = signature(made, randomScalar(dice));
  Node result = line(shape, {made.result.name, name, parameters, body(made.result, 1)});
  made.size = size;
  scope = outer;
  return result;
}

Node Writer::record() {
  Record made{fresh("S")};
  made.isAggregate = dice.percent(35);
  const bool isTemplate = scope.isTemplate = dice.percent(40);
  // A struct that used others at will would soon be too large to inline.
  std::vector<Record> earlier = std::exchange(records, {});
  std::vector<Function> callable = std::exchange(functions, {});
  Node members = list(""), outside = list("");
  members.add(line("static constexpr int scale = $0;", {dice.between(1, 9)}));
  scope.variables.push_back({"scale", scalar(Int)});
  members.add(method(made.helper, "helper", "static $0 $1($2) {\n$3}"));
  for (int count = dice.between(2, 3); count > 0; count--) {
    const Variable field{fresh("m"), anyType()};
    members.add(form("$0 $1 = $2;\n", {field.type.name, field.name, fitted(value(1), field.type)}));
    made.fields.push_back(field);
    scope.variables.push_back(field);
  }
  members.add("short items[3] = {1, 2};\n");
  if (!made.isAggregate)
    members.add(constructors(made));
  members.add(method(made.reader, "read", "$0 $1($2) const {\n$3}"));
  members.add(method(made.call, "operator()", "$0 $1($2) const {\n$3}"));
  members.add(line("explicit operator double() const { return $0; }", {value(1)}));
  for (size_t i = 1; i < scope.variables.size(); i++)
    scope.variables[i].isMutable = true;
  members.add(method(made.changer, "change", "$0 $1($2) {\n$3}"));
  size = 0;
  members.add(operators(made, outside));
  made.size = size;
  records = std::move(earlier);
  functions = std::move(callable);
  const std::string name = made.name;
  for (int count = isTemplate ? 2 : 1; count > 0; count--) {
    if (isTemplate) {
      made.argument = randomScalar(dice);
      made.name = flatten(form("$0<$1, $2>", {name, made.argument.name, dice.between(1, 4)}));
    }
    records.push_back(made);
  }
  return line("$0$1 $2 {\npublic:\n$3};\n$4",
              {isTemplate ? "template <class T, int N> " : "", dice.pick({"struct", "class"}), name,
               members, outside});
}

Node Writer::constructors(const Record &made) {
  const Scope outer = scope;
  const Variable &first = made.fields[0], &second = made.fields[1];
  scope.variables = {{"a", first.type}, {"b", second.type}};
  const Node initial = fitted(value(1), second.type);
  scope.variables.push_back({second.name, second.type, true});
  const Node statement = assignment(scope.variables.back());
  scope = outer;
  return line("$0() $1\n$0($2 a, $3 b = 3) : $4(a), $5($6) {\n$7}",
              {made.name, dice.pick({"= default;", "{}", ": items{4} {}"}), first.type.name,
               second.type.name, first.name, second.name, initial, statement});
}

Node Writer::operators(const Record &made, Node &outside) {
  for (const Variable &field : made.fields)
    scope.variables.push_back({"other." + field.name, field.type});
  Node changes = list("");
  for (const Variable &field : made.fields)
    changes.add(assignment({dice.pick({"", "this->"}) + field.name, field.type, true}));
  Node members =
      list("", {line("$0 &operator+=(const $0 &other) {\n$1return *this;\n}", {made.name, changes}),
                line("short &operator[](unsigned i) { return items[i]; }"),
                line("int operator[](unsigned i) const { return items[2 - i] + 1; }")});
  const std::string head = scope.isTemplate ? "template <class T, int N> " : "";
  const std::string full = made.name + (scope.isTemplate ? "<T, N>" : "");
  const auto define = [&](const char *result, const char *symbol, const Node &statements) {
    const std::vector<Node> parts{result ? result : full, symbol, full, statements, head};
    const int where = dice.below(4);
    if (where == 0)
      members.add(line("friend $0 operator$1($2 a, const $2 &b) { $3 }", parts));
    else if (where == 1)
      members.add(line("$0 operator$1(const $2 &b) const { auto a = *this; $3 }", parts));
    else if (where == 2)
      outside.add(line("$4$0 operator$1($2 a, const $2 &b) { $3 }", parts));
    else {
      members.add(line("$0 operator$1(const $2 &b) const;", parts));
      outside.add(line("$4$0 $2::operator$1(const $2 &b) const { $2 a(*this); $3 }", parts));
    }
  };
  define(nullptr, "+", "return a += b;");
  define("bool", "<",
         form("return a.$0 < b.$1;", {dice.pick(made.fields).name, dice.pick(made.fields).name}));
  return members;
}

Node Writer::object(int index, int depth) {
  const Record type = records[index];
  if (depth > 0 && dice.percent(25)) {
    size += type.size;
    return form("($0 + $1)", {object(index, depth - 1), object(index, depth - 1)});
  }
  for (const Object &each : scope.objects)
    if (each.record == index && dice.percent(60))
      return each.name;
  Node given = list(", ");
  const bool isDesignated = type.isAggregate && dice.percent(30);
  for (int i = 0, count = dice.below(3); i < count; i++) {
    const Variable &field = type.fields[i];
    const std::string member = "decltype(" + type.name + "::" + field.name + ")";
    const Node each = form("static_cast<$0>($1)",
                           {member, fitted(value(depth), substituted(field.type, type.argument))});
    given.add(isDesignated ? form(".$0 = $1", {field.name, each}) : each);
  }
  return form(type.isAggregate || dice.percent(50) ? "$0{$1}" : "$0($1)", {type.name, given});
}

Value Writer::objectValue(int depth) {
  if (records.empty())
    return leaf();
  const int which = dice.below(records.size());
  const Record type = records[which];
  const Node self = object(which, depth);
  switch (dice.below(8)) {
  case 0:
    return {form("$0.read($1)", {self, arguments(type.reader, type.argument, 0)}),
            type.reader.result};
  case 1: return {form("$0($1)", {self, arguments(type.call, type.argument, 0)}), type.call.result};
  case 2:
    return {form("$0::helper($1)", {type.name, arguments(type.helper, type.argument, 0)}),
            type.helper.result};
  case 3: return {form("static_cast<double>($0)", {self}), scalar(Double)};
  case 4: return {form("($0 < $1)", {self, object(which, depth)}), scalar(Bool)};
  case 5: return {form("$0[$1]", {self, index(3, 0)}), {}};
  default:
    const Variable field = dice.pick(type.fields);
    return {form("$0.$1", {self, field.name}), scalar(substituted(field.type, type.argument).rank)};
  }
}

Node Writer::objectStatement() {
  const int which = dice.below(records.size());
  const Record type = records[which];
  const Object made{fresh("o"), which, dice.percent(80)};
  Node result = list("", {line("$0$1 $2 = $3;", {made.isMutable ? "" : "const ",
                                                 dice.percent(50) ? "auto" : type.name, made.name,
                                                 object(which, 1)})});
  scope.objects.push_back(made);
  for (const Variable &field : type.fields)
    scope.variables.push_back({made.name + "." + field.name,
                               scalar(substituted(field.type, type.argument).rank),
                               made.isMutable});
  if (!made.isMutable)
    return result;
  if (const int choice = dice.below(3); choice == 0) {
    result.add(
        noted(form("$0.change($1)", {made.name, arguments(type.changer, type.argument, 0)})));
  } else if (choice == 1) {
    size += type.size;
    result.add(line(dice.pick({"$0 += $1;", "($0 += $0) += $0;", "($0 += $1)[1] = 9;"}),
                    {made.name, object(which, 0)}));
  } else {
    result.add(line("$0[$1] = $2;", {made.name, index(3, 0), fitted(value(1), scalar(Short))}));
  }
  result.add(noted(made.name + "[1]"));
  return result;
}

} // namespace fuzz::cxx
