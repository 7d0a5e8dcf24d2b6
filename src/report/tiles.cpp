#include "report/tiles.h"

#include "report/names.h"
#include "report/wording.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace quern::report {
namespace {

using analysis::Poly;
using analysis::UnitId;
using llvm::formatv;

/// The loops of an array statement have indices that Quern made.
std::string nameOf(const ir::Variable *index) {
  llvm::StringRef name = index->name;
  if (index->bornAt)
    name.consume_front("q_");
  return name.str();
}

class Describer {
public:
  explicit Describer(const plan::LoopPlan &loop)
      : loop_(loop), tiling_(*loop.tiling), structure_(tiling_.structure) {}

  std::vector<std::string> run() {
    if (loop_.rewritten && !loop_.isSequence() && loop_.rewritten->stops == nullptr)
      add("even and odd iterations each name their own buffers");
    for (const plan::Expansion &expansion : tiling_.expansions) {
      const analysis::Web &web = structure_.webs[expansion.web];
      if (!expansion.ranges.empty())
        lines_.push_back(formatv("{0} becomes an array, with an element for each ({1})",
                                 quoted(web.variable), indices(structure_.loops[web.scope].path)));
    }
    for (const analysis::Window &window : tiling_.windows)
      add(formatv("{0} is contracted to the few {1} that a thread is working on",
                  quoted(window.variable), window.pitch == 0 ? "rows" : "elements of each line"));
    for (const analysis::Fold &fold : tiling_.folds)
      add(formatv("each tile folds its own terms of {0}", quoted(fold.variable)));
    const auto phases = llvm::ArrayRef(tiling_.phases).take_while([](const plan::Phase &phase) {
      return phase.role == runtime::PhaseRole::Plain;
    });
    if (phases.size() < tiling_.phases.size())
      add(formatv("it runs where a sample of its rows rules out the exit at {0}",
                  placeOf(*tiling_.phases.back().units.rbegin())));
    for (const auto [number, phase] : llvm::enumerate(phases)) {
      prefix_ = phases.size() > 1 ? formatv("phase {0}: ", number + 1).str() : "";
      if (phase.seams)
        describeChain(phase);
      else if (phase.stages)
        describeStages(*phase.stages);
      else if (loop_.action == plan::Action::Tiled)
        describeAxes(phase);
      for (const plan::RegisterTile &tile : phase.registerTiles)
        describe(tile, phase);
      for (const plan::Interchange &interchange : phase.interchanges)
        describe(interchange);
    }
    return std::move(lines_);
  }

private:
  void add(const std::string &line) { lines_.push_back(prefix_ + line); }

  [[nodiscard]] std::string placeOf(UnitId id) const {
    return place(structure_.units[id].statements.front()->location, loop_.loop->location);
  }

  [[nodiscard]] std::string indexAt(UnitId id, std::size_t level) const {
    return nameOf(structure_.loops[structure_.units[id].loops[level]].index());
  }

  [[nodiscard]] std::string indices(const std::vector<analysis::LoopId> &loops) const {
    return llvm::join(
        llvm::map_range(loops,
                        [&](analysis::LoopId id) { return nameOf(structure_.loops[id].index()); }),
        ", ");
  }

  /// The indices come first, from the outermost, and a constant last.
  [[nodiscard]] std::string print(const Poly &position, UnitId id) const {
    std::string text;
    const auto addTerm = [&](std::int64_t factor, const std::string &name) {
      if (factor == 0)
        return;
      text += text.empty() ? (factor < 0 ? "-" : "") : factor < 0 ? " - " : " + ";
      const std::string size = std::to_string(std::abs(factor));
      text += name.empty() ? size : std::abs(factor) == 1 ? name : size + "*" + name;
    };
    Poly rest = position;
    for (std::size_t level = 0; level < structure_.units[id].loops.size(); ++level) {
      const std::int64_t factor = analysis::factorOf(position, tiling_.coordinates[level]);
      addTerm(factor, indexAt(id, level));
      rest -= Poly::of(tiling_.coordinates[level]) * factor;
    }
    for (const Poly::Term &term : llvm::reverse(rest.terms())) {
      const auto nameOfAtom = [&](analysis::AtomId atom) -> std::string {
        const ir::Variable *variable = (*loop_.facts->values)[atom].variable;
        return variable != nullptr ? variable->name : "a bound";
      };
      addTerm(term.coefficient, llvm::join(llvm::map_range(term.monomial, nameOfAtom), "*"));
    }
    return text.empty() ? "0" : text;
  }

  void describeChain(plan::Phase phase) {
    const plan::TileAxis rising = phase.axes[1];
    phase.axes = loop_.isSequence() ? std::vector{rising} : std::vector{phase.axes[0], rising};
    std::vector<std::string> atEnds;
    std::erase_if(phase.units, [&](UnitId id) {
      const bool isAtEnds =
          llvm::none_of(llvm::drop_begin(tiling_.coordinates), [&](analysis::AtomId atom) {
            return analysis::factorOf(rising.positions.at(id), atom) != 0;
          });
      if (isAtEnds && !llvm::is_contained(atEnds, placeOf(id)))
        atEnds.push_back(placeOf(id));
      return isAtEnds;
    });
    describePositions(phase);
    add(formatv("threads work side by side along '{0}', and then on the seams between them",
                nameOf(rising.index)));
    if (phase.seams->ends > 0)
      add("one seam joins the two ends" +
          (atEnds.empty() ? "" : ", with " + llvm::join(atEnds, ", ")));
  }

