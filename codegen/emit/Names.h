// Gives the user's names to generated code, changed only where they would clash.
#pragma once

#include "ir/IR.h"

#include <unordered_map>
#include <unordered_set>

namespace brcc {

enum class Dialect : uint8_t { OpenCL, Cxx };

/// The name itself, unless the language or brcc reserves it.
std::string legalName(std::string_view name, Dialect dialect);

/// Names that are in use at one point. Each is unique among them, so nothing is ever shadowed.
class NameScope {
public:
  /// `outer` holds further names that are taken.
  explicit NameScope(Dialect dialect, const std::unordered_set<std::string> *outer = nullptr)
      : dialect(dialect), outer(outer) {}

  std::string claim(std::string_view wanted) { return claimLegal(legalName(wanted, dialect)); }
  std::string claimLegal(const std::string &wanted);
  void reserve(const std::string &name) { taken.insert(name); }
  size_t mark() const { return claimed.size(); }
  /// Frees the names claimed since the mark.
  void release(size_t mark);

private:
  Dialect dialect;
  const std::unordered_set<std::string> *outer;
  std::unordered_set<std::string> taken;
  std::unordered_map<std::string, unsigned> suffixes;
  std::vector<std::string> claimed;
};

/// The file-scope names of one generated program.
class GlobalNames {
public:
  GlobalNames(const std::vector<const ir::Record *> &records, Dialect dialect);

  const std::string &of(const ir::Record &record) const { return names.at(&record); }
  const std::string &of(const ir::Function &function);
  const std::string &of(const ir::Variable &table);
  std::string field(const ir::Record &record, size_t index) const {
    return fields.at(&record)[index];
  }
  /// For the variables of a function.
  NameScope localScope(const ir::Function &function);

private:
  Dialect dialect;
  NameScope scope;
  std::unordered_set<std::string> typeNames;
  std::unordered_map<const void *, std::string> names;
  std::unordered_map<const ir::Record *, std::vector<std::string>> fields;
};

} // namespace brcc
