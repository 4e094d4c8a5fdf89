#include "ranks/journal.h"
#include "base/error.h"
#include "support/Checksum.h"

#include <algorithm>

namespace brook::detail::ranks {
namespace {

/// The bytes of the elements' scalars. They lie in `packed` if the type has padding.
std::string_view scalarsIn(const abi::ElementType &type, const void *data, Word count,
                           std::string &packed) {
  const auto *bytes = static_cast<const char *>(data);
  if (type.scalar != abi::Scalar::Struct)
    return {bytes, count * type.size};
  for (Word i = 0; i < count && type.runs.count != 0; ++i)
    for (const abi::Run &run : type.runs)
      packed.append(bytes + i * type.size + run.offset,
                    run.count * Component{run.scalar, 0}.size());
  return packed;
}

std::vector<std::string> entriesIn(const std::string &journal) {
  std::vector<std::string> entries;
  std::istringstream in(journal);
  for (std::string entry; std::getline(in, entry, '\0');)
    entries.push_back(entry);
  return entries;
}

} // namespace

Entry::Entry(const Kernel &kernel, const Domain &domain,
             const std::function<const void *(unsigned)> &dataOf)
    : action_(kernel.name), shape_(domain.extent), kernel_(&kernel) {
  add(kernel.line).add(domain);
  for (unsigned i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter &parameter = kernel.parameters[i];
    const auto *data = static_cast<const std::byte *>(dataOf(i));
    if (!data || (parameter.role != Role::Constant && parameter.role != Role::Gather))
      continue;
    addElements(parameter.type, data, countOf(parameter.declaredShape));
    if (parameter.role == Role::Constant && parameter.isPassedByCaller)
      constants_.emplace_back(i, Bytes(data, data + parameter.type.size));
  }
}

Entry &Entry::addElements(const abi::ElementType &type, const void *data, Word count) {
  std::string packed;
  const std::string_view scalars = scalarsIn(type, data, count, packed);
  if (scalars.size() <= brcc::checksumLength)
    details_ += scalars;
  else
    details_ += brcc::checksumOf(scalars);
  return *this;
}

// Open MPI 4 takes the maximum of unsigned words as if they had a sign.
Word Entry::hash(Word before) const {
  const std::hash<std::string> hashOf;
  constexpr Word odd = 0x9e3779b97f4a7c15;
  return ((before * odd + hashOf(action_)) * odd + hashOf(details_)) & INT64_MAX;
}

std::string Entry::describe() const {
  if (!kernel_)
    return shape_ ? text(action_, ' ', formatShape(*shape_)) : action_ + note_;
  std::string line = text("calls ", formatKernel(*kernel_), " over ", formatShape(*shape_));
  const char *separator = " with ";
  for (const auto &[number, bytes] : constants_)
    line += text(std::exchange(separator, ", "), kernel_->parameters[number].name, " = ",
                 formatElement(kernel_->parameters[number].type, bytes.data()));
  return line;
}

void Journal::add(Entry entry) {
  hash_ = entry.hash(hash_);
  entries_.emplace_back(hash_, std::move(entry));
}

void Journal::clear() {
  if (!entries_.empty())
    last_ = std::move(entries_.back().second);
  entries_.clear();
}

std::string Journal::describeLast() const {
  return (entries_.empty() ? last_ : entries_.back().second).describe();
}

std::string Journal::serialised() const {
  std::string all;
  for (const auto &[hash, entry] : entries_)
    all += text(hash, ' ', entry.describe(), '\0');
  return all;
}

std::string Journal::describeDifference(const std::vector<std::string> &journals) {
  const std::vector<std::string> own = entriesIn(journals[0]);
  std::vector<std::string> other;
  size_t place = SIZE_MAX, rank = 0;
  for (size_t each = 1; each < journals.size(); ++each) {
    std::vector<std::string> theirs = entriesIn(journals[each]);
    const size_t first = std::ranges::mismatch(own, theirs).in1 - own.begin();
    if (theirs != own && first < place) {
      place = first;
      rank = each;
      other = std::move(theirs);
    }
  }
  const auto actionIn = [&](const std::vector<std::string> &entries) {
    return place < entries.size() ? entries[place].substr(entries[place].find(' ') + 1)
                                  : "makes no such call";
  };
  const std::string first = actionIn(own), second = actionIn(other);
  return text("the ranks disagree, but each must make the same calls with the same arguments\n"
              "  rank 0 ",
              first, "\n  rank ", rank, ' ',
              first == second ? "does so with other streams or other data" : second);
}

} // namespace brook::detail::ranks
