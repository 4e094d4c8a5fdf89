#include "ranks/files.h"
#include "base/files.h"
#include "ranks/backend.h"
#include "ranks/membership.h"
#include "ranks/mpi.h"
#include "ranks/rows.h"

#include <climits>
#include <fcntl.h>

namespace brook::detail::ranks {
namespace {

/// One rank's own opening of a file, so that a failure to open it holds up no other.
class PartFile {
public:
  // Open MPI 4.1 crashes on a long name, and says less than open() of why it fails.
  PartFile(const std::filesystem::path &path, bool writes)
      : named_(open(path.c_str(), (writes ? O_WRONLY : O_RDONLY) | O_CLOEXEC)) {
    requireMpi(mpi().File_open(mpi().self, text("/proc/self/fd/", named_.descriptor()).c_str(),
                               writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, mpi().noInfo, &file_));
  }
  PartFile(const PartFile &) = delete;
  PartFile &operator=(const PartFile &) = delete;
  ~PartFile() { mpi().File_close(&file_); }

  /// From here on it consists of all bytes from `start`.
  void select(Word start) { setView(start, mpi().byte); }

  /// From here on it consists of so many runs of bytes.
  void select(Word start, Word runs, Word length, Word stride) {
    if (std::max(runs, length) > INT_MAX)
      fail("it is too large to read in Fortran's order on several ranks; save it in C's order");
    MPI_Datatype type = nullptr;
    requireMpi(mpi().Type_create_hvector(runs, length, stride, mpi().byte, &type));
    requireMpi(mpi().Type_commit(&type));
    setView(start, type);
    mpi().Type_free(&type);
  }

  void read(void *destination, size_t size) {
    transfer(mpi().File_read, destination, size, "the file became shorter while it was read");
  }

  void write(const void *source, size_t size) {
    transfer(mpi().File_write, source, size, "the disk took only a part of it, and may be full");
  }

  void sync() { requireMpi(mpi().File_sync(file_)); }

private:
  void setView(Word start, MPI_Datatype type) {
    requireMpi(mpi().File_set_view(file_, start, mpi().byte, type, "native", mpi().noInfo));
  }

  template <class Function, class Pointer>
  void transfer(Function function, Pointer bytes, size_t size, const char *ifShort) {
    MPI_Status status{};
    int count = 0;
    if (function(file_, bytes, size, mpi().byte, &status) != MPI_SUCCESS ||
        mpi().Get_count(&status, mpi().byte, &count) != MPI_SUCCESS ||
        static_cast<size_t>(count) != size)
      fail(ifShort);
  }

  const File named_;
  MPI_File file_ = nullptr;
};

} // namespace

void onAllRanks(const std::string &action, const std::function<void()> &work) {
  Membership *member = membership();
  if (!member)
    return work();
  member->team.perform(Entry(action), [&] {
    work();
    member->team.agree();
  });
}

void loadParts(const Region &whole, const StoredElements &stored,
               const std::function<void(const Region &, const ByteSource &)> &read) {
  const Context &context = contextOf(whole.backend());
  const Word rows = whole.view.extent[slowestAxis(whole.view.extent)],
             rowItems = countOf(whole.view) / rows * stored.items;
  const auto readRows = [&](const Region &place, Span own) {
    PartFile file(stored.path, false);
    if (stored.isFortranOrder)
      file.select(stored.start + own.start * stored.itemSize, rowItems,
                  own.size() * stored.itemSize, rows * stored.itemSize);
    else
      file.select(stored.start + own.start * rowItems * stored.itemSize);
    read(place, [&](void *destination, size_t size) { file.read(destination, size); });
  };
  context.team.perform({"loads a stream", whole.view.extent}, [&] {
    writeRows(context, whole, "load", readRows);
    // A stream that failed to load is never used, so the program can go on.
    context.team.noteWrite(false);
    context.team.agree();
  });
}

void saveParts(const Region &whole, const std::filesystem::path &path, const std::string &header,
               const std::function<void(const Region &, const ByteSink &)> &write) {
  const Context &context = contextOf(whole.backend());
  Team &team = context.team;
  // Rank 0 has the file, and gives its name if others can write to it.
  const auto writeParts = [&](const File *own, const std::filesystem::path &name) {
    if (own)
      own->write(header.data(), header.size());
    const std::string shared = team.gather(name)[0];
    if (shared.empty() || whole.bytes() == 0)
      return write(whole, [&](const void *source, size_t size) {
        if (own)
          own->write(source, size);
      });
    const unsigned axis = slowestAxis(whole.view.extent);
    const Spans rows = ownedRows(whole, axis);
    if (const Region part = readRows(context, whole, rows, {"rows", "save"}, Start::Anywhere);
        part.buffer) {
      PartFile file(shared, true);
      file.select(header.size() +
                  rows[team.rank()].start * (whole.bytes() / whole.view.extent[axis]));
      write(part, [&](const void *source, size_t size) { file.write(source, size); });
      file.sync();
    }
    team.agree();
  };
  Entry entry(text("saves '", path.string(), "'"));
  team.perform(entry.add(whole.view).add(static_cast<SplitBuffer &>(*whole.buffer).identity), [&] {
    if (team.rank() == 0)
      saveSharedFile(path, [&](const File &file, const auto &name) { writeParts(&file, name); });
    else
      writeParts(nullptr, {});
    team.agree();
  });
}

} // namespace brook::detail::ranks
