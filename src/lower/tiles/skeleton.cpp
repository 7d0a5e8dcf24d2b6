#include "lower/tiles/skeleton.h"

#include "ir/lanes.h"
#include "ir/walk.h"
#include "lower/tiles/chains.h"
#include "lower/tiles/stages.h"

namespace quern::lower {
namespace {

using analysis::Node;
using analysis::NodeKind;
using analysis::Poly;
using ir::BinaryOp;
using ir::IntrinsicOp;

/// The axes to which the code so far does not keep.
using Axes = std::vector<const plan::TileAxis *>;

/// The iterations that run side by side.
struct Strip {
  const plan::Interchange &interchange;
  /// A loop over them, around a run of statements.
  llvm::function_ref<ir::Stmt(ir::Block)> around;
};

struct Bounds {
  ir::ExprPtr first;
  ir::ExprPtr last;
};

class SkeletonWriter {
public:
  SkeletonWriter(const plan::Phase &phase, Bounds outermost, NestWriter &writer)
      : phase_(phase), outermost_(std::move(outermost)), writer_(writer), values_(writer.values) {}

  ir::Block write(llvm::ArrayRef<Node> nodes, const Axes &axes, Scope &scope, const Strip *strip) {
    ir::Block result;
    const auto isEntered = [&](const Node &node) {
      return strip == nullptr || strip->interchange.entered.contains(node.stmt);
    };
    while (!nodes.empty()) {
      llvm::ArrayRef<Node> run = nodes.take_front();
      if (!isEntered(run.front())) {
        run = nodes.take_until(isEntered);
        if (ir::Block inside = write(run, axes, scope, nullptr); !inside.empty())
          result.push_back(strip->around(std::move(inside)));
      } else if (const auto stage = undividedStageOf(run.front())) {
        run = nodes.take_while([&](const Node &node) { return undividedStageOf(node) == stage; });
        ir::Block work;
        for (const Node &node : run)
          writer_.copy(node, scope, work);
        llvm::append_range(result, writeStage(*phase_.stages, *stage, std::move(work)));
      } else if (run.front().kind == NodeKind::Work) {
        run = nodes.take_while([&](const Node &node) { return node.units == run.front().units; });
        writeWork(run, axes, scope, result);
      } else {
        writeControl(run.front(), axes, scope, strip, result);
      }
      nodes = nodes.drop_front(run.size());
    }
    return result;
  }

private:
  /// In lockstep, the stage that the node is all or part of, directly inside the outermost loop.
  [[nodiscard]] std::optional<std::size_t> stageOf(const Node &node) const {
    if (!phase_.stages || path_.size() != 1 || node.units.empty() ||
        (node.kind != NodeKind::Work && node.kind != NodeKind::Loop))
      return std::nullopt;
    return phase_.stages->numberOf(*node.units.begin());
  }

  [[nodiscard]] std::optional<std::size_t> undividedStageOf(const Node &node) const {
    const auto stage = stageOf(node);
    return stage && phase_.stages->list[*stage].kind != runtime::StageKind::Divided ? stage
                                                                                    : std::nullopt;
  }

  /// The host compiler may round otherwise in a strip, or in a vector of library calls.
  [[nodiscard]] std::int64_t grainOf(const Node &loop) const {
    const bool hasStrips = llvm::any_of(phase_.interchanges, [&](const plan::Interchange &strips) {
      return strips.loop == loop.loop;
    });
    const bool isInnermost = llvm::none_of(writer_.tiling.structure.loops, [&](const auto &other) {
      return other.path.size() > 2 && other.path[1] == loop.loop;
    });
    return writer_.chunk.job.facts.callsLibrary && (hasStrips || isInnermost) ? runtime::VectorGrain
           : hasStrips                                                        ? plan::ShortestStrip
                                                                              : 1;
  }

