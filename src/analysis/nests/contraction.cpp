#include "analysis/nests/contraction.h"

#include "analysis/nests/remains.h"

#include <llvm/Support/MathExtras.h>

namespace quern::analysis {
namespace {

constexpr std::int64_t TallestWindow = 8;
constexpr std::int64_t VectorBytes = 32;

/// The root with a subscript of 0 in each dimension but those from `begin` to before `end`.
Root keepDimensions(Root root, std::size_t begin, std::size_t end) {
  for (Use &use : root.uses)
    for (const auto [dimension, index] : llvm::enumerate(use.index))
      if (dimension < begin || dimension >= end)
        index = 0;
  return root;
}

class Contractor {
public:
  Contractor(Nest &nest, const Chain &chain)
      : nest_(nest), chain_(chain), context_(nest.context()), values_(nest.values()) {}

  /// `isShaped` is the condition for the root's dimensions.
  void contract(const Root &root, const Poly &isShaped) {
    // A window is copied whole, and the rows of a component have other components in them.
    if (const auto &origin = root.variable->origin; origin && !origin->isWholeBlock)
      return;
    for (std::size_t dimension = root.strides.size(); dimension-- > 0;) {
      const auto [first, last] = rowsOf(root, dimension);
      const auto more = first && last ? (*last - *first).constant() : std::nullopt;
      if (more && *more <= TallestWindow) {
        contract(root, dimension, *first, *more, isShaped);
        return;
      }
    }
    Root inRows = root;
    if (const Poly holds = shapeInRows(inRows, context_.domains); context_.domains.canHold(holds))
      contract(inRows, holds);
  }

  /// Arrays of one shape fail to span a chain only if it is tiny. So they stand or fall together,
  /// which lets a tile step through all of them with one register.
  Contraction finish() {
    for (const auto &numbers : llvm::make_second_range(alike_)) {
      Poly holds = 1;
      for (const std::size_t number : numbers)
        holds = values_.both(holds, result_.windows[number].holds);
      for (const std::size_t number : numbers)
        result_.count += result_.windows[number].holds = holds;
    }
    return std::move(result_);
  }

private:
  void contract(const Root &root, std::size_t dimension, Poly firstRow, std::int64_t more,
                const Poly &isShaped) {
    const auto start = rangeOf(root, 0, dimension).lower;
    if (!start || context_.nameOf(root) == nullptr)
      return;
    const bool hasLines = dimension + 1 < root.strides.size();
    // The last row is the one that is filled, and it is to start a vector.
    if (const auto bytes = root.strides[dimension].constant();
        hasLines && bytes > 0 && VectorBytes % *bytes == 0 &&
        VectorBytes / *bytes <= TallestWindow) {
      const auto padded = static_cast<std::int64_t>(llvm::alignTo(more, VectorBytes / *bytes));
      firstRow -= padded - std::exchange(more, padded);
    }
    Window window{context_.nameOf(root), *start + firstRow * root.strides[dimension],
                  root.strides[dimension]};
    if (hasLines && !findLines(root, dimension, window))
      return;
    const std::int64_t halo = std::max<std::int64_t>(more, 1);
    const Poly spans =
        hasLines ? linesSpanChain(root, dimension, window, halo) : spansChain(root, window, halo);
    const Poly isDead = spans == 0 ? 0 : leavesNothing(root, context_);
    window.holds = values_.both(values_.both(spans, isDead), isShaped);
    if (window.holds == 0 ||
        !((!hasLines && keepNames(root, window)) || rewriteRefs(root, dimension, window)))
      return;
    result_.halo = std::max(result_.halo, more);
    if (hasLines && isDead == 1)
      alike_[{window.pitch, window.rowBytes}].push_back(result_.windows.size() - 1);
    else
      result_.count += window.holds;
  }

  /// The bytes that the dimensions from `begin` to before `end` reach.
  Interval rangeOf(const Root &root, std::size_t begin, std::size_t end) {
    return byteRange(keepDimensions(root, begin, end), context_.domains, false);
  }

