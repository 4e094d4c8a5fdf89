// Turns the parser's failures into messages in the user's terms, and gets it going again.
#pragma once

#include "frontend/source/Source.h"

namespace antlr4 {
class ANTLRErrorStrategy;
class Parser;
} // namespace antlr4

namespace brcc {

/// The text of a type of token, in quotes, or nothing if its text varies.
std::string literalOf(const antlr4::Parser &parser, size_t type);

/// Thrown for an error, already reported, from which the parser cannot go on.
struct UnrecoverableError {};

/// Supplies a missing `;` or bracket where that is surely the fault. After any other error it drops
/// the statement that holds it. `dropped` gets those statements that the parser never entered,
/// since the parse tree has no trace of them.
std::shared_ptr<antlr4::ANTLRErrorStrategy> makeRecovery(const Source &source, ir::Range range,
                                                         std::vector<ir::Range> &dropped,
                                                         Diagnostics &diagnostics);

} // namespace brcc
