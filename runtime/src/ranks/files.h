// Each rank reads and writes its own part of a file, with MPI-IO. These throw on all ranks alike.
#pragma once

#include "base/backend.h"

#include <filesystem>
#include <functional>

namespace brook::detail::ranks {

/// Each call takes the next bytes.
using ByteSource = std::function<void(void *destination, size_t size)>;
using ByteSink = std::function<void(const void *source, size_t size)>;

/// Does something on every rank, if there are several. `action` reads as in an Entry.
void onAllRanks(const std::string &action, const std::function<void()> &work);

/// Where a stream's elements lie in a file.
struct StoredElements {
  std::filesystem::path path;
  Word start;
  /// An element is so many items of one size.
  Word items, itemSize;
  /// The slowest dimension comes first there, and an element's items last.
  bool isFortranOrder;
};

/// `read` gets some rows on the rank's device, and the bytes of a file that would hold only those.
void loadParts(const Region &whole, const StoredElements &stored,
               const std::function<void(const Region &, const ByteSource &)> &read);

/// As saveFile. `write` gives the bytes of any region.
void saveParts(const Region &whole, const std::filesystem::path &path, const std::string &header,
               const std::function<void(const Region &, const ByteSink &)> &write);

} // namespace brook::detail::ranks