  void writeWork(llvm::ArrayRef<Node> run, const Axes &axes, Scope &scope, ir::Block &into) {
    const analysis::UnitId unit = *run.front().units.begin();
    if (!phase_.units.contains(unit))
      return;
    Poly inside = 1;
    for (const plan::TileAxis *axis : axes)
      inside = values_.both(inside, isWithin(axis->positions.at(unit), *axis));
    ir::Block work;
    for (const Node &node : run) {
      if (phase_.role == runtime::PhaseRole::Judges)
        writeJudged(node, phase_.premises.at(node.stmt), writer_, scope, work);
      else
        writer_.copy(node, scope, work);
    }
    writeIf(inside, std::move(work), scope, into);
  }

  void writeControl(const Node &node, const Axes &axes, Scope &scope, const Strip *strip,
                    ir::Block &into) {
    if (node.kind == NodeKind::Repeated) {
      writer_.copy(node, scope, into);
    } else if (node.kind == NodeKind::Loop) {
      writeLoop(node, axes, scope, strip, into);
    } else if (node.kind == NodeKind::Branch) {
      into.push_back({node.stmt->location,
                      ir::If{writer_.copy(node.stmt->as<ir::If>()->condition, node.webs, scope),
                             write(node.body, axes, scope, strip),
                             write(node.otherwise, axes, scope, strip)}});
    } else if (isNeeded(node)) {
      const auto body = [&](Scope &callee) { return write(node.body, axes, callee, nullptr); };
      into.push_back({node.stmt->location, ir::CallStmt{writer_.copier.callCopy(
                                               node.stmt->as<ir::CallStmt>()->call, body, scope)}});
    }
  }

  /// Whether a call has work in the phase, or sets a scalar that outlives it.
  [[nodiscard]] bool isNeeded(const Node &call) const {
    bool needed = llvm::any_of(call.units, [&](auto id) { return phase_.units.contains(id); });
    std::set<const ir::Procedure *> callees;
    forEachNode(call, [&](const Node &node) {
      if (node.kind == NodeKind::Call)
        callees.insert(node.stmt->as<ir::CallStmt>()->call->as<ir::Call>()->target);
      for (const analysis::WebId web : node.webs)
        needed |= node.kind == NodeKind::Repeated &&
                  !callees.contains(writer_.tiling.structure.webs[web].variable->storage->owner);
    });
    return needed;
  }

  Poly isWithin(const Poly &position, const plan::TileAxis &axis) {
    return values_.both(values_.atLeast(position, Poly::of(axis.low)),
                        values_.atLeast(Poly::of(axis.high), position));
  }

  void writeIf(const Poly &condition, ir::Block then, Scope &scope, ir::Block &into) {
    if (condition == 1)
      llvm::append_range(into, then);
    else
      into.push_back(ir::when(writer_.logical(condition, path_, scope), std::move(then)));
  }

  /// How many levels the position depends on, from the outermost.
  [[nodiscard]] std::size_t levelsOf(const Poly &position) const {
    const std::vector<analysis::AtomId> &coordinates = writer_.tiling.coordinates;
    std::size_t levels = coordinates.size();
    while (levels > 0 && analysis::factorOf(position, coordinates[levels - 1]) == 0)
      --levels;
    return levels;
  }

  /// The least and the greatest index of the next loop at which some position is within the axis.
  std::pair<Poly, Poly> reach(const std::set<Poly> &positions, const plan::TileAxis &axis) {
    const analysis::AtomId coordinate = writer_.tiling.coordinates[path_.size()];
    std::optional<std::pair<Poly, Poly>> hull;
    for (const Poly &position : positions) {
      const std::int64_t factor = analysis::factorOf(position, coordinate);
      const Poly rest = position - Poly::of(coordinate) * factor;
      Poly below = rest - Poly::of(axis.low);
      Poly above = Poly::of(axis.high) - rest;
      if (factor < 0)
        std::swap(below, above);
      const Poly least = -values_.floor(below, std::abs(factor));
      const Poly greatest = values_.floor(above, std::abs(factor));
      hull = hull ? std::pair(values_.min(hull->first, least), values_.max(hull->second, greatest))
                  : std::pair(least, greatest);
    }
    return *hull;
  }

