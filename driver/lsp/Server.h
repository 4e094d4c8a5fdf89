// `brcc lsp`.
#pragma once

#include "driver/Options.h"

namespace brcc::lsp {

/// Speaks the Language Server Protocol on standard input and output, until the client ends it.
int serve(const FrontendOptions &options);

} // namespace brcc::lsp
