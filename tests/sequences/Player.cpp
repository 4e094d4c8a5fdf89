#include "tests/sequences/Player.h"

#include "stream/state.h"
#include "tests/sequences/Catalogue.h"

#include <brook/Algorithms.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace sequences {
namespace {

using brook::stream;
using brook::abi::ElementType;

Shape randomShape(fuzz::Dice &dice, bool isLarge) {
  if (dice.percent(isLarge ? 50 : 3))
    return isLarge ? dice.pick<Shape>({{300, 200, 1, 1},
                                       {1100, 70, 1, 1},
                                       {4096, 12, 1, 1},
                                       {70001, 1, 1, 1},
                                       {9000, 3, 1, 1},
                                       {128, 40, 3, 1}})
                   : dice.pick<Shape>({{8300, 1, 1, 1}, {530, 5, 1, 1}, {36, 140, 1, 1}});
  if (dice.percent(30))
    return {Word(dice.between(1, 90)), Word(dice.between(1, 7)), 1, 1};
  return dice.pick<Shape>({{5, 3, 1, 1},
                           {16, 4, 1, 1},
                           {17, 9, 1, 1},
                           {20, 12, 1, 1},
                           {64, 3, 1, 1},
                           {100, 2, 1, 1},
                           {130, 1, 1, 1},
                           {20, 4, 2, 1},
                           {8, 8, 1, 1},
                           {32, 8, 1, 1}});
}

/// What a sequence favours.
enum Theme { timeSteps, filters, alongRows, intoFolds, otherTypes };

class Player {
public:
  Player(unsigned seed, Backend &backend, const Sabotage &sabotage, bool isLarge)
      : dice(seed), data(seed), backend(backend), sabotage(sabotage),
        shape(randomShape(dice, isLarge)), theme(dice.below(otherTypes + 1)),
        strayness(dice.pick({0, 4, 15})) {}

  std::vector<Sight> run() {
    // The turns of a loop differ in their constants and data.
    for (int part = dice.between(1, 2); part > 0; --part) {
      const fuzz::Dice atStart(dice.bits());
      const int steps = dice.between(2, 7);
      for (int turn = dice.percent(2) ? 14 : dice.pick({1, 1, 1, 2, 3}); turn > 0; --turn) {
        const fuzz::Dice outer = std::exchange(dice, atStart);
        for (int i = 0; i < steps; ++i)
          step();
        dice = outer;
      }
    }
    while (pool.size() > 1 && dice.percent(60))
      drop(dice.below(pool.size() - 1));
    for (const Named &each : pool)
      look(each);
    for (const Named &each : parents)
      look(each);
    backend.flush(FlushCause::Wait);
    return std::move(sights);
  }

private:
  struct Named {
    stream handle;
    std::string name;

    StreamState &state() const { return stateOf(handle); }
  };

  Bytes randomElements(const ElementType &type, Word count) {
    Bytes bytes(type.size * count);
    const std::vector<Component> components = componentsOf(type);
    for (Word i = 0; i < count; ++i)
      for (const Component &each : components)
        withScalarType(each.scalar, [&]<class T>(T) {
          const int number = data.below(200);
          const T value = each.isFloating() ? T(number / 128.0 - 0.4) : T(number);
          std::memcpy(&bytes[i * type.size + each.offset], &value, sizeof value);
        });
    return bytes;
  }

  void fill(const Named &named) {
    steps += text("fill ", named.name, '\n');
    named.handle.read(
        static_cast<const void *>(randomElements(named.state().type, named.handle.size()).data()));
  }

  Named make(const ElementType &type, const Shape &extent, bool isFilled) {
    const unsigned rank = leastRank(extent);
    const Named made{makeHandle({type, rank, denseView(extent),
                                 std::make_shared<Storage>(backend, extent, type.size),
                                 std::make_shared<ErrorState>()}),
                     text('s', names++)};
    steps += text(made.name, " = ", made.state().describe(), '\n');
    if (isFilled)
      fill(made);
    return made;
  }

