// Groups run one after another. The members of a group take turns, each up to its next barrier.
#include "ir/Walk.h"
#include "tests/interpreter/WorkItem.h"

#include <ucontext.h>

#include <map>

namespace brcc::interpreter {
namespace {

using namespace ir;
using geometry::Size3;

Layout layoutOf(const Function &entry) {
  Layout layout;
  auto add = [&](const Variable *variable) {
    if (!variable || layout.homes.contains(variable))
      return;
    uint64_t &used = variable->role == Role::Table     ? layout.tableBytes
                     : variable->space == Space::Group ? layout.localBytes
                                                       : layout.privateBytes;
    // As the OpenCL C aligns it.
    if (variable->space == Space::Group)
      used = roundUp(used, 16);
    layout.homes.emplace(variable, Layout::Home{layout.homes.size(), used});
    used += variable->type.size();
    if (variable->role == Role::Table)
      layout.tables.push_back(variable);
  };
  std::vector<const Function *> functions = withCallees({&entry});
  for (const Function *function : functions) {
    for (const Variable *parameter : function->parameters)
      add(parameter);
    forEachStmt(function->body, [&](const Stmt &stmt) { add(stmt.variable); });
    forEachExpr(function->body, [&](const Expr &expr) { add(expr.variable); });
  }
  for (const Record *record : recordsIn(functions))
    layout.members[record] = scalarsOf(Type(*record));
  return layout;
}

Size3 positionOf(uint64_t number, const Size3 &sizes) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

/// A work-item with a stack of its own, so that it can wait at a barrier.
class Fiber {
public:
  Fiber(const Layout &layout, const std::vector<Slot> &slots, bool wide)
      : item(layout, slots, wide) {
    item.waitAt = [this](const Stmt &barrier) {
      waitingAt = &barrier;
      swapcontext(&context, &caller);
    };
  }

  void start(const Function &given) {
    entry = &given;
    getcontext(&context);
    context.uc_stack = {stack.get(), 0, stackBytes};
    context.uc_link = &caller;
    makecontext(&context, run, 0);
  }

  /// Returns the barrier that it waits at, or null once it has ended.
  const Stmt *resume() {
    running = this;
    waitingAt = nullptr;
    swapcontext(&caller, &context);
    if (failure)
      std::rethrow_exception(failure);
    return waitingAt;
  }

  WorkItem item;

private:
  static constexpr size_t stackBytes = 1 << 16;

  static void run() {
    Fiber &self = *running;
    try {
      self.item.run(*self.entry);
    } catch (const std::exception &) {
      self.failure = std::current_exception();
    }
  }

  static inline thread_local Fiber *running;
  std::unique_ptr<std::byte[]> stack{new std::byte[stackBytes]};
  ucontext_t context{}, caller{};
  const Function *entry = nullptr;
  const Stmt *waitingAt = nullptr;
  std::exception_ptr failure;
};

class Dispatch {
public:
  Dispatch(const Function &entry, bool wide, const geometry::Range &range,
           std::span<Buffer *const> arguments)
      : entry(entry), size(range.group), layout(layoutOf(entry)), tableBytes(layout.tableBytes),
        localBytes(layout.localBytes), tables(tableBytes, Space::Constant),
        local(localBytes, Space::Group) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      groups[axis] = geometry::divideUp(range.items[axis], size[axis]);
      if (entry.requiredGroup[0] != 0 && entry.requiredGroup[axis] != size[axis])
        stop("the group has another size than the entry point requires");
    }
    std::vector<Slot> slots = sharedSlots(arguments);
    for (size_t i = 0; i < (entry.effects.barrier ? members() : 1); ++i)
      fibers.emplace_back(layout, slots, wide);
    for (const Variable *table : layout.tables)
      fibers[0].item.setTable(*table);
  }

  void run() {
    for (uint32_t group = 0; group < groups[0] * groups[1] * groups[2]; ++group) {
      if (layout.localBytes != 0)
        local.unset(0, layout.localBytes);
      local.forgetUses();
      for (uint32_t member = 0; member < members(); ++member) {
        Fiber &fiber = fibers[entry.effects.barrier ? member : 0];
        place(fiber.item, group, member);
        entry.effects.barrier ? fiber.start(entry) : fiber.item.run(entry);
      }
      if (entry.effects.barrier)
        runInTurns();
    }
  }

private:
  size_t members() const { return size[0] * size[1] * size[2]; }

  std::vector<Slot> sharedSlots(std::span<Buffer *const> arguments) {
    std::vector<Slot> slots(layout.homes.size());
    for (const auto &[variable, home] : layout.homes)
      slots[home.slot].place = {variable->role == Role::Table ? &tables : &local,
                                static_cast<int64_t>(home.offset), variable};
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Variable *parameter = entry.parameters[i];
      // What nothing writes cannot race.
      bool isWritten = false;
      for (size_t other = 0; other < arguments.size(); ++other) {
        bool aliases = arguments[other] == arguments[i];
        isWritten |= aliases && entry.parameters[other]->writable;
        if (aliases && other != i && parameter->unaliased &&
            (parameter->writable || entry.parameters[other]->writable))
          stop('\'', parameter->name, "' shares its buffer");
      }
      Memory &memory =
          buffers
              .try_emplace(arguments[i], *arguments[i], isWritten ? Space::Global : Space::Constant)
              .first->second;
      slots[layout.homes.at(parameter).slot] = {{&memory, 0, parameter}, {}, {1}};
    }
    return slots;
  }

  void place(WorkItem &item, uint32_t group, uint32_t member) const {
    item.actor = {group, member};
    item.query = [this, &item](WorkItemQuery asked) -> uint64_t {
      using What = WorkItemQuery::What;
      auto [what, axis] = asked;
      uint64_t inRange = positionOf(item.actor.group, groups)[axis],
               inGroup = positionOf(item.actor.member, size)[axis];
      return what == What::InLaunch  ? inRange * size[axis] + inGroup
             : what == What::InGroup ? inGroup
             : what == What::Group   ? inRange
                                     : size[axis];
    };
  }

  void runInTurns() {
    for (const Stmt *barrier = &entry.body.front(); barrier;) {
      barrier = fibers[0].resume();
      for (size_t member = 1; member < fibers.size(); ++member)
        if (fibers[member].resume() != barrier)
          stop("only part of a group reaches a barrier");
    }
  }

  const Function &entry;
  const Size3 size;
  Size3 groups{};
  const Layout layout;
  Buffer tableBytes, localBytes;
  Memory tables, local;
  std::map<Buffer *, Memory> buffers;
  std::deque<Fiber> fibers;
};

} // namespace

void dispatch(const Function &entry, bool wide, const geometry::Range &range,
              std::span<Buffer *const> arguments) {
  Dispatch(entry, wide, range, arguments).run();
}

} // namespace brcc::interpreter
