#include "frontend/syntax/Classify.h"

namespace brcc {
namespace {

using ir::Scalar;

const std::map<std::string, ir::Type, std::less<>> &builtinTypes() {
  static const auto types = [] {
    std::map<std::string, ir::Type, std::less<>> table = {{"size_t", Scalar::ULong}};
    for (unsigned width = 1; width <= 4; ++width) {
      auto add = [&](const ir::Type &type) { table[type.name()] = type; };
      add({Scalar::Bool, width});
      for (Scalar scalar : ir::elementScalars)
        add({scalar, width});
      // Cg, which old kernels were passed to, has these.
      table[width == 1 ? "half" : cat("half", width)] = ir::Type(Scalar::Float, width);
    }
    for (unsigned bytes : {1, 2, 4, 8}) {
      table[cat("int", 8 * bytes, "_t")] = ir::integerOfSize(bytes, true);
      table[cat("uint", 8 * bytes, "_t")] = ir::integerOfSize(bytes, false);
    }
    return table;
  }();
  return types;
}

class Classifier {
public:
  Classifier(const Source &source, const Outline &outline, ir::Range range, bool isKernel)
      : source(source), outline(outline), range(range), inHeader(isKernel) {}

  std::vector<WordClass> run() {
    for (uint32_t i = range.first; i <= range.last; ++i) {
      classes.push_back(source[i].isWord() ? classOf(i) : WordClass::Verbatim);
      track(i);
    }
    return std::move(classes);
  }

private:
  void track(uint32_t i) {
    const Token &token = source[i];
    if (token == "typedef") {
      typedefDepth = marks.size();
    } else if (token == ";" && typedefDepth == marks.size()) {
      typedefDepth.reset();
    } else if (token == "{") {
      inHeader = false;
      marks.push_back(declared.size());
    } else if (token == "}" && !marks.empty()) {
      for (; declared.size() > marks.back(); declared.pop_back())
        meanings[declared.back()].pop_back();
      marks.pop_back();
    }
  }

  void declare(std::string_view name, bool isType) {
    declared.push_back(name);
    meanings[name].push_back(isType);
  }

  bool isDeclared(std::string_view name) {
    return !meanings[name].empty() || outline.names.contains(name);
  }

  bool namesType(std::string_view name) {
    if (const std::vector<bool> &local = meanings[name]; !local.empty())
      return local.back();
    auto global = outline.names.find(name);
    if (global != outline.names.end() && global->second.kind != FileScopeName::Kind::Function)
      return global->second.kind == FileScopeName::Kind::Type;
    return outline.tags.contains(name) || builtinType(name);
  }

  WordClass before(uint32_t i) const {
    return i > range.first ? classes[i - 1 - range.first] : WordClass::Verbatim;
  }

  bool followsType(uint32_t i) const {
    return before(i) == WordClass::Type ||
           (source[i - 1].isWord() && source[i - 2].isOneOf("struct", "union", "enum"));
  }

  bool startsDeclaration(uint32_t i) const {
    if (i <= range.first || before(i) == WordClass::Qualifier || before(i) == WordClass::Vout)
      return true;
    if (inHeader)
      return source[i - 1].isOneOf("(", ",", "]");
    return source[i - 1].isOneOf(";", "{", "}", ":") ||
           (source[i - 1] == "(" && source[i - 2] == "for");
  }

  std::optional<WordClass> contextualClassOf(uint32_t i) {
    const Token &token = source[i], &next = source[i + 1];
    if (inHeader && i == range.first && token == "Attribute")
      return WordClass::Attribute;
    if (inHeader && token == "vout" && !followsType(i) && (next == "[" || next.isWord()))
      return WordClass::Vout;
    if (token.isOneOf("kernel", "reduce", "out", "iter", "shared", "constexpr") && next.isWord() &&
        (!namesType(token.text) || isTypeKeyword(next.text) ||
         (inHeader && source[i + 2].isWord())) &&
        (inHeader || startsDeclaration(i)))
      return WordClass::Qualifier;
    if (token == "indexof" && !isDeclared(token.text) && !followsType(i) &&
        (next == "(" || next.isWord()))
      return WordClass::IndexOf;
    if (token == "using" && next.isWord() && source[i + 2] == "=")
      return WordClass::Verbatim;
    return {};
  }

  WordClass classOf(uint32_t i) {
    const Token &token = source[i], &previous = source[i - 1], &next = source[i + 1];
    if (isTypeKeyword(token.text))
      return WordClass::Type;
    if (token.isOneOf("const", "static", "extern", "inline", "typedef", "volatile", "restrict",
                      "auto", "register"))
      return WordClass::Qualifier;
    if (isKeyword(token.text))
      return WordClass::Verbatim;
    if (previous.isOneOf(".", "->", "struct", "union", "enum")) {
      if (next == "{" && previous.isWord())
        declare(token.text, true);
      return WordClass::Name;
    }
    if (std::optional<WordClass> contextual = contextualClassOf(i))
      return *contextual;
    if (previous == "using" || (typedefDepth == marks.size() && next.isOneOf(";", ",", "["))) {
      declare(token.text, true);
      return WordClass::Name;
    }
    if (namesType(token.text)) {
      bool isSigned = previous.isOneOf("unsigned", "signed") && builtinType(token.text) &&
                      (next.isWord() || (next.isOneOf("(", ")") && !inHeader));
      bool isAlias = previous == "=" && source[i - 3] == "using";
      bool isCast = previous.isOneOf("(", "const") && next == ")";
      bool precedesName =
          next.isWord() && !next.startsLine && !isKeyword(next.text) && startsDeclaration(i - 1);
      if (isSigned || isAlias || precedesName ||
          (!followsType(i) && (next.isWord() || next.isOneOf("(", "*", "&") || isCast)))
        return WordClass::Type;
      declare(token.text, false);
    } else if (token == "indexof") {
      declare(token.text, false);
    } else if (next.isWord() && (!isKeyword(next.text) || isTypeKeyword(next.text)) &&
               startsDeclaration(i) && (inHeader || !next.startsLine)) {
      return WordClass::Type; // two names in a row: the first must be a type that nobody declared
    }
    return WordClass::Name;
  }

  const Source &source;
  const Outline &outline;
  ir::Range range;
  bool inHeader;
  std::optional<size_t> typedefDepth;
  /// For each local name, whether its declarations, innermost last, are types.
  std::unordered_map<std::string_view, std::vector<bool>> meanings;
  std::vector<std::string_view> declared;
  std::vector<size_t> marks;
  std::vector<WordClass> classes;
};

} // namespace

std::vector<WordClass> classify(const Source &source, const Outline &outline, ir::Range range,
                                bool isKernel) {
  return Classifier(source, outline, range, isKernel).run();
}

std::optional<ir::Type> builtinType(std::string_view name) {
  auto found = builtinTypes().find(name);
  return found == builtinTypes().end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string_view> builtinTypeNames() {
  std::vector<std::string_view> names{"void", "unsigned"};
  for (const auto &[name, type] : builtinTypes())
    names.push_back(name);
  return names;
}

bool isTypeKeyword(std::string_view word) {
  return Token{word}.isOneOf("void", "char", "short", "int", "long", "float", "double", "signed",
                             "unsigned");
}

} // namespace brcc