  /// The views of one parent may overlap.
  Named makeView(const ElementType &type, const Shape &extent) {
    const Shape larger{extent[0] + 2, extent[1] * (extent[1] > 1 ? 2 : 1), extent[2], 1};
    auto parent = std::ranges::find_if(parents, [&](const Named &each) {
      return sameType(each.state().type, type) && each.state().shape() == larger;
    });
    if (parent == parents.end())
      parent = parents.insert(parent, make(type, larger, dice.percent(80)));
    const unsigned x = dice.below(3),
                   y = dice.pick<Word>({0, extent[1] / 2, larger[1] - extent[1]});
    const unsigned start[] = {x, y, 0},
                   end[] = {unsigned(x + extent[0]), unsigned(y + extent[1]), unsigned(extent[2])};
    return {parent->handle.domain(start, end), text(parent->name, '@', x, ',', y)};
  }

  Named fresh(const ElementType &type, const Shape &extent, bool isFilled) {
    return pool.emplace_back(dice.percent(strayness) ? makeView(type, extent)
                                                     : make(type, extent, isFilled));
  }

  /// Mostly the one that was written last.
  Named find(const ElementType &type, const std::optional<Shape> &extent, int chance) {
    for (auto each = pool.rbegin(); each != pool.rend(); ++each)
      if (sameType(each->state().type, type) &&
          extent.value_or(each->state().shape()) == each->state().shape() &&
          countOf(each->state().view) != 0 && dice.percent(chance))
        return *each;
    return fresh(type, extent.value_or(shape), dice.percent(90));
  }

  Shape otherShape() {
    const auto [x, y, z, w] = shape;
    if (theme == alongRows && dice.percent(85))
      return {1, y, z, 1};
    return dice.pick<Shape>({{1, y, z, 1},
                             {1, y, z, 1},
                             oneElement,
                             {x, 1, 1, 1},
                             {x % 2 == 0 ? x / 2 : x, y, z, 1},
                             {x, y % 2 == 0 ? y / 2 : y, z, 1}});
  }

  void drop(size_t place) {
    steps += text("drop ", pool[place].name, '\n');
    pool.erase(pool.begin() + place);
  }

  /// Asking for an error flushes, so only a sequence that can fail does so at each sight.
  void see(const ElementType &type, Bytes bytes, const Named &source) {
    const bool hasError = (sabotage.fails() || source.state().hasPendingError()) &&
                          source.handle.error() != brook::BR_NO_ERROR;
    for (const Component &each : componentsOf(type))
      for (size_t at = 0; at < bytes.size(); at += type.size)
        if (std::isnan(each.number(&bytes[at])))
          std::memset(&bytes[at + each.offset], 0xff, each.size());
    if (hasError)
      steps += source.handle.errorLog();
    sights.push_back({std::exchange(steps, ""), hasError, hasError ? Bytes() : std::move(bytes)});
    // What a stream with an error holds is open.
    if (hasError) {
      StreamDescription whole = source.state();
      whole.view = denseView(whole.storage->shape());
      fill({makeHandle(whole), source.name});
    }
  }

  void look(const Named &named) {
    steps += text("look at ", named.name, '\n');
    Bytes bytes(named.handle.size() * named.state().type.size);
    named.handle.write(static_cast<void *>(bytes.data()));
    see(named.state().type, std::move(bytes), named);
  }

  Bytes constantFor(const Parameter &parameter) {
    const std::string_view name = parameter.name;
    if (name != "width" && name != "height" && name != "radius")
      return randomElements(parameter.type, 1);
    const int value = name == "radius" ? dice.between(0, 2)
                                       : std::min<int>(shape[name == "height"], 1 << 20) +
                                             (dice.percent(strayness) && shape[1] > 2 ? -1 : 0);
    Bytes bytes(sizeof value);
    std::memcpy(bytes.data(), &value, sizeof value);
    return bytes;
  }

