// What brcc refuses, so that no input can exhaust it or an OpenCL driver.
#pragma once

#include <cstdint>

namespace brcc::limits {

/// A file with all that it includes.
constexpr uint64_t sourceBytes = 64 << 20;
/// Counts every token that the preprocessor handles, inside macro expansions too.
constexpr uint64_t preprocessedTokens = 8'000'000;
/// The same count for one macro call in a file, with all the calls inside it.
constexpr uint64_t macroTokens = 500'000;
/// System headers may take this many times as much of both.
constexpr uint64_t systemFactor = 16;
constexpr unsigned conditionTokens = 10'000;
constexpr unsigned includeDepth = 100;
/// Brackets, operators, statements and `else if` arms inside one another.
constexpr unsigned syntaxDepth = 4096;
constexpr unsigned blockDepth = 127;
constexpr unsigned elseIfArms = 1000;
constexpr unsigned callDepth = 64;
/// Operations in one kernel with all its calls expanded, as drivers expand them.
constexpr uint64_t expandedSize = 8'000'000;
constexpr unsigned definitionDepth = 2000;
constexpr unsigned structDepth = 32;
constexpr unsigned arrayRank = 8;
constexpr unsigned parameters = 256;
constexpr unsigned arrayVariants = 256;
/// Instances of structs, aliases and variables that need one another; functions count as calls.
constexpr unsigned templateDepth = 256;
/// Of all templates in a file.
constexpr unsigned instances = 16'384;
/// The characters in an instance's arguments, written out.
constexpr unsigned instanceName = 4096;
/// The default arguments and members' first values that a file uses.
constexpr uint64_t defaultValues = 1'000'000;
/// Operations that a file's constants may take to compute.
constexpr uint64_t evaluationSteps = 10'000'000;
/// Calls inside one another while they are computed.
constexpr unsigned evaluationDepth = 512;
/// The places that one reference, or the references of one call together, may stand for.
constexpr unsigned alternatives = 64;
/// The least constant memory that OpenCL promises.
constexpr uint64_t objectBytes = 64 << 10;
constexpr uint64_t tableBytes = 64 << 10;
constexpr uint64_t privateBytes = 256 << 10;
constexpr uint64_t sharedBytes = 48 << 10;
constexpr unsigned groupSize = 1024;
/// In all results of a reduction to which each element contributes terms.
constexpr unsigned resultScalars = 1024;
constexpr unsigned printValues = 32;
constexpr unsigned errors = 100;
/// Those that are shown for one plain function.
constexpr unsigned errorsInFunction = 3;
/// The calls and instances that are shown for one error.
constexpr unsigned chainNotes = 12;
/// The front end recurses as deep as the limits above allow; run it on a stack of this size.
constexpr unsigned stackBytes = 512 << 20;

} // namespace brcc::limits
