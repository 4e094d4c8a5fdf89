// Entry points: they load a launch's elements, call the kernel's body, and store the results.
#pragma once

#include "codegen/Layout.h"
#include "codegen/opencl/Program.h"

namespace brcc::opencl {

/// As brook/abi.h describes it.
struct Entry {
  /// The name of an abi::EntryKind.
  std::string kind;
  std::string name;
  unsigned piece = 0;
  unsigned columns = 1, rows = 1;
  bool logs = false, slowToBuild = false;
};

/// One kernel's body in each form that the passes make.
struct Bodies {
  const ir::Function *plain, *tuned, *checked;
  /// Null where the pass does not apply.
  const ir::Function *lanes = nullptr, *rows = nullptr, *rowsInLanes = nullptr;
};

std::vector<Entry> writeEntries(Program &program, const ir::Kernel &kernel, const Bodies &bodies);

/// Whether copies of the body may be unrolled.
inline bool isSmall(const ir::Function &body) {
  return !body.effects.loops && body.effects.size <= 200;
}

/// What all entry points of a kernel share: its blocks, buffers and names.
class EntryWriter {
public:
  EntryWriter(Program &program, const ir::Kernel &kernel);

  // MapEntries.cpp
  Entry same(const Bodies &bodies);
  Entry any(const char *kind, const ir::Function &body);
  // ReduceEntries.cpp
  Entry foldAny(const char *kind, const ir::Function &body);
  Entry foldRows(const ir::Function &body);
  Entry foldColumns(const ir::Function &body);
  // LaneEntries.cpp
  /// `inLanes`, if any, takes this many rows; `body` does what is left of them.
  Entry chunks(const char *kind, const char *suffix, const ir::Function &body,
               const ir::Function *inLanes, unsigned rows);
  Entry foldLaneRows(const Bodies &bodies);
  Entry foldLaneColumns(const Bodies &bodies);
  // ScanEntries.cpp
  std::vector<Entry> scans(const Bodies &bodies);

  const Layout layout;

private:
  /// A parameter, and its names in an entry point.
  struct Slot {
    const ir::Variable &variable;
    std::string name, value, at;
  };
  using SlotText = std::function<std::string(const Slot &)>;
  using Values = std::vector<std::pair<std::string_view, std::string>>;

  Entry entry(const char *kind, const std::string &suffix, bool logs,
              const std::function<std::string(const std::string &)> &write);
  /// An entry point that takes any launch also watches for loops that the driver cuts short.
  std::string signature(const std::string &name, bool takesViews, bool logs,
                        bool isGeneral = false);
  std::string watchParameter();
  std::string blockType(bool isViews);
  std::string arguments() const { return layout.arguments.inBuffer ? "args->" : "args."; }
  std::string views() const { return layout.views.inBuffer ? "views->" : "views."; }
  const Slot &slotOf(const ir::Variable *variable) const;
  std::string bufferOf(const Slot &slot);
  /// What the body takes for a constant, gather or scatter.
  std::string uniformArgument(const Slot &slot);
  std::string batchType(const ir::Type &type, unsigned count);
  unsigned batchSize(uint64_t mostBytes) const;

  /// `place` may hold $row, which stands for the number of each of the rows that the body takes.
  void runElement(Printer &out, const ir::Function &body, const SlotText &place, bool resizes,
                  unsigned rows = 1);
  SlotText locate(Printer &out, const std::vector<Slot> &streams, const std::string &at);
  void sameFlat(Printer &out, const ir::Function &body, unsigned columns);
  void sameGrid(Printer &out, const Bodies &bodies, unsigned columns, unsigned rows);
  void startGroup(Printer &out);
  std::vector<std::string> loadLanes(Printer &out, const Slot &slot);
  void storeLanes(Printer &out, const Slot &slot, const std::vector<std::string> &values,
                  bool streams);
  std::vector<Slot> startRow(Printer &out, unsigned row, bool streams);
  std::string positionInLanes(const std::vector<Slot> &own, const ir::Variable &position,
                              unsigned row);
  void runLanes(Printer &out, const ir::Function &body, unsigned rows);
  std::string laneType(const ir::Function &body);
  /// What a reduction's helpers need besides its two values; each starts with a comma.
  std::string extraParameters();
  std::string extraArguments() const;
  /// `values`, and after them the names that every skeleton of a reduction or a scan uses.
  Values foldValues(const ir::Function &body, Values values);
  Entry fold(const char *kind, const std::string &section, const ir::Function &body,
             const std::function<Values()> &more);
  Entry scan(const char *kind, const std::string &suffix, const std::string &section,
             const ir::Function &body, const std::function<Values()> &more);
  Entry scanRuns(const char *kind, const char *suffix, const ir::Function &body);
  Entry scanTiles(const ir::Function &body);
  Entry scanLanes(const Bodies &bodies);
  std::string scannedLaneType(const ir::Function &body);

  Program &program;
  const ir::Kernel &kernel;
  std::vector<Slot> slots;
  std::string stem, argumentsType, viewsType;
};

} // namespace brcc::opencl
