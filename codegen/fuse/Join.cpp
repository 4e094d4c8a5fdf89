#include "codegen/fuse/Join.h"

#include <algorithm>

namespace brcc::fusion {
namespace {

using namespace geometry;
using ir::Role;
using Use = Operand::Use;

constexpr const char *otherShape = "they cover different shapes",
                     *otherView = "they use different parts of one stream",
                     *farGather = "it gathers the result from places that are not a small, fixed "
                                  "distance away in x and y",
                     *notDense = "a stream is a view, or is resized unevenly";

/// A position must fit an int, with room for a rim.
constexpr Word longestAxis = 1 << 29;

bool isWhole(const Domain &domain) { return domain.extent == domain.shape; }
bool isSingle(const View &view) { return countOf(view) == 1; }
bool isMap(const Call &call) { return !call.callee->kernel.isReduction(); }

class Joiner {
public:
  Joiner(const Sequence &sequence, const Liveness &liveness, size_t first, size_t end, Kind kind)
      : sequence(sequence), liveness(liveness), end(end), kind(kind), group{first, {kind}},
        recipe(group.recipe) {}

  Group run() {
    findDomain();
    for (size_t number = group.first; number < end; ++number)
      add(sequence.calls[number]);
    findStores();
    findHazards();
    // A tile is stored at the end.
    for (Value &value : recipe.values)
      if (kind == Kind::Tiles && value.stored != none)
        value.lastStage = stage;
    for (unsigned axis = 0; axis < 2; ++axis)
      recipe.footprint.wraps[axis] = edges[axis] == Edge::Wraps;
    return std::move(group);
  }

private:
  /// One parameter's use of a stream.
  struct Access {
    unsigned stream;
    const View *view;
    unsigned member, parameter;
    unsigned value = none;
    /// A read: each element reads only the place that it would write.
    bool isInPlace = false;
    /// A write: a later one has replaced it.
    bool isReplaced = false;
  };

  const Shape &shape() const { return group.domain.shape; }
  const Call &callOf(unsigned member) const { return sequence.calls[group.first + member]; }
  unsigned memberNumber() const { return recipe.members.size() - 1; }
  Member &member() { return recipe.members.back(); }
  const Call &call() const { return callOf(memberNumber()); }

  Access accessOf(unsigned parameter) const {
    return {call().streams[parameter], &call().work.views[parameter], memberNumber(), parameter};
  }

  bool overlap(const Access &a, const Access &b) const {
    return a.stream == b.stream &&
           geometry::overlap(*a.view, *b.view, sequence.streams[a.stream].shape);
  }

  void findDomain() {
    const Call *last = &sequence.calls[end - 1];
    if (kind == Kind::Rows)
      last = &*std::find_if_not(sequence.calls.data() + group.first, last, isMap);
    group.domain = last->work.domain;
    group.blocks = last->work.blocks;
    require(kind == Kind::Maps || isWhole(group.domain), "it covers only part of its streams");
    require(kind == Kind::Maps || kind == Kind::IntoFold || std::ranges::max(shape()) < longestAxis,
            "the positions are too large");
    if (kind != Kind::Rows)
      return;
    const std::vector<AxisFold> folds = axisFolds(shape(), group.blocks);
    require(folds.size() == 1 && folds[0].inner == 1 && folds[0].length > 1,
            "the reduction does not run along rows");
  }

  /// A map of another shape is computed wherever it is read, and stored nowhere.
  bool isResized(unsigned member) const {
    return kind == Kind::Maps && callOf(member).work.domain != group.domain;
  }

  void placeMember() {
    const ir::Kernel &kernel = call().callee->kernel;
    const Domain &domain = call().work.domain;
    require(!kernel.hasGroups(), "it sets its own groups");
    require(call().callee->module.math == callOf(0).callee->module.math,
            "they were compiled with different kinds of math");
    if (kernel.isReduction()) {
      require(domain == group.domain && call().work.blocks == group.blocks, otherShape);
      require(kind == Kind::IntoFold ? group.first + recipe.members.size() == end
                                     : call().work.scan == ScanKind::None,
              "nothing can join a scan, or follow such a reduction");
    } else if (domain != group.domain) {
      member().perRow = kind == Kind::Rows && countOf(domain.shape) == countOf(group.blocks);
      require((kind == Kind::Maps || member().perRow) && isWhole(domain) && isWhole(group.domain) &&
                  !kernel.usesPosition(),
              otherShape);
    }
  }

