// `brcc explain`, from explanations.md and the catalogue.
#pragma once

#include <string>
#include <string_view>

namespace brcc {

/// The first paragraph of a code's explanation.
std::string meaningOf(std::string_view code);

/// Its messages, meaning and examples, as Markdown.
std::string explanationOf(std::string_view code);

/// docs/diagnostics.md.
std::string manualOfDiagnostics();

} // namespace brcc
