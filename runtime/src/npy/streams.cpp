#include "npy/streams.h"

#include "base/mapping.h"
#include "debug/check.h"
#include "npy/conversion.h"
#include "npy/header.h"
#include "ranks/files.h"

#include <brook/Npy.h>

#include <numeric>

namespace brook::detail {
namespace npy {
namespace {

constexpr Word pieceBytes = 8 << 20;

/// Cuts a box into pieces of at most pieceBytes, or of one item. Gives `action` the start and the
/// extent of each, in row-major order.
template <class Action>
void forEachPiece(Shape start, Shape extent, Word itemSize, const Action &action) {
  if (countOf(extent) == 0)
    return;
  if (countOf(extent) <= std::max<Word>(pieceBytes / itemSize, 1))
    return action(start, extent);
  const unsigned axis = leastRank(extent) - 1;
  const Word whole = extent[axis];
  extent[axis] = whole / 2;
  forEachPiece(start, extent, itemSize, action);
  start[axis] += whole / 2;
  extent[axis] = whole - whole / 2;
  forEachPiece(start, extent, itemSize, action);
}

Region pieceOf(const Region &whole, const Shape &start, const Shape &extent) {
  return {whole.buffer, subView(whole.view, start, extent), whole.elementSize};
}

/// `count` items in their converted form, which may be kept in `converted`.
const Bytes &convertedItems(const Conversion &conversion, const Bytes &items, Word count,
                            Word convertedSize, Bytes &converted) {
  if (conversion.isIdentity())
    return items;
  converted.resize(count * convertedSize);
  conversion.run(items.data(), converted.data(), count, convertedSize);
  return converted;
}

void requireNoError(const StreamState &state, const char *introduction) {
  state.settle(FlushCause::HostAccess);
  if (!state.hasPendingError())
    return;
  for (const auto &failure : state.errors->pendingFailures()) {
    failure->seen = true;
    fail(introduction, failure->message);
  }
}

Extents streamExtentsOf(const Header &header, const Element &element) {
  Axes axes = header.axes;
  if (element.width > 1) {
    if (axes.empty() || axes.back() != element.width)
      fail("its shape is ", formatAxes(axes), ", but ", element.name, " needs a last axis of ",
           element.width, "; write load<", scalarNameOf(element.type), ">, or save a.reshape(-1, ",
           element.width, ") in NumPy");
    axes.pop_back();
  }
  if (axes.size() > 4)
    fail("its shape ", formatAxes(header.axes), " would give a stream of ", axes.size(),
         " dimensions, but the most is 4; reshape it in NumPy");
  Extents extents{std::max<unsigned>(axes.size(), 1), {1}};
  std::ranges::copy(axes, extents.values);
  return extents;
}

class DataReader {
public:
  DataReader(const Dtype &stored, const Element &element)
      : conversion_(stored, element), storedSize_(stored.size), wantedSize_(element.type.size),
        width_(element.width) {}

  void readInCOrder(const Region &whole, const ranks::ByteSource &source) {
    const Word largerSize = std::max(storedSize_, wantedSize_) * width_;
    Bytes converted;
    forEachPiece({}, whole.view.extent, largerSize, [&](const Shape &start, const Shape &extent) {
      const Word count = countOf(extent) * width_;
      readItems(source, count);
      whole.backend().upload(
          pieceOf(whole, start, extent),
          convertedItems(conversion_, items_, count, wantedSize_, converted).data());
    });
  }

  /// The file's fastest axis is the stream's slowest, and a vector's components are whole planes.
  void readInFortranOrder(const Region &whole, const ranks::ByteSource &source) {
    const unsigned rank = leastRank(whole.view.extent);
    Shape shape = oneElement, strides{};
    Word bytes = whole.elementSize;
    for (unsigned axis = 0; axis < rank; ++axis) {
      shape[rank - 1 - axis] = whole.view.extent[axis];
      strides[rank - 1 - axis] = bytes;
      bytes *= whole.view.extent[axis];
    }
    const Mapping elements(bytes);
    for (unsigned component = 0; component < width_; ++component)
      forEachPiece({}, shape, storedSize_, [&](const Shape &start, const Shape &extent) {
        readItems(source, countOf(extent));
        scatter(extent, strides,
                elements.data() + offsetOf(start, strides) + component * wantedSize_);
      });
    whole.backend().upload(whole, elements.data());
  }

private:
  static Word offsetOf(const Shape &position, const Shape &strides) {
    return std::inner_product(position.begin(), position.end(), strides.begin(), Word{0});
  }

