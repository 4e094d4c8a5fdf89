// Streams in NumPy's .npy files.
#ifndef BROOK_NPY_H
#define BROOK_NPY_H

#include "Stream.h"

namespace brook {

namespace detail {

/// A C string, a std::string, a std::string_view or a std::filesystem::path.
struct FilePath {
  const char *characters;
  abi::Word size;

  FilePath(const char *given) : characters(given), size(given ? __builtin_strlen(given) : 0) {}
  template <class Text, class = decltype(static_cast<const char *>(Text().data()))>
  FilePath(const Text &given) : characters(given.data()), size(given.size()) {}
  template <class Path, class = decltype(Path().native()), class = void>
  FilePath(const Path &given) : FilePath(given.native()) {}
};

/// The conversion to this makes a program's own `save` the better match.
struct StreamToSave {
  const stream &handle;

  StreamToSave(const stream &given) : handle(given) {}
};

void saveNpy(const stream &source, FilePath path);
stream loadNpy(const abi::ElementType &type, FilePath path);

} // namespace detail

namespace abi {

/// Generated code defines one for each struct that a kernel takes. While it lives, the runtime
/// knows that struct's fields.
struct KnownStruct {
  /// `fields` is spelled as the 'descr' of a .npy file.
  template <class T>
  KnownStruct(const T * /*ofThisType*/, const char *name, const char *fields)
      : mark(detail::structName<T>.text), structName(name), descr(fields) {
    enlist();
  }
  KnownStruct(const KnownStruct &) = delete;
  KnownStruct &operator=(const KnownStruct &) = delete;
  ~KnownStruct();

  const char *mark;
  const char *structName;
  const char *descr;
  mutable const KnownStruct *next = nullptr;

private:
  void enlist();
};

} // namespace abi

/// Writes the whole file, or else leaves what was there.
template <class = void>
void save(detail::StreamToSave source, detail::FilePath path,
          detail::CallSite site = detail::CallSite::here()) {
  const detail::Caller caller(site, "save");
  detail::saveNpy(source.handle, path);
}

/// A new stream with the file's shape. The file's elements must be of type T.
template <class T>
Stream<T> load(detail::FilePath path, detail::CallSite site = detail::CallSite::here()) {
  const detail::Caller caller(site, "load");
  return detail::loadNpy(detail::ElementOf<T>::type, path);
}

} // namespace brook

#endif
