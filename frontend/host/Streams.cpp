// Turns declarations of streams into C++.
#include "frontend/host/Declaration.h"
#include "frontend/syntax/Classify.h"
#include "frontend/syntax/Context.h"

#include <algorithm>

namespace brcc {
namespace {

using Declarator = HostDeclaration::Declarator;

bool isFraction(const Token &token) {
  size_t point = token.text.find('.');
  return token.kind == Token::Kind::Number && point != std::string_view::npos &&
         token.text.find_first_not_of(".0fF", point) != std::string_view::npos &&
         token.text.find_first_of("eE") == std::string_view::npos;
}

struct StreamRewriter {
  const Source &source;
  const HostDeclaration &declaration;
  Diagnostics &diagnostics;
  Edits &edits;

  void checkExtents(const Declarator &stream, const std::vector<ir::Range> &extents) const {
    auto reportExtents = [&](ir::Range range, const auto &why) {
      diagnostics.report(diag::BadExtents, range) << source[stream.name].text << why;
    };
    if (extents.empty())
      reportExtents(stream.mark, phrase::NeedsExtents);
    if (extents.size() > 4)
      reportExtents(stream.mark, phraseText(phrase::TooManyExtents, extents.size()));
    for (ir::Range extent : extents) {
      const Token &last = source[extent.last];
      if (extent.first > extent.last)
        reportExtents(stream.mark, phrase::LacksExtent);
      else if (last.kind == Token::Kind::Number && extent.first + 1 == extent.last &&
               source[extent.first] == "-" && last != "0")
        reportExtents(extent, phrase::NegativeExtent);
      else if (extent.first == extent.last &&
               (last.kind == Token::Kind::String || isFraction(last)))
        reportExtents(extent, phrase::NonIntegerExtent);
    }
  }

  bool isStaticMember() const {
    return declaration.isStatic &&
           enclosureOf(source, declaration.specifiers.first) == Enclosure::Class;
  }

  /// Whether it declares only a handle to a stream that is created elsewhere.
  bool onlyDeclaresHandle(const Declarator &stream) const {
    bool isEmpty = stream.mark.first + 1 == stream.mark.last;
    return declaration.isParameter || declaration.isExtern ||
           (isEmpty && (stream.indirect || stream.isArray || declaration.isTypedef ||
                        isStaticMember() || source[stream.mark.last + 1].isOneOf("=", ":")));
  }

  /// Its name as a definition outside the class would end.
  std::string memberName(const Declarator &stream) const {
    uint32_t brace = source.openerAround(stream.name), owner = brace;
    for (uint32_t i = startOfStatement(source, brace); i < brace; i = source.skip(i))
      if (source[i + 1].isOneOf("final", ":", "{") && owner == brace && isName(source[i]))
        owner = i;
    return cat(source[owner].text, "::", source[stream.name].text);
  }

  /// Whether it defines a static member again, as C++ asks for an array.
  bool repeatsMember(const Declarator &stream) const {
    if (!stream.isStream() || source[stream.name - 1] != "::")
      return false;
    auto made =
        edits.madeInClass.find(cat(source[stream.name - 2].text, "::", source[stream.name].text));
    if (made == edits.madeInClass.end())
      return false;
    if (made->second != extentsOf(stream))
      diagnostics.report(diag::BadExtents, stream.mark)
          << source[stream.name].text << phrase::OtherExtentsInClass;
    return true;
  }

  std::string extentsOf(const Declarator &stream) const {
    std::string text;
    for (uint32_t i = stream.name + 1; i <= stream.mark.last; ++i)
      text += source[i].text;
    return text;
  }

  void reportBadStream(ir::Range range, phrase why) const {
    diagnostics.report(diag::BadStream, range) << why;
  }