  void add(const Call &next) {
    const auto &parameters = next.callee->parameters();
    recipe.members.push_back({next.callee, std::vector<Link>(parameters.size())});
    isUsed.push_back(false);
    placeMember();
    for (unsigned i = 0; i < parameters.size(); ++i)
      linkRead(i, *parameters[i]);
    placeReads();
    for (unsigned i = 0; i < parameters.size(); ++i)
      if (parameters[i]->role == Role::Output || parameters[i]->role == Role::Reduce)
        write(i, *parameters[i]);
      else if (parameters[i]->role == Role::IndexOf && parameters[i]->source)
        linkIndexOf(i, next.callee->kernel.function->numberOf(parameters[i]->source));
  }

  unsigned addOperand(Use use, unsigned member, unsigned parameter) {
    recipe.operands.push_back({use, member, parameter});
    return recipe.operands.size() - 1;
  }

  unsigned addValue(const ir::Variable &model, unsigned maker) {
    recipe.values.push_back({.model = &model, .stage = none, .perRow = member().perRow});
    makers.push_back(maker);
    return recipe.values.size() - 1;
  }

  void linkRead(unsigned i, const ir::Variable &parameter) {
    Link &link = member().links[i];
    if (parameter.isInput() || (parameter.role == Role::Output && !parameter.overwritten)) {
      link = read(i, parameter);
    } else if (parameter.role == Role::Gather) {
      link = gather(i, parameter);
    } else if (parameter.role == Role::Constant) {
      link.operand = addOperand(Use::Passed, memberNumber(), i);
    } else if (parameter.role != Role::Output && parameter.role != Role::Reduce &&
               !ir::isPosition(parameter.role)) {
      passEffect(i, parameter);
    }
  }

  /// A scatter, or a part of a vout.
  void passEffect(unsigned i, const ir::Variable &parameter) {
    require(kind == Kind::Maps && !isResized(memberNumber()),
            "one of them has a scatter or a vout");
    // A kernel with a vout runs twice.
    const bool pushes = parameter.role != Role::Scatter;
    require(!pushes || (group.first + recipe.members.size() == end && scatters.empty() &&
                        parameter.role != Role::VoutTickets),
            "its pushes depend on a race");
    if (!pushes)
      scatters.push_back(accessOf(i));
    member().links[i].operand = addOperand(Use::Passed, memberNumber(), i);
    isUsed.back() = true;
  }

  /// The value that an earlier call left in exactly these elements, if it wrote any of them.
  unsigned writtenValue(const Access &access, const char *otherwise) const {
    for (const Access &write : writes)
      if (!write.isReplaced && overlap(write, access)) {
        require(*write.view == *access.view, otherwise);
        return write.value;
      }
    return none;
  }

  Link take(unsigned value, const ir::Variable &parameter) {
    const ir::Type &type = recipe.values[value].model->type;
    require(type == parameter.type || scalarsOf(type) == scalarsOf(parameter.type),
            "their structs have different members");
    if (makers[value] != none)
      isUsed[makers[value]] = true;
    return {.from = value};
  }

  bool hasIndexOf(const ir::Variable &input) const {
    return std::ranges::any_of(call().callee->parameters(), [&](const ir::Variable *each) {
      return each->role == Role::IndexOf && each->source == &input;
    });
  }

  Link read(unsigned i, const ir::Variable &parameter) {
    Access access = accessOf(i);
    const View &view = *access.view;
    const bool fits = view.extent == call().work.domain.shape;
    const bool spansGroup = call().work.domain == group.domain;
    require(fits || spansGroup || isSingle(view), otherShape);
    if (unsigned value = writtenValue(access, otherView); value != none) {
      const bool perRow = recipe.values[value].perRow;
      require(fits || !hasIndexOf(parameter), "it takes the indexof a resized result");
      require(member().perRow ? perRow && fits
              : perRow        ? view.extent == group.blocks && isMap(call())
                              : fits || isResized(makers[value]),
              otherShape);
      require(spansGroup || member().perRow || isResized(makers[value]), otherShape);
      return take(value, parameter);
    }
    const bool keepsShape = member().perRow ? fits : view.extent == shape();
    if (isMap(call()) &&
        (keepsShape ? sequence.gathersViews && !startsDenseBuffer(view) : !hasIndexOf(parameter)))
      if (std::optional<Link> link = spread(access))
        return *link;
    require(kind == Kind::Maps || (keepsShape && startsDenseBuffer(view)), notDense);
    access.isInPlace = keepsShape && !member().perRow && (kind == Kind::Maps || kind == Kind::Rows);
    return load(access, parameter);
  }

