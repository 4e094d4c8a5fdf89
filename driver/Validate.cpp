#include "driver/Validate.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace brcc::opencl {

std::string validate(const std::string &source) {
  std::string errors;
  llvm::raw_string_ostream out(errors);
  clang::CompilerInstance compiler;
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(out, new clang::DiagnosticOptions));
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
                                      BROOK_CLANG_HEADERS,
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
  compiler.getPreprocessorOpts().addRemappedFile(
      "kernels.cl", llvm::MemoryBuffer::getMemBuffer(source, "kernels.cl").release());
  clang::SyntaxOnlyAction action;
  compiler.ExecuteAction(action);
  return errors;
}

} // namespace brcc::opencl
