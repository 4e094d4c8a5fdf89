#include "codegen/emit/Names.h"
#include "ir/Host.h"
#include "ir/Intrinsics.h"
#include "ir/Walk.h"
#include "support/Text.h"

#include <algorithm>
#include <utility>

namespace brcc {
namespace {

/// Each word has a space on either side.
bool isAmong(std::string_view words, std::string_view name) {
  return words.find(cat(' ', name, ' ')) != std::string_view::npos;
}

bool isTypeName(std::string_view name) {
  name = name.substr(0, name.find_first_of("0123456789"));
  return isAmong(" bool char uchar short ushort int uint long ulong float double half quad ", name);
}

/// Drivers may define any of OpenCL's built-in functions as macros.
bool isReservedInOpenCL(std::string_view name) {
  constexpr std::string_view words =
      " global local constant private generic kernel read_only write_only read_write uniform"
      " pipe complex imaginary true false main vec_step typeof asm barrier mem_fence"
      " read_mem_fence write_mem_fence printf prefetch shuffle shuffle2 abs_diff add_sat sub_sat"
      " mad_sat mad_hi mad24 mul24 mad hadd rhadd ctz upsample acospi asinpi atanpi atan2pi"
      " cospi sinpi tanpi fract lgamma_r maxmag minmag nan pown powr rootn sincos mix isequal"
      " isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered"
      " isunordered wait_group_events kernel_exec to_global to_local to_private addrspace_cast"
      " memory_order memory_scope linux unix ";
  static constexpr std::string_view prefixes[] = {
      "cl_",    "cles_",         "clk_",          "convert_",    "as_",        "vload",
      "vstore", "atomic_",       "atom_",         "get_",        "native_",    "half_",
      "fast_",  "async_",        "read_image",    "write_image", "sub_group_", "work_group_",
      "pocl_",  "memory_order_", "memory_scope_", "CL_",         "CLK_"};
  // A driver's own macros are in capitals.
  bool shouts =
      name.size() > 2 && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  return shouts || isAmong(words, name) || ir::findIntrinsic(name) || name.ends_with("_t") ||
         std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::string unreserved(const std::string &name, Dialect dialect) {
  bool reserved = isTypeName(name) || name == "struct" || name.ends_with("_packed") ||
                  (dialect == Dialect::OpenCL ? isReservedInOpenCL(name)
                                              : ir::isReservedInCxx(name) || name == "ref");
  return reserved ? name + '_' : name;
}

/// The name for file scope, changed if it has an underscore, as all built-ins of OpenCL's
/// extensions do.
std::string atFileScope(const std::string &name, Dialect dialect) {
  return dialect == Dialect::OpenCL && name.find_first_of("_:<") != std::string::npos ? name + '_'
                                                                                      : name;
}

} // namespace

std::string legalName(std::string_view name, Dialect dialect) {
  std::string legal;
  // `sim::Vec<float, 3>` becomes `sim_Vec_float_3`.
  bool isSeparated = false;
  for (unsigned char c : name) {
    bool separates = std::string_view(":<>, ").find(c) != std::string_view::npos;
    if (std::exchange(isSeparated, separates) && !separates && c != '_')
      legal += '_';
    if (!separates)
      legal += (c < 128 && std::isalnum(c)) || c == '_' ? cat(static_cast<char>(c)) : cat('u', c);
  }
  if (legal.starts_with('_') || legal.starts_with("brook_") || legal.starts_with("BROOK_"))
    return "user" + legal;
  return unreserved(legal, dialect);
}

std::string NameScope::claimLegal(const std::string &wanted) {
  std::string name = wanted;
  while ((outer && outer->contains(name)) || !taken.insert(name).second)
    name =
        unreserved(cat(wanted, wanted.ends_with('_') ? "" : "_", ++suffixes[wanted] + 1), dialect);
  return claimed.emplace_back(std::move(name));
}

void NameScope::release(size_t mark) {
  for (; claimed.size() > mark; claimed.pop_back())
    taken.erase(claimed.back());
}

GlobalNames::GlobalNames(const std::vector<const ir::Record *> &records, Dialect dialect)
    : dialect(dialect), scope(dialect) {
  for (const ir::Record *record : records)
    typeNames.insert(names[record] = scope.claim(
                         record->synthetic ? record->name : atFileScope(record->name, dialect)));
  for (const ir::Record *record : records) {
    NameScope own(dialect, &typeNames);
    for (const ir::Field &field : record->fields)
      fields[record].push_back(own.claim(field.name));
  }
}

const std::string &GlobalNames::of(const ir::Function &function) {
  std::string &name = names[&function];
  if (name.empty())
    name = function.isEntry     ? scope.claim(function.name)
           : function.synthetic ? scope.claimLegal(function.name)
           : function.inlined   ? scope.claim(function.name)
                                : scope.claim(atFileScope(function.name, dialect));
  return name;
}

const std::string &GlobalNames::of(const ir::Variable &table) {
  std::string &name = names[&table];
  return name.empty() ? name = scope.claim(atFileScope(table.name, dialect)) : name;
}

NameScope GlobalNames::localScope(const ir::Function &function) {
  NameScope locals(dialect, &typeNames);
  ir::forEachExpr(function.body, [&](const ir::Expr &expr) {
    if (expr.callee)
      locals.reserve(of(*expr.callee));
    if (expr.variable && expr.variable->role == ir::Role::Table)
      locals.reserve(of(*expr.variable));
  });
  return locals;
}

} // namespace brcc