  Bounds boundsOf(const Node &node, Scope &scope) {
    if (path_.empty())
      return outermost_;
    const ir::Loop &loop = *node.stmt->as<ir::Loop>();
    const auto wide = [&](const ir::ExprPtr &bound, ir::Type type) {
      return ir::convert(ir::convert(writer_.copy(bound, node.webs, scope), type), ir::Int64);
    };
    return {wide(loop.lower, loop.index->type),
            wide(loop.upper, loop.retests ? loop.upper->type : loop.index->type)};
  }

  /// Keeps the loop to indices from `from` to `to`, in its own direction.
  static Bounds cut(const Bounds &bounds, const ir::ExprPtr &from, const ir::ExprPtr &to,
                    std::int64_t step) {
    const auto [later, earlier] = step > 0 ? std::pair(IntrinsicOp::Max, IntrinsicOp::Min)
                                           : std::pair(IntrinsicOp::Min, IntrinsicOp::Max);
    ir::ExprPtr first = ir::intrinsic(later, {bounds.first, from});
    if (std::abs(step) > 1)
      first = first + ir::intrinsic(IntrinsicOp::Modulo, {bounds.first - first, ir::integer(step)});
    return {first, ir::intrinsic(earlier, {bounds.last, to})};
  }

  void writeLoop(const Node &node, const Axes &axes, Scope &scope, const Strip *strip,
                 ir::Block &into) {
    std::vector<analysis::UnitId> units;
    llvm::copy_if(node.units, std::back_inserter(units),
                  [&](analysis::UnitId id) { return phase_.units.contains(id); });
    if (units.empty())
      return;
    const std::int64_t step = writer_.tiling.structure.loops[node.loop].step;
    Bounds bounds = boundsOf(node, scope);
    Poly runs = 1;
    Axes left;
    for (const plan::TileAxis *axis : axes) {
      std::set<Poly> positions;
      for (const analysis::UnitId id : units)
        positions.insert(axis->positions.at(id));
      const bool isCutHere = llvm::all_of(
          positions, [&](const Poly &position) { return levelsOf(position) == path_.size() + 1; });
      if (isCutHere) {
        const auto [least, greatest] = reach(positions, *axis);
        bounds = cut(bounds, writer_.integer(step > 0 ? least : greatest, path_, scope),
                     writer_.integer(step > 0 ? greatest : least, path_, scope), step);
      }
      if (positions.size() > 1 || levelsOf(*positions.begin()) > path_.size() + 1)
        left.push_back(axis);
      else if (!isCutHere)
        runs = values_.both(runs, isWithin(*positions.begin(), *axis));
    }

    ir::Block code;
    const std::string &name = node.stmt->as<ir::Loop>()->index->name;
    bounds = {writer_.keep(name + "_first", bounds.first, code),
              writer_.keep(name + "_last", bounds.last, code)};
    std::int64_t walks = 0;
    for (const analysis::Walk &walk : phase_.walks)
      if (walk.loop == node.loop) {
        const ir::ExprPtr address = writer_.integer(walk.address, path_, scope);
        const auto at = [&](const ir::ExprPtr &index) {
          return address + index * ir::integer(walk.stride);
        };
        code.push_back(callStatement(
            "quern_fetch_ahead",
            {at(step > 0 ? bounds.first : bounds.last), at(step > 0 ? bounds.last : bounds.first),
             writer_.integer(walk.pitch, path_, scope), ir::integer(walks++)}));
      }
    const auto bounded = std::ssize(code);
    path_.push_back(node.loop);
    for (const plan::Interchange &interchange : phase_.interchanges)
      if (interchange.loop == node.loop)
        writeStrips(node, interchange, bounds, left, scope, code);
    ir::Block body = write(node.body, left, scope, strip);
    path_.pop_back();
    if (path_.empty() && phase_.stages)
      llvm::append_range(body, writeExit(writer_.chunk));

    const int lanes = strip == nullptr && phase_.vectorLoops.contains(node.loop) ? ir::AnyLanes : 0;
    // Bounds that leave no iterations need not fit the index.
    const ir::Variable *index = scope.variable(*node.stmt->as<ir::Loop>()->index);
    code.push_back(ir::when(
        ir::binary(step > 0 ? BinaryOp::LessEqual : BinaryOp::GreaterEqual, bounds.first,
                   bounds.last),
        {{node.stmt->location,
          ir::Loop{index, ir::convert(bounds.first, index->type),
                   ir::convert(bounds.last, index->type), ir::integer(step, index->type),
                   std::move(body), std::nullopt, node.stmt->as<ir::Loop>()->retests, lanes}}}));
    if (const auto stage = stageOf(node)) {
      ir::Block whole(code.begin() + bounded, code.end());
      code.resize(bounded);
      llvm::append_range(
          code, writeDivided(*phase_.stages, *stage,
                             {bounds.first, bounds.last, step, grainOf(node), std::move(whole)},
                             writer_, scope));
    }
    writeIf(runs, std::move(code), scope, into);
  }