  /// The rows that the chain uses, less its rising position.
  Interval rowsOf(const Root &root, std::size_t dimension) {
    Interval rows;
    for (const Use &use : root.uses) {
      const UnitId id = nest_.unitOf(use);
      if (!chain_.rising.contains(id))
        continue;
      std::map<AtomId, Poly> indices;
      for (const auto [coordinate, loop] : llvm::zip(nest_.coordinates(), nest_.unit(id).loops)) {
        const Step &step = *nest_.skeleton().loops[loop];
        indices.emplace(coordinate, step.first + step.stride * Poly::of(*step.counter));
      }
      const Poly row = use.index[dimension] - values_.substitute(chain_.rising.at(id), indices);
      if (values_.depth(row) > 0 || (dimension == 0 && use.length > 1))
        return {};
      rows = {values_.min(rows.lower.value_or(row), row),
              values_.max(rows.upper.value_or(row), row)};
    }
    return rows;
  }

  Interval linesOf(const Root &root, std::size_t dimension) {
    const auto [lower, upper] = rangeOf(root, dimension + 1, root.strides.size());
    if (!lower || !upper)
      return {};
    const auto first = divide(*lower, root.strides[dimension + 1]);
    const auto last = divide(*upper + 1 - root.strides.front(), root.strides[dimension + 1]);
    return first.remainder == 0 && last.remainder == 0 ? Interval{first.quotient, last.quotient}
                                                       : Interval{};
  }

  bool findLines(const Root &root, std::size_t dimension, Window &window) {
    const auto [first, last] = linesOf(root, dimension);
    window.pitch = root.strides[dimension + 1];
    window.firstLine = first.value_or(0);
    window.lastLine = last.value_or(0);
    return first.has_value();
  }

  std::optional<Poly> greatestOf(const Positions &positions) {
    std::optional<Poly> greatest;
    for (const auto &[id, position] : positions) {
      const auto upper = nest_.range(id, position).upper;
      if (!upper)
        return std::nullopt;
      greatest = values_.max(greatest.value_or(*upper), *upper);
    }
    return greatest;
  }

  /// Whether the bytes hold the rows that threads copy to and from the array, which may be those of
  /// any position away from the chain's two ends.
  Poly holdsCopiedRows(const Interval &bytes, const Window &window, std::int64_t halo) {
    if (!ends_)
      ends_ = {greatestOf(chain_.falling), greatestOf(chain_.rising)};
    const auto &[falling, rising] = *ends_;
    if (!rising || !falling || !bytes.lower || !bytes.upper)
      return 0;
    const std::int64_t rim = chain_.ends + chain_.seam;
    const Poly &start = window.firstByte;
    return values_.both(
        values_.atLeast(start + (-*falling + rim + halo + 1) * window.rowBytes, *bytes.lower),
        values_.atLeast(*bytes.upper + 1, start + (*rising - rim) * window.rowBytes));
  }

  /// Whether an array of one line has those rows.
  Poly spansChain(Root root, const Window &window, std::int64_t halo) {
    // Only an access that is sure to happen shows that its element exists.
    auto guard = root.uses.front().step->guard;
    llvm::erase_if(guard, [&](const Poly &condition) { return values_.depth(condition) > 0; });
    std::erase_if(root.uses, [&](const Use &use) {
      return llvm::any_of(use.step->guard, [&](const Poly &condition) {
        return !llvm::is_contained(guard, condition);
      });
    });
    if (root.uses.empty())
      return 0;
    Poly spans = holdsCopiedRows(byteRange(root, context_.domains, false), window, halo);
    for (const Poly &condition : guard)
      spans = values_.both(spans, condition);
    return spans;
  }

  /// Where a use is sure to reach each element of a box of subscripts. May be 0.
  Poly fillsBox(const Use &use) {
    Poly fills = 1;
    for (const Poly &condition : use.step->guard)
      fills = values_.both(fills, condition);
    for (const AtomId counter : use.step->counters) {
      const auto moves = [&](const Poly &index) {
        return values_.anyAtom(index, [&](AtomId id) { return id == counter; });
      };
      if (llvm::count_if(use.index, moves) > 1)
        return 0;
      fills = values_.both(fills, values_.atLeast(values_[counter].upper.value_or(-1), 0));
    }
    const bool isAffine = llvm::all_of(use.index, [&](const Poly &index) {
      return !values_.anyAtom(index, [&](AtomId id) {
        return values_[id].depth > 0 && values_[id].kind != AtomKind::Counter;
      });
    });
    return isAffine && values_.depth(fills) == 0 ? fills : 0;
  }