  void rewriteIterator(const Declarator &stream, const std::string &element) const {
    uint32_t after = stream.mark.last + 1;
    if (stream.isArray || source[after] != "=" || source[after + 1] != "iter" ||
        source.skip(after + 2) != stream.end || source.split(after + 3, stream.end - 1).size() != 2)
      return reportBadStream(at(stream.name), phrase::IteratorNeedsRange);
    edits.replace(stream.mark, "");
    edits.replace(at(after + 1), cat("::brook::iter::create<", element, ">(::brook::range"));
    edits[stream.end - 1].after +=
        cat(", ", source.written({stream.mark.first + 1, stream.mark.last - 1}), ')');
  }

  void rewrite(const Declarator &stream, const std::string &element) const {
    uint32_t after = stream.mark.last + 1;
    if (onlyDeclaresHandle(stream))
      return edits.replace(stream.mark, " ");
    if (stream.indirect || declaration.isTypedef || source[after] == "[")
      reportBadStream({stream.first, stream.end - 1}, declaration.isTypedef
                                                          ? phrase::TypedefWithExtents
                                                          : phrase::IndirectElements);
    checkExtents(stream, source.split(stream.mark.first + 1, stream.mark.last));
    if (declaration.iter)
      return rewriteIterator(stream, element);
    if (source[after] == "=")
      diagnostics.report(diag::StreamInitializer, {after, stream.end - 1})
          << source[stream.name].text;
    // An array gets its streams from a second declarator, which shares its storage class and scope.
    std::string_view name = source[stream.name].text;
    edits.replace(at(stream.mark.first),
                  stream.isArray ? cat(", brook_streams_", name, " = ::brook::stream::createEach<",
                                       element, ">(", name, ", sizeof ", name, ", ")
                                 : cat(" = ::brook::stream::create<", element, ">("));
    edits.replace(at(stream.mark.last), source[stream.mark.last] == ">>" ? ">)" : ")");
  }

  std::string elementType() const {
    if (builtinType(declaration.typeName).value_or(ir::Type()).isVector() &&
        source[declaration.type.first] == "unsigned")
      return declaration.typeName;
    if (edits.yielded.contains(declaration.typeName) && edits.yielded.at(declaration.typeName))
      return ir::yieldedName(declaration.typeName);
    return source.written(declaration.type);
  }

  void run() const {
    std::string element = elementType(), previous;
    if (declaration.typeName == "void" || declaration.typeName == "long double")
      diagnostics.report(diag::BadElement, declaration.type)
          << phrase::AStream << declaration.typeName;
    if (std::ranges::all_of(declaration.declarators,
                            [&](const Declarator &each) { return repeatsMember(each); }))
      return edits.replace({declaration.specifiers.first, declaration.declarators.back().end - 1},
                           "");
    for (const Declarator &each : declaration.declarators) {
      bool needsInline =
          each.isStream() && isStaticMember() && !declaration.isInline && !onlyDeclaresHandle(each);
      if (needsInline)
        edits.madeInClass[memberName(each)] = extentsOf(each);
      std::string type = cat(needsInline ? "inline " : "", declaration.storage,
                             !each.isStream()   ? declaration.qualifiers + element
                             : declaration.iter ? "::brook::iter"
                                                : "::brook::stream");
      if (previous.empty() && declaration.body) {
        if (declaration.specifiers.first < declaration.type.first)
          edits.replace({declaration.specifiers.first, declaration.type.first - 1}, "");
        edits[declaration.body].after += cat("; ", type, ' ');
      } else if (previous.empty()) {
        edits.replace(declaration.specifiers, type + (each.name == each.first ? "" : " "));
      } else if (type != previous) {
        if (enclosureOf(source, each.first) == Enclosure::Control)
          reportBadStream(at(each.name), phrase::MixedDeclaration);
        edits.replace(at(each.first - 1), cat("; ", type, ' '));
      }
      previous = type;
      if (each.isStream())
        rewrite(each, element);
    }
  }
};

} // namespace

void rewriteStreams(const Source &source, const HostDeclaration &declaration,
                    Diagnostics &diagnostics, Edits &edits) {
  StreamRewriter{source, declaration, diagnostics, edits}.run();
}

} // namespace brcc
