#include "driver/Validate.h"

#include "frontend/source/ClangVersions.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace brcc::opencl {
namespace {

// Clang's own headers travel inside brcc, so that it runs where Clang is not installed.
constexpr char baseHeader[] =
#include "opencl-c-base.h.inc"
    ;
constexpr char builtinsHeader[] =
#include "opencl-c.h.inc"
    ;

} // namespace

std::string validate(const std::string &source) {
  std::string errors;
  llvm::raw_string_ostream out(errors);
  ClangOptions<clang::DiagnosticOptions> style;
  clang::TextDiagnosticPrinter printer(out, style.argument());
  clang::CompilerInstance compiler;
  reportTo(compiler, printer);
  const char *extensions =
      "-cl-ext=-all,+cl_khr_fp64,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics";
  std::vector<const char *> arguments{"-triple",
                                      "spir64",
                                      "-x",
                                      "cl",
                                      "-cl-std=CL1.2",
                                      extensions,
                                      "-finclude-default-header",
                                      "-internal-isystem",
                                      "/embedded",
                                      "kernels.cl"};
  // This spares Clang a long header, but it then declares a built-in's overloads at every call.
  constexpr size_t shortSource = 500'000;
  if (source.size() < shortSource)
    arguments.push_back("-fdeclare-opencl-builtins");
  clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
                                            compiler.getDiagnostics());
  compiler.getDiagnostics().setIgnoreAllWarnings(true);
  compiler.getDiagnostics().setErrorLimit(3);
  compiler.setVerboseOutputStream(llvm::nulls());
  auto addFile = [&](llvm::StringRef path, llvm::StringRef text) {
    compiler.getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBuffer(text, path).release());
  };
  addFile("/embedded/opencl-c-base.h", baseHeader);
  addFile("/embedded/opencl-c.h", builtinsHeader);
  addFile("kernels.cl", source);
  clang::SyntaxOnlyAction action;
  compiler.ExecuteAction(action);
  return errors;
}

} // namespace brcc::opencl
