// What the tokens around a place in host code say for certain, without a parser of C++.
#pragma once

#include "frontend/source/Source.h"

namespace brcc {

/// No head of a declaration is longer, and a long list must not be read again for each item.
constexpr unsigned longestHead = 300;

/// A word that neither C nor C++ reserves.
bool isName(const Token &token);

/// The token after the `>` that closes these template arguments, or 0 if none plainly does.
uint32_t skipAngles(const Source &source, uint32_t open);

/// The `;` of the using-directive, using-declaration or namespace's alias that starts here, or 0 if
/// none does.
uint32_t endOfUsing(const Source &source, uint32_t keyword);

/// The comma, semicolon or closing bracket that ends the initializer whose `=` is here. A comma
/// between a template's arguments does not end it.
uint32_t endOfInitializer(const Source &source, uint32_t equals);

/// The first token of the declaration or statement that holds this one, within its brackets.
uint32_t startOfStatement(const Source &source, uint32_t token);

/// Whether `template` or `friend` comes before this token in its declaration.
bool followsTemplate(const Source &source, uint32_t token);

/// What the innermost bracket around a token belongs to.
enum class Enclosure : uint8_t { Namespace, Class, Block, Parameters, Control, Other };
Enclosure enclosureOf(const Source &source, uint32_t token);

} // namespace brcc