  Named streamFor(const Parameter &parameter, const Shape &extent) {
    const ElementType &type = parameter.type;
    if (isInput(parameter.role))
      return find(type,
                  dice.percent(theme == alongRows ? 60 : 25 + strayness) ? std::nullopt
                                                                         : std::optional(extent),
                  65);
    if (parameter.role == Role::Gather || parameter.role == Role::Scatter)
      return find(type, parameter.rank == 1 ? rowOf(shape[0]) : shape, 75);
    if (parameter.role == Role::Vout)
      return make(type, rowOf(1), false);
    return dice.percent(50) ? fresh(type, extent, false) : find(type, extent, 50);
  }

  /// What a call has read may die, and what it has written becomes the newest.
  void afterCall(const std::vector<std::pair<Named, Role>> &passed) {
    for (const auto &[named, role] : passed) {
      const auto place =
          std::ranges::find(pool, &named.state(), [](const Named &each) { return &each.state(); });
      if (place == pool.end())
        continue;
      if (isWritten(role)) {
        std::rotate(place, place + 1, pool.end());
      } else if (dice.percent(theme == intoFolds ? 90 : 45) && place + 1 != pool.end()) {
        steps += text("drop ", place->name, '\n');
        pool.erase(place);
      }
    }
  }

  void call(const brook::abi::Kernel &descriptor) {
    const Kernel &kernel = kernelOf(descriptor);
    const bool reduces = kernel.code.isReduction(), toHost = reduces && dice.percent(20);
    // Elements of a scatter must not race.
    const bool scatters = findParameter(kernel, Role::Scatter).has_value();
    const Shape extent =
        !reduces && !scatters && dice.percent(theme == alongRows ? 15 : 8) ? otherShape() : shape;
    std::vector<std::pair<Named, Role>> passed;
    std::vector<Bytes> values;
    std::vector<brook::abi::Argument> arguments;
    passed.reserve(kernel.parameters.size());
    std::string line = kernel.name;
    for (const Parameter &parameter : kernel.parameters) {
      if (!parameter.isPassedByCaller)
        break;
      if (parameter.rank != 0 && parameter.rank < leastRank(shape) &&
          parameter.role == Role::Gather && parameter.rank > 1)
        return;
      if (parameter.role == Role::Constant || (parameter.role == Role::Reduce && toHost)) {
        values.push_back(constantFor(parameter));
        arguments.push_back({nullptr, values.back().data()});
        line += ' ' + formatElement(parameter.type, values.back().data());
        continue;
      }
      const Named named = parameter.role == Role::Reduce ? streamFor(parameter, otherShape())
                          : (reduces || scatters) && parameter.role == Role::Input
                              ? find(parameter.type, shape, 80)
                              : streamFor(parameter, extent);
      arguments.push_back({&passed.emplace_back(named, parameter.role).first.handle, nullptr});
      line += ' ' + named.name;
    }
    if (outputsRace(passed))
      return;
    if (scatters && (leastRank(shape) > 2 || (values.size() == 2 && !fitsShape(values))))
      return;
    if (!reduces && dice.percent(strayness / 2)) {
      line += " from 1";
      brook::KernelInterface(descriptor).domainOffset(uint4(1, 0, 0, 0));
    }
    steps += line + '\n';
    brook::abi::launch(descriptor, arguments.data());
    if (toHost)
      see(kernel.parameters.back().type, values.back(), passed.front().first);
    if (passed.back().second == Role::Vout)
      look(passed.back().first);
    afterCall(passed);
  }

  /// Two outputs that overlap at different positions are written in any order.
  static bool outputsRace(const std::vector<std::pair<Named, Role>> &passed) {
    if (passed.size() < 2 || passed.end()[-2].second != Role::Output)
      return false;
    const StreamState &a = passed.end()[-2].first.state(), &b = passed.back().first.state();
    return a.storage == b.storage && a.view != b.view &&
           overlap(a.view, b.view, a.storage->shape());
  }

  bool fitsShape(const std::vector<Bytes> &sizes) const {
    return Word(load<int>(sizes[0].data())) == shape[0] &&
           Word(load<int>(sizes[1].data())) == shape[1];
  }