  std::optional<Link> spread(const Access &access) {
    std::array<bool, 4> follows{};
    for (unsigned axis = 0; axis < 4; ++axis) {
      follows[axis] = access.view->extent[axis] != 1;
      if (follows[axis] && (access.view->extent[axis] != shape()[axis] ||
                            shape()[axis] >= longestAxis || member().perRow))
        return {};
    }
    reads.push_back(access);
    const unsigned operand = addOperand(Use::Spread, access.member, access.parameter);
    recipe.operands[operand].follows = follows;
    return Link{operand};
  }

  Link load(Access access, const ir::Variable &parameter) {
    for (const Access &earlier : reads)
      if (earlier.value != none && earlier.stream == access.stream &&
          *earlier.view == *access.view && recipe.values[earlier.value].perRow == member().perRow)
        return take(earlier.value, parameter);
    access.value = addValue(parameter, none);
    recipe.values.back().loaded = addOperand(Use::Loaded, access.member, access.parameter);
    reads.push_back(access);
    return {.from = access.value};
  }

  const Stencil::Gather *stencilOf(const Access &gather) const {
    const Stencil *stencil = call().stencil;
    if (!stencil || !stencil->gathers.contains(gather.parameter) ||
        gather.view->extent != shape() || call().work.domain != group.domain ||
        !isWhole(group.domain) || std::ranges::max(shape()) >= stencil->positionLimit)
      return nullptr;
    // The stencil takes every position for the launch's.
    const auto &parameters = call().callee->parameters();
    for (unsigned i = 0; i < parameters.size(); ++i)
      if (parameters[i]->isInput() && hasIndexOf(*parameters[i]) &&
          call().work.views[i].extent != shape())
        return nullptr;
    const Stencil::Gather &reads = stencil->gathers.at(gather.parameter);
    for (unsigned axis = 0; axis < 2; ++axis)
      if (reads.edges[axis] != Edge::NeverReached &&
          (kind != Kind::Tiles ||
           (edges[axis] != Edge::NeverReached && edges[axis] != reads.edges[axis])))
        return nullptr;
    return &reads;
  }

  Link gather(unsigned i, const ir::Variable &parameter) {
    const Access access = accessOf(i);
    const unsigned value = writtenValue(access, farGather);
    const Stencil::Gather *near = stencilOf(access);
    require(value == none || (near && !isResized(makers[value])), farGather);
    require(isMap(call()) || kind == Kind::IntoFold, "the reduction has a gather");
    if (value == none && !(near && kind == Kind::Tiles && startsDenseBuffer(*access.view))) {
      reads.push_back(access);
      return {addOperand(Use::Passed, access.member, i)};
    }
    member().stencil = call().stencil;
    for (unsigned axis = 0; axis < 2; ++axis)
      if (near->edges[axis] != Edge::NeverReached)
        edges[axis] = near->edges[axis];
    return value == none ? load(access, parameter) : take(value, parameter);
  }

  /// Finds the first stage in which the member has all that it reads.
  void placeReads() {
    const std::vector<Link> &links = member().links;
    auto readsNeighbours = [&](unsigned i) {
      return call().callee->parameters()[i]->role == Role::Gather &&
             member().stencil->gathers.at(i).readsNeighbours();
    };
    const unsigned before = stage;
    for (unsigned i = 0; i < links.size(); ++i) {
      if (links[i].from == none)
        continue;
      unsigned &ready = recipe.values[links[i].from].stage;
      if (ready == none && readsNeighbours(i))
        ready = before;
      if (ready != none)
        stage = std::max(stage, ready + readsNeighbours(i));
    }
    member().stage = stage;
    for (const Link &link : links)
      if (link.from != none) {
        Value &value = recipe.values[link.from];
        value.stage = std::min(value.stage, stage);
        value.lastStage = stage;
      }
  }

  void write(unsigned i, const ir::Variable &parameter) {
    Access access = accessOf(i);
    for (Access &earlier : writes)
      if (!earlier.isReplaced && overlap(earlier, access)) {
        require(*earlier.view == *access.view && earlier.member != access.member, otherView);
        earlier.isReplaced = true;
      }
    member().links[i].to = access.value = addValue(parameter, access.member);
    Value &value = recipe.values.back();
    value.perRow |= !isMap(call());
    value.stage = value.lastStage = stage + (kind == Kind::Rows && !isMap(call()));
    writes.push_back(access);
  }