  /// Leaves in `bounds.first` the first iteration that no strip has run.
  void writeStrips(const Node &node, const plan::Interchange &interchange, const Bounds &bounds,
                   const Axes &axes, Scope &scope, ir::Block &into) {
    const analysis::Structure &structure = writer_.tiling.structure;
    const bool rises = structure.loops[node.loop].step > 0;
    const ir::Variable *index = scope.variable(*node.stmt->as<ir::Loop>()->index);
    const ir::Type type = countingType(*index);
    const ir::Variable *lane = writer_.chunk.local(index->name + "_lane", type);
    const ir::ExprPtr left = rises ? bounds.last - bounds.first : bounds.first - bounds.last;

    ir::Block body;
    const ir::ExprPtr start =
        writer_.keep(index->name + "_strip", ir::convert(bounds.first, type), body);
    const ir::ExprPtr lastLane =
        interchange.isUnrolled
            ? ir::integer(interchange.width - 1, type)
            : writer_.keep("last_lane",
                           ir::convert(ir::intrinsic(IntrinsicOp::Min,
                                                     {left, ir::integer(interchange.width - 1)}),
                                       type),
                           body);
    const auto around = [&](ir::Block run) {
      run.insert(run.begin(),
                 ir::assign(ir::ref(index), rises ? start + ir::ref(lane) : start - ir::ref(lane)));
      return ir::statement(ir::Loop{lane, ir::integer(0, type), lastLane, ir::integer(1, type),
                                    std::move(run), std::nullopt, true});
    };
    const auto outside = writer_.cells;
    for (const analysis::WebId web : interchange.widened) {
      const ir::Variable &scalar = *structure.webs[web].variable;
      writer_.cells.try_emplace(
          web, ir::ref(writer_.chunk.job.addVariable(scalar.name + "_of", scalar.type,
                                                     ir::StorageKind::Automatic,
                                                     fromZero({interchange.width})),
                       {ir::ref(lane)}));
    }
    const Strip strip{interchange, around};
    llvm::append_range(body, write(node.body, axes, scope, &strip));
    writer_.cells = outside;

    const ir::ExprPtr length = ir::convert(lastLane, ir::Int64) + ir::integer(1);
    body.push_back(ir::assign(bounds.first, rises ? bounds.first + length : bounds.first - length));
    into.push_back(
        ir::statement(ir::Comment{"Iterations of " + index->name +
                                  " run side by side. The loop after this one runs the rest."}));
    into.push_back(ir::statement(ir::While{
        ir::binary(
            BinaryOp::GreaterEqual, left,
            ir::integer((interchange.isUnrolled ? interchange.width : plan::ShortestStrip) - 1)),
        std::move(body)}));
  }

  const plan::Phase &phase_;
  Bounds outermost_;
  NestWriter &writer_;
  analysis::Values &values_;
  NestWriter::Path path_;
};

} // namespace

ir::Block writeSkeleton(const plan::Phase &phase, const ir::ExprPtr &lower,
                        const ir::ExprPtr &upper, NestWriter &writer) {
  const auto axes = llvm::make_pointer_range(phase.axes);
  return SkeletonWriter(phase, {lower, upper}, writer)
      .write(writer.tiling.structure.root, {axes.begin(), axes.end()}, writer.chunk, nullptr);
}

} // namespace quern::lower
