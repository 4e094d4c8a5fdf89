#include "codegen/opencl/Entries.h"
#include "codegen/opencl/Writer.h"
namespace brcc::opencl {
Code Writer::laneOperation(const ir::Expr &) { return std::string(); }
std::string Writer::laneStore(const ir::Stmt &) { return {}; }
Entry EntryWriter::lanes(const Bodies &) { return {}; }
Entry EntryWriter::foldLaneRows(const Bodies &) { return {}; }
Entry EntryWriter::foldLaneColumns(const Bodies &) { return {}; }
} // namespace brcc::opencl