  /// Whether the first line and the last have those rows, and so all between them.
  Poly linesSpanChain(const Root &root, std::size_t dimension, const Window &window,
                      std::int64_t halo) {
    Poly inFirst = 0;
    Poly inLast = 0;
    for (const Use &use : root.uses) {
      const Poly fills = use.access->writes ? fillsBox(use) : 0;
      const Root alone{root.variable, root.extent, {use}, root.strides};
      const auto [first, last] = fills != 0 ? linesOf(alone, dimension) : Interval{};
      if (!first || !last)
        continue;
      const Poly spans =
          values_.both(fills, holdsCopiedRows(rangeOf(alone, 0, dimension + 1), window, halo));
      inFirst =
          values_.either(inFirst, values_.both(spans, values_.atLeast(window.firstLine, *first)));
      inLast = values_.either(inLast, values_.both(spans, values_.atLeast(*last, window.lastLine)));
    }
    return values_.both(inFirst, inLast);
  }

  /// Gives each thread's window the array's own names, if those can be redirected.
  bool keepNames(const Root &root, const Window &window) {
    LoopFacts &facts = context_.facts;
    const auto sharings = std::ssize(facts.sharings);
    const auto tests = std::ssize(facts.tests);
    if (!adoptCopies(root, context_))
      return false;
    Sharing &sharing = facts.sharings.back();
    sharing.role = Role::Window;
    sharing.firstByte = window.firstByte;
    sharing.lastByte = window.firstByte + values_.select(window.holds, window.rowBytes, 0) - 1;
    llvm::append_range(result_.sharings, llvm::drop_begin(facts.sharings, sharings));
    llvm::append_range(result_.tests, llvm::drop_begin(facts.tests, tests));
    facts.sharings.resize(sharings);
    facts.tests.resize(tests);
    return true;
  }

  bool rewriteRefs(const Root &root, std::size_t dimension, Window window) {
    const ir::Type type = window.variable->type;
    if (root.strides.front() != type.bytes)
      return false;
    for (const Use &use : root.uses) {
      std::array<Poly, 2> parts;
      for (const auto [number, index, stride] : llvm::enumerate(use.index, root.strides))
        parts.at(number > dimension ? 1 : 0) +=
            index * divide(stride, number > dimension ? window.pitch : type.bytes).quotient;
      const auto mention = nest_.mentionOf(use);
      const auto place = nest_.inCoordinates(nest_.unitOf(use), parts[0]);
      const auto line = nest_.inCoordinates(nest_.unitOf(use), parts[1]);
      if (!mention || !place || !line || use.access->type != type ||
          window.elements.try_emplace(*mention, *place, *line).first->second !=
              std::pair(*place, *line))
        return false;
    }
    result_.windows.push_back(std::move(window));
    return true;
  }

  Nest &nest_;
  const Chain &chain_;
  const LoopContext &context_;
  Values &values_;
  Contraction result_;
  /// The numbers of the windows with lines, by their pitch and the bytes of a row.
  std::map<std::pair<Poly, Poly>, std::vector<std::size_t>> alike_;
  /// The greatest falling position, and the greatest rising one.
  std::optional<std::pair<std::optional<Poly>, std::optional<Poly>>> ends_;
};

} // namespace

Contraction contractArrays(Nest &nest, const Chain &chain, const Asides &asides) {
  Contractor contractor(nest, chain);
  for (const Root &root : nest.memory().shared)
    if (!root.isScalar() &&
        llvm::none_of(root.uses, [&](const Use &use) { return asides.contains(nest.unitOf(use)); }))
      contractor.contract(root, 1);
  return contractor.finish();
}

} // namespace quern::analysis