  void readItems(const ranks::ByteSource &source, Word count) {
    items_.resize(count * storedSize_);
    source(items_.data(), items_.size());
  }

  /// Works in narrow bands, so that the places that it writes stay in the cache.
  void scatter(const Shape &extent, const Shape &strides, std::byte *corner) const {
    constexpr Word band = 32;
    const View stored = denseView(extent);
    const Shape lines{1, extent[1], extent[2], extent[3]};
    for (Word first = 0; first < extent[0]; first += band) {
      Shape line{};
      do
        conversion_.run(&items_[(elementAt(stored, line) + first) * storedSize_],
                        corner + offsetOf(line, strides) + first * strides[0],
                        std::min(band, extent[0] - first), strides[0]);
      while (advance(line, lines));
    }
  }

  const Conversion conversion_;
  const Word storedSize_, wantedSize_;
  const unsigned width_;
  Bytes items_;
};

} // namespace

stream readStream(const abi::ElementType &type, const std::filesystem::path &path) {
  const Element element = elementOf(type);
  std::optional<File> file;
  Header header;
  ranks::onAllRanks(text("loads '", path.string(), "'"),
                    [&] { header = readHeader(file.emplace(File::forReading(path))); });
  DataReader reader(header.type, element);
  stream result(type, streamExtentsOf(header, element), OnError::Record);
  const StreamState &state = stateOf(result);
  requireNoError(state, "");
  if (countOf(state.view) == 0)
    return result;
  const Region whole = state.elements().destination(state.view);
  const bool isFortranOrder = header.isFortranOrder && header.axes.size() > 1;
  const auto read = [&](const Region &region, const ranks::ByteSource &source) {
    isFortranOrder ? reader.readInFortranOrder(region, source)
                   : reader.readInCOrder(region, source);
  };
  if (whole.backend().isDistributed())
    ranks::loadParts(
        whole, {path, file->position(), element.width, header.type.size, isFortranOrder}, read);
  else
    read(whole, [&](void *destination, size_t size) { file->read(destination, size); });
  state.storage->markWritten();
  return result;
}

void writeStream(const StreamState &state, const std::filesystem::path &path) {
  const Element element = elementOf(state.type);
  requireNoError(state, "the stream has an error: ");
  if (!state.elements().everWritten() && countOf(state.view) != 0)
    reportUnwritten("save()", state.describe());
  const Region whole = state.contents();
  Axes axes(state.view.extent.rend() - state.rank, state.view.extent.rend());
  if (element.width > 1)
    axes.push_back(element.width);
  const std::string header = headerFor(element.descr, axes);
  // It leaves zeros in the padding, which might otherwise show the program's memory.
  const Conversion tidying(element.type, element);
  const auto write = [&](const Region &region, const ranks::ByteSink &sink) {
    Bytes items, tidied;
    forEachPiece({}, region.view.extent, state.type.size,
                 [&](const Shape &start, const Shape &extent) {
                   const Region piece = pieceOf(region, start, extent);
                   items.resize(piece.bytes());
                   piece.backend().download(piece, items.data(), Wait::Yes);
                   const Word count = countOf(extent) * element.width;
                   sink(convertedItems(tidying, items, count, element.type.size, tidied).data(),
                        piece.bytes());
                 });
  };
  if (whole.backend().isDistributed())
    return ranks::saveParts(whole, path, header, write);
  saveFile(path, [&](const File &file) {
    file.write(header.data(), header.size());
    write(whole, [&](const void *source, size_t size) { file.write(source, size); });
  });
}

} // namespace npy

namespace {

template <class Action> auto withPath(const char *verb, FilePath path, Action action) {
  const std::string name(path.characters, path.characters + path.size);
  return orExit(text("cannot ", verb, " '", name.c_str(), "'").c_str(), [&] {
    if (name.empty() || name.find('\0') != name.npos)
      fail("the path ", name.empty() ? "is empty" : "holds a null character");
    return action(name);
  });
}

} // namespace

void saveNpy(const stream &source, FilePath path) {
  const StreamState &state = stateOf(source);
  withPath("save", path, [&](const std::string &name) { npy::writeStream(state, name); });
}

stream loadNpy(const abi::ElementType &type, FilePath path) {
  return withPath("load", path,
                  [&](const std::string &name) { return npy::readStream(type, name); });
}

} // namespace brook::detail