  void scan() {
    const brook::abi::Kernel &descriptor = *dice.pick(catalogue().reductions);
    const Kernel &kernel = kernelOf(descriptor);
    if (kernel.parameters.size() != 2)
      return;
    const ElementType &type = kernel.parameters[0].type;
    const Named input = find(type, shape, 85), output = streamFor(kernel.parameters[1], shape);
    const brook::KernelInterface operation(descriptor);
    const bool isInclusive = dice.percent(50);
    steps += text(isInclusive ? "scan " : "exclusive scan ", kernel.name, ' ', input.name, ' ',
                  output.name, '\n');
    if (isInclusive)
      brook::inclusiveScan(input.handle, output.handle, operation);
    else
      brook::detail::exclusiveScan(input.handle, output.handle, operation,
                                   {type, randomElements(type, 1).data()});
    afterCall({{input, Role::Input}, {output, Role::Output}});
  }

  void compact() {
    const ElementType &ints = kernelOf(*catalogue().otherMaps[0]).parameters[1].type;
    if (dice.percent(70))
      call(*catalogue().otherMaps[dice.below(2)]);
    const Named flags = find(ints, shape, 90), values = find(floats(), shape, 50),
                kept = make(floats(), rowOf(1), false);
    steps += text("compact ", values.name, ' ', flags.name, ' ', kept.name, '\n');
    brook::compact(values.handle, flags.handle, kept.handle);
    look(kept);
    afterCall({{flags, Role::Input}});
  }

  static const ElementType &floats() {
    return kernelOf(*catalogue().floatMaps[0]).parameters[0].type;
  }

  void hostStep() {
    const Named named = find(floats(), std::nullopt, 50);
    switch (dice.below(8)) {
    case 0: return look(named);
    case 1: return fill(named);
    case 2: return fill(fresh(floats(), shape, false));
    case 3: steps += text("poll ", named.name, '\n'); return (void)named.handle.isSync();
    case 4: return drop(dice.below(pool.size()));
    case 5: {
      const Named other = find(floats(), named.state().shape(), 50);
      steps += text("assign ", other.name, " to ", named.name, '\n');
      return named.handle.assign(other.handle);
    }
    case 6:
      // A second handle keeps a stream alive.
      pool.insert(pool.begin(), {makeHandle(named.state()), named.name});
      return;
    default: {
      const size_t a = dice.below(pool.size()), b = dice.below(pool.size());
      return std::swap(pool[a], pool[b]);
    }
    }
  }

  void step() {
    const Catalogue &all = catalogue();
    const int roll = dice.below(100);
    if (roll < 5)
      return hostStep();
    if (roll < 8 || (theme == intoFolds && roll > 88))
      return scan();
    if (roll < 10)
      return compact();
    const Kernels &favourites = theme < alongRows    ? all.stencils
                                : theme < otherTypes ? all.reductions
                                                     : all.otherMaps;
    const Kernels &kernels = roll < 14                               ? all.effects
                             : roll < 18                             ? all.gathers
                             : roll < 24                             ? all.otherMaps
                             : roll < 28                             ? all.stencils
                             : roll < 32                             ? all.reductions
                             : roll < (theme == timeSteps ? 85 : 55) ? favourites
                                                                     : all.floatMaps;
    call(*dice.pick(kernels));
  }

  fuzz::Dice dice, data;
  Backend &backend;
  const Sabotage &sabotage;
  const Shape shape;
  /// Its Theme, and the chance in a hundred of a view or another oddity.
  const int theme, strayness;
  /// The handles that the program holds, with the last written at the end.
  std::vector<Named> pool, parents;
  unsigned names = 0;
  std::string steps;
  std::vector<Sight> sights;
};

} // namespace

std::vector<Sight> play(unsigned seed, Backend &backend, const Sabotage &sabotage, bool isLarge) {
  return Player(seed, backend, sabotage, isLarge).run();
}

} // namespace sequences