  [[nodiscard]] std::string placeOf(const analysis::Stage &stage) const {
    const analysis::Unit &unit = structure_.units[*stage.units.begin()];
    return unit.loops.size() > 1
               ? place(structure_.loops[unit.loops[1]].stmt->location, loop_.loop->location)
               : placeOf(*stage.units.begin());
  }

  void describeStages(const analysis::Stages &stages) {
    add("where its loops are short, the threads stay in it and run them in lockstep");
    for (const analysis::Stage &stage : stages.list) {
      if (stage.kind == runtime::StageKind::Repeated && stage.after.empty())
        continue;
      std::string line =
          placeOf(stage) + (stage.kind == runtime::StageKind::Solo      ? " runs on one thread"
                            : stage.kind == runtime::StageKind::Divided ? " is divided"
                                                                        : " runs on each thread");
      std::vector<std::string> waits;
      for (const auto &[other, below, above] : stage.after) {
        const std::int64_t reach = std::max(below, above);
        const bool isOwn = &stages.list[other] == &stage;
        if (reach > 0 || !isOwn)
          waits.push_back((reach == runtime::Anywhere ? "all of "
                           : reach > 0                ? "its neighbours in "
                                                      : "its own iterations of ") +
                          placeOf(stages.list[other]));
      }
      line +=
          waits.empty() ? ", and waits for nothing" : ", and follows " + llvm::join(waits, ", ");
      for (const analysis::StageFold &fold : stage.folds)
        line += formatv("; each thread gets all of {0}", quoted(fold.variable));
      add(line);
    }
  }

  void describePositions(const plan::Phase &phase) {
    llvm::MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>> places;
    for (const UnitId id : phase.units) {
      std::vector<std::string> positions;
      positions.reserve(phase.axes.size());
      for (const plan::TileAxis &axis : phase.axes)
        positions.push_back(print(axis.positions.at(id), id));
      if (auto &known = places[llvm::join(positions, ", ")];
          !llvm::is_contained(known, placeOf(id)))
        known.push_back(placeOf(id));
    }
    for (const auto &[positions, lines] : places)
      add(positions.empty()
              ? formatv("{0} keeps its order, on one thread", llvm::join(lines, ", ")).str()
              : formatv("tiles of ({0}) at {1}", positions, llvm::join(lines, ", ")).str());
  }

  void describeAxes(const plan::Phase &phase) {
    describePositions(phase);
    std::map<bool, std::vector<std::string>> rows;
    for (const plan::TileAxis &axis : llvm::drop_begin(phase.axes, phase.streams ? 1 : 0))
      rows[axis.isIndependent].push_back("'" + nameOf(axis.index) + "'");
    std::vector<std::string> ways;
    ways.reserve(rows.size());
    for (const auto &[isIndependent, names] : rows)
      ways.push_back((isIndependent ? "work side by side along " : "follow each other along ") +
                     llvm::join(names, " and "));
    if (!ways.empty())
      add("threads " + llvm::join(ways, ", and ") +
          (phase.streams ? "; each runs along '" + nameOf(phase.axes.front().index) + "'" : ""));
    if (phase.bytes != 0)
      add(formatv("a thread's tiles are sized to stay within {0} KB of cache", tiling_.room >> 10));
  }

  void describe(const plan::RegisterTile &tile, const plan::Phase &phase) {
    const auto most = [&](std::size_t level) { return phase.axes[tile.axes[level]].most; };
    add(formatv("{0} keeps {1} '{2}' by {3} '{4}' in registers along '{5}', with operands packed "
                "for {6} '{2}' by {7} '{5}'",
                placeOf(tile.unit), tile.vectors * tile.lanes, indexAt(tile.unit, tile.row),
                tile.columns, indexAt(tile.unit, tile.column), indexAt(tile.unit, tile.depth),
                most(tile.row), most(tile.depth)));
  }

  void describe(const plan::Interchange &interchange) {
    std::vector<std::string> inner;
    for (const analysis::NestLoop &loop : structure_.loops)
      if (interchange.entered.contains(loop.stmt))
        inner.push_back(formatv("'{0}' at {1}", nameOf(loop.index()),
                                place(loop.stmt->location, loop_.loop->location)));
    add(formatv("'{0}' runs in strips of {1} inside {2}",
                nameOf(structure_.loops[interchange.loop].index()), interchange.width,
                llvm::join(inner, " and ")));
  }

  const plan::LoopPlan &loop_;
  const plan::Tiling &tiling_;
  const analysis::Structure &structure_;
  std::string prefix_;
  std::vector<std::string> lines_;
};

} // namespace

std::vector<std::string> describeTiling(const plan::LoopPlan &loop) {
  return Describer(loop).run();
}

} // namespace quern::report