  void linkIndexOf(unsigned i, unsigned source) {
    if (call().callee->parameters()[source]->isInput() &&
        call().work.views[source].extent != shape())
      member().links[i].operand = recipe.values[member().links[source].from].loaded;
  }

  /// Whether the maps would give the same results if they ran again after the last call.
  bool mayKeepProducers() const {
    if (!sequence.mayKeepProducers || end != sequence.calls.size() || !scatters.empty())
      return false;
    const unsigned last = memberNumber();
    for (unsigned member = 0; member < last; ++member)
      if (!isMap(callOf(member)))
        return false;
    return std::ranges::none_of(writes, [&](const Access &write) {
      auto clashes = [&](const Access &other) { return other.stream == write.stream; };
      return std::ranges::any_of(reads, clashes) ||
             (write.member == last && std::ranges::count_if(writes, clashes) > 1);
    });
  }

  // A call whose outputs nobody reads still stores them, so that timing it means what it did.
  void findStores() {
    const bool mayKeep = mayKeepProducers();
    auto isLive = [&](const Access &write) { return liveness.isLive(write.stream, end); };
    const std::vector<bool> isRead = isUsed;
    for (const Access &write : writes)
      isUsed[write.member] = isUsed[write.member] || (!write.isReplaced && isLive(write));
    for (const Access &write : writes) {
      if (write.isReplaced || (isUsed[write.member] && !isLive(write)))
        continue;
      if (mayKeep && isRead[write.member] && write.member != memberNumber() &&
          !sequence.streams[write.stream].isWanted) {
        group.keepsProducers = true;
        continue;
      }
      isUsed[write.member] = true;
      store(write);
    }
    require(std::ranges::count(isUsed, false) == 0, "a result is overwritten before it is read");
  }

  void store(const Access &write) {
    const bool isResult = !isMap(callOf(write.member));
    require(!isResized(write.member), otherShape);
    require(kind != Kind::IntoFold || isResult, "the reduction's input is still needed");
    require(kind == Kind::Maps || startsDenseBuffer(*write.view), notDense);
    require(!isResult || coversStream(sequence, callOf(write.member), write.parameter), notDense);
    recipe.values[write.value].stored = addOperand(Use::Stored, write.member, write.parameter);
    if (kind == Kind::IntoFold) {
      const ir::Function &reduction = *call().callee->kernel.function;
      addOperand(Use::Computed, write.member, reduction.numberOf(reduction.find(Role::Input)));
    }
  }

  void findHazards() {
    for (const Access &write : writes) {
      const unsigned operand = recipe.values[write.value].stored;
      if (operand == none)
        continue;
      bool isInPlace = false, isRead = false;
      for (const Access &read : reads)
        if (read.isInPlace && read.stream == write.stream && *read.view == *write.view)
          isInPlace = true;
        else // a gather's buffer is promised to be nobody else's
          isRead |= read.value == none ? read.stream == write.stream : overlap(read, write);
      recipe.values[write.value].isStoredInPlace = isInPlace && !isRead;
      if (!isRead)
        continue;
      require(coversStream(sequence, callOf(write.member), write.parameter), otherView);
      group.fresh.insert(operand);
    }
    for (const Access &scatter : scatters)
      for (const std::vector<Access> *accesses : {&reads, &writes, &scatters})
        for (const Access &other : *accesses)
          require(&other == &scatter || other.stream != scatter.stream,
                  "one of them uses a stream that another scatters to");
  }

  const Sequence &sequence;
  const Liveness &liveness;
  const size_t end;
  const Kind kind;
  Group group;
  Recipe &recipe;
  /// The reads are those of what the streams held before the group.
  std::vector<Access> reads, writes, scatters;
  /// For each value, the member that computes it, or none.
  std::vector<unsigned> makers;
  /// For each member, whether anything comes of it.
  std::vector<bool> isUsed;
  unsigned stage = 0;
  std::array<Edge, 2> edges{};
};

} // namespace

Group join(const Sequence &sequence, const Liveness &liveness, size_t first, size_t end,
           Kind kind) {
  return Joiner(sequence, liveness, first, end, kind).run();
}

} // namespace brcc::fusion
