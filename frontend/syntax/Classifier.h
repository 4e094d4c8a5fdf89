// The parts of classify(), which are in the files named below.
#pragma once

#include "frontend/syntax/Classify.h"

namespace brcc {

class Classifier {
public:
  Classifier(const Excerpt &excerpt, bool isFunction);
  std::vector<Word> run();

private:
  // Classify.cpp
  /// Classifies the construct that starts here, and returns the token after it. So do the other
  /// functions that read.
  uint32_t read(uint32_t i);
  uint32_t add(WordClass wordClass, uint32_t i);
  uint32_t hide(uint32_t first, uint32_t end);
  uint32_t endOfHidden(uint32_t i);
  uint32_t readHead(uint32_t i);
  void track(uint32_t i);
  void enterRecord(uint32_t brace);
  void declare(std::string_view name, NameKind kind);
  std::optional<NameKind> localKind(std::string_view name);
  bool isDeclared(std::string_view name);
  bool namesType(uint32_t i);
  WordClass before(uint32_t i) const;
  bool inHeader(uint32_t i) const { return i < headerEnd; }
  bool inParameters(uint32_t i) const;
  bool followsType(uint32_t i) const;
  bool isDeclarator(uint32_t i) const;
  bool startsDeclaration(uint32_t i) const;
  bool hasPrelude(uint32_t parenthesis) const;
  bool opensList(uint32_t brace) const;
  bool applies(uint32_t parenthesis) const;
  WordClass punctuationClassOf(uint32_t i);
  std::optional<WordClass> cxxClassOf(uint32_t i);
  std::optional<WordClass> contextualClassOf(uint32_t i);
  bool standsAsType(uint32_t first, uint32_t next) const;
  WordClass classOf(uint32_t i);

  // ClassifyPaths.cpp
  uint32_t closingAngle(uint32_t open) const;
  bool mayBeTemplate(uint32_t name);
  bool takesArguments(uint32_t name, bool isQualified);
  bool startsPath(uint32_t i);
  uint32_t readPath(uint32_t first, std::optional<WordClass> known = {});
  bool isTypePath(uint32_t first, uint32_t last, uint32_t next);
  uint32_t readAngles(uint32_t open, bool declares = false);

  const Excerpt &excerpt;
  const Source &source;
  const Outline &outline;
  ir::Range range;
  std::optional<FunctionHead> head;
  /// The first token after a function's parameters.
  uint32_t headerEnd = 0;
  /// The token after the latest one that was hidden, or after a template's head.
  uint32_t resumed = 0;
  /// The bracket around the innermost open `<`, if there is one.
  std::optional<uint32_t> anglesIn;
  /// The innermost `<` belongs to a trait such as `std::decay`.
  bool dropsReference = false;
  /// The `>>` of which only the first half has been read.
  uint32_t halfClosed = 0;
  /// The bracket around the declaration whose declarators are being read, if there is one.
  std::optional<uint32_t> declaresIn;
  /// A type after `->` or an enum's `:` has yet to end.
  bool isTypeOpen = false;
  std::optional<size_t> typedefDepth;
  /// For each local name, its declarations, innermost last.
  std::unordered_map<std::string_view, std::vector<NameKind>> meanings;
  std::vector<std::string_view> declared;
  std::vector<size_t> marks;
  /// The brace of the struct whose keyword was the latest.
  uint32_t recordBrace = 0;
  /// The end of each run of members that are not data, by its start.
  std::map<uint32_t, uint32_t> hiddenMembers;
  /// One for each token. The last of a path has the class of a plain name in its place.
  std::vector<WordClass> classes;
  std::vector<Word> words;
};

} // namespace brcc
