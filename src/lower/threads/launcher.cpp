#include "lower/threads/launcher.h"

#include "lower/ranks/regions.h"
#include "plan/lanes/lanes.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace quern::lower {
namespace {

using analysis::AtomKind;
using ir::BinaryOp;
using ir::StorageKind;

// What a scan costs for each element, in operations of the loop that it must save.
constexpr double RangeScanCost = 2;
constexpr double DistinctScanCost = 12;

ir::Dimension upTo(std::size_t count) {
  return {ir::integer(1), ir::integer(static_cast<std::int64_t>(count))};
}

/// The subscript, in a Fortran array of 8-byte integers, of a member of runtime::Inspection.
ir::ExprPtr member(const ir::Variable *inspection, std::size_t offset) {
  return ir::ref(inspection, {ir::integer(static_cast<std::int64_t>(offset / 8 + 1))});
}

ir::ExprPtr isSet(const ir::ExprPtr &flag) {
  return ir::binary(BinaryOp::NotEqual, flag, ir::integer(0));
}

/// The LoopFlags that restructuring adds. The host compiler may round otherwise in a block or a
/// strip than in the rest of a loop, so their edges must not move with the number of threads.
int flagsOfTiling(const Job &job) {
  // Each of its loops has a grain for that.
  if (job.isLockstep())
    return 0;
  int flags = job.isTiled() && job.facts.callsLibrary ? runtime::FixedCuts : 0;
  for (const plan::Phase &phase : job.plan.tiling->phases) {
    for (const plan::RegisterTile &tile : phase.registerTiles)
      flags |= tile.isBlock != 1 ? runtime::FixedCuts : 0;
    for (const plan::Interchange &interchange : phase.interchanges)
      if (job.isTiled())
        flags |= runtime::FixedCuts;
      else if (interchange.loop == 0)
        flags |= runtime::Strips | (interchange.isUnrolled ? 0 : runtime::LongStrips) |
                 (job.facts.callsLibrary ? runtime::VectorCuts : 0);
  }
  return flags;
}

std::string describe(const ir::Location &location) {
  return llvm::sys::path::filename(*location.file).str() + ":" + std::to_string(location.line);
}

} // namespace

Launcher::Launcher(const Job &job)
    : job_(job),
      procedure_(job.addProcedure(
          "", (job.plan.isSequence() ? "Runs the statements from " : "Runs the loop at ") +
                  describe(job.plan.loop->location) +
                  (job.isForLanes
                       ? " in lanes, as far as that is safe and pays."
                       : " in parallel, or returns false if that is unsafe or does not pay."))),
      formulas_(*job.facts.values, [this](analysis::AtomId id) { return leaf(id); }) {
  if (job.plan.spreadWork)
    regions_ = job.facts.footprint->regions;
  if (!job.isForLanes) {
    procedure_.result = job.addVariable("done", ir::Logical, StorageKind::Automatic);
    procedure_.body.push_back(ir::assign(ir::ref(procedure_.result), ir::logical(false)));
  }
  trips_ = snapshot("trips", value(job.facts.trips));
  if (!job.plan.isSequence())
    declineUnless(ir::binary(BinaryOp::GreaterEqual, ir::ref(trips_), ir::integer(2)));
  // The work may be written in terms that only the guesses and the avoided effects make safe.
  const auto isEarly = [](const analysis::Test &test) {
    return test.kind == analysis::TestKind::Guess || test.kind == analysis::TestKind::Avoided;
  };
  for (const analysis::Test &test : job.facts.tests)
    if (isEarly(test))
      declineUnless(formulas_.logical(test.holds));
  work_ = snapshot("work", formulas_.work(job.facts.cost));
  if (job.plan.minWork > 0)
    declineUnless(ir::binary(BinaryOp::GreaterEqual, ir::ref(work_), ir::real(job.plan.minWork)));
  if (job.plan.minWork > 0 && !job.facts.overhead.work.empty())
    declineUnless(
        ir::binary(BinaryOp::GreaterEqual, ir::ref(work_), formulas_.work(job.facts.overhead)));
  for (const analysis::Test &test : job.facts.tests)
    if (!isEarly(test))
      declineUnless(formulas_.logical(test.holds));
}

void Launcher::declineUnless(const ir::ExprPtr &condition) {
  procedure_.body.push_back(
      ir::when(ir::unary(ir::UnaryOp::Not, condition), {ir::statement(ir::Return{})}));
}

ir::ExprPtr Launcher::operations(const analysis::Cost &cost) {
  constexpr double MostWork = 1e16;
  if (cost.work.empty())
    return ir::integer(0);
  return ir::convert(
      ir::intrinsic(ir::IntrinsicOp::Min, {formulas_.work(cost), ir::real(MostWork)}), ir::Int64);
}

const ir::Variable *Launcher::variable(const ir::Variable &original) {
  // A chunk may have its own copy of a member of COMMON.
  if (snapshots_.contains(&original) || original.storage->kind == StorageKind::Constant ||
      (original.storage->kind == StorageKind::Common && !job_.isForLanes))
    return &original;
  if (const ir::Variable *known = arguments_.lookup(&original))
    return known;
  const auto shape =
      rename(openEnded(original.shape), [&](const ir::Variable &bound) { return variable(bound); });
  return arguments_[&original] =
             job_.addVariable(original.name, original.type, StorageKind::Dummy, shape);
}

const ir::Variable *Launcher::snapshot(const std::string &name, const ir::ExprPtr &value) {
  const ir::Variable *local = job_.addVariable(name, value->type, StorageKind::Automatic);
  procedure_.body.push_back(ir::assign(ir::ref(local), value));
  snapshots_.insert(local);
  return local;
}

const ir::Variable *Launcher::table(const std::string &name, std::size_t width,
                                    const std::vector<ir::ExprPtr> &entries) {
  const ir::Variable *local =
      job_.addVariable(name, ir::Int64, StorageKind::Automatic,
                       {upTo(width), upTo(std::max<std::size_t>(entries.size() / width, 1))});
  for (const auto [position, entry] : llvm::enumerate(entries))
    if (entry)
      procedure_.body.push_back(ir::assign(
          ir::ref(local, {upTo(position % width + 1).upper, upTo(position / width + 1).upper}),
          entry));
  return local;
}

ir::ExprPtr Launcher::addressOf(const ir::Variable &original) {
  const auto found = job_.facts.pointees.find(&original);
  if (found != job_.facts.pointees.end())
    return value(analysis::Poly::of(found->second.address.value_or(0)));
  return ir::unary(ir::UnaryOp::Address, ir::ref(variable(original)));
}

ir::ExprPtr Launcher::load(const analysis::Atom &atom) {
  const analysis::Poly &offset = atom.operands.front();
  if (atom.mayBeAbsent)
    scan({.kind = AtomKind::Readable,
          .operands = {offset, offset + atom.type.bytes - 1},
          .variable = atom.variable});
  if (isElement(atom))
    return formulas_.element(atom, variable(*atom.variable));
  const ir::ExprPtr address = ir::binary(BinaryOp::Add, addressOf(*atom.variable), value(offset));
  return ir::make(atom.type,
                  ir::Ref{job_.addVariable(atom.variable->name, atom.type, StorageKind::Pointee),
                          {},
                          ir::convert(address, ir::Pointer)});
}

ir::ExprPtr Launcher::disjoint(const analysis::Atom &test) {
  constexpr std::size_t Width = sizeof(runtime::Rows) / 8;
  std::vector<ir::ExprPtr> entries;
  entries.reserve(test.operands.size());
  for (const analysis::Poly &operand : test.operands)
    entries.push_back(value(operand));
  const ir::Variable *rows = table("rows", Width, entries);
  // Sorting the rows must cost much less than the loop, which the runtime judges.
  const ir::ExprPtr budget = job_.plan.minWork > 0 ? ir::ref(work_) : ir::real(1e18);
  return isSet(
      ir::make(ir::Int64, ir::Call{"quern_disjoint",
                                   nullptr,
                                   {ir::ref(rows), upTo(entries.size() / Width).upper, budget}}));
}

ir::ExprPtr Launcher::separate(const analysis::Atom &test) {
  constexpr std::size_t TableWidth = sizeof(runtime::Descriptors) / 8;
  constexpr std::size_t RowWidth = sizeof(runtime::Rows) / 8;
  const std::size_t count = test.operands.front().constantTerm();
  std::vector<ir::ExprPtr> tables;
  std::vector<ir::ExprPtr> others;
  for (const analysis::Poly &operand : llvm::drop_begin(test.operands))
    (tables.size() < count * TableWidth ? tables : others).push_back(value(operand));
  return isSet(ir::make(
      ir::Int64,
      ir::Call{"quern_separate",
               nullptr,
               {ir::ref(table("tables", TableWidth, tables)), upTo(count).upper,
                ir::ref(table("others", RowWidth, others)), upTo(others.size() / RowWidth).upper,
                job_.plan.minWork > 0 ? ir::ref(work_) : ir::real(1e18)}}));
}

ir::ExprPtr Launcher::always(const analysis::Atom &test) {
  const analysis::Values &values = *job_.facts.values;
  const ir::Variable *counter = job_.addVariable("iteration", ir::Int64, StorageKind::Automatic);
  Formulas each(values, [&](analysis::AtomId id) {
    if (values[id].depth == 0)
      return values[id].isLogical() ? formulas_.logical(analysis::Poly::of(id))
                                    : value(analysis::Poly::of(id));
    return values[id].kind == AtomKind::Load
               ? each.element(values[id], variable(*values[id].variable))
               : ir::ref(counter);
  });
  const auto conditions = llvm::ArrayRef(test.operands).drop_front(2);
  ir::Stmt check =
      ir::when(each.logical(analysis::negate(conditions.back())), {ir::statement(ir::Return{})});
  for (const analysis::Poly &guard : llvm::reverse(conditions.drop_back()))
    check = ir::when(each.logical(guard), {check});
  procedure_.body.push_back(
      countedLoop(counter, ir::integer(0), value(test.operands[1] - 1), {check}));
  return ir::logical(true);
}

ir::ExprPtr Launcher::leaf(analysis::AtomId id) {
  const analysis::Atom &atom = (*job_.facts.values)[id];
  switch (atom.kind) {
  case AtomKind::Load:
    return load(atom);
  case AtomKind::Disjoint:
    return disjoint(atom);
  case AtomKind::Separate:
    return separate(atom);
  case AtomKind::Always:
    return always(atom);
  case AtomKind::Given:
    return rename(atom.expr, [&](const ir::Variable &original) { return variable(original); });
  case AtomKind::Address:
    located_.insert(atom.variable);
    return addressOf(*atom.variable);
  case AtomKind::Capacity:
    return ir::make(ir::Int64, ir::Call{"malloc_usable_size",
                                        nullptr,
                                        {ir::convert(addressOf(*atom.variable), ir::Pointer)},
                                        true});
  default:
    return scan(atom);
  }
}

ir::ExprPtr Launcher::scan(const analysis::Atom &finding) {
  using runtime::Inspection;
  const int question = finding.kind == AtomKind::Ascending  ? runtime::AskAscending
                       : finding.kind == AtomKind::Distinct ? runtime::AskDistinct
                                                            : 0;
  const std::tuple key{finding.variable, finding.operands, question};
  if (!scans_.contains(key)) {
    const bool readable = finding.kind == AtomKind::Readable;
    const std::int64_t width = readable ? 1 : finding.type.bytes;
    const analysis::Poly &first = finding.operands[0];
    const ir::ExprPtr count = ir::ref(
        snapshot("count", ir::binary(BinaryOp::Divide, value(finding.operands[1] - first + 1),
                                     ir::integer(width))));
    const bool remembered = job_.plan.scansHoldIn != nullptr && !readable;
    // Where data bounds the inner loops, what they go through tells more of the work than a guess.
    const analysis::Values &values = *job_.facts.values;
    const bool isWalked = job_.facts.cost.isGuessed && question != runtime::AskDistinct &&
                          values.anyAtom(finding.operands[1],
                                         [&](analysis::AtomId id) { return values[id].isScan(); });
    if (job_.plan.minWork > 0 && !remembered && !readable && !isWalked && !job_.plan.spreadWork)
      declineUnless(ir::binary(
          BinaryOp::GreaterEqual, ir::ref(work_),
          ir::binary(BinaryOp::Multiply,
                     ir::real(question == runtime::AskDistinct ? DistinctScanCost : RangeScanCost),
                     count)));
    const ir::Variable *result =
        job_.addVariable(finding.variable->name + "_scan", ir::Int64, StorageKind::Automatic,
                         {upTo(sizeof(Inspection) / 8)});
    const ir::ExprPtr start = addressOf(*finding.variable);
    const auto site =
        static_cast<std::int64_t>(llvm::xxh3_64bits(job_.name) >> 24) + std::ssize(scans_);
    procedure_.body.push_back(callStatement(
        "quern_inspect",
        {ir::binary(BinaryOp::Add, start, value(first)), ir::integer(width), count,
         ir::integer(question | runtime::MayBeUnmapped | (remembered ? runtime::Unchanged : 0)),
         ir::integer(site), ir::ref(result)}));
    declineUnless(isSet(member(result, offsetof(Inspection, valid))));
    scans_.emplace(key, result);
  }
  const ir::Variable *result = scans_.at(key);
  switch (finding.kind) {
  case AtomKind::Least:
    return member(result, offsetof(Inspection, min));
  case AtomKind::Greatest:
    return member(result, offsetof(Inspection, max));
  case AtomKind::Ascending:
    return isSet(member(result, offsetof(Inspection, ascending)));
  case AtomKind::Distinct:
    return isSet(member(result, offsetof(Inspection, distinct)));
  default:
    return ir::logical(true);
  }
}

void Launcher::pass(const ir::Variable *variable, runtime::Sharing sharing,
                    const analysis::Poly &offset, const analysis::Poly &bytes) {
  const ir::ExprPtr size = value(bytes);
  passed_.insert(
      passed_.end(),
      {variable != nullptr ? addressOf(*variable) : ir::integer(0),
       ir::integer(static_cast<std::int64_t>(sharing)), value(offset),
       bytes.constant() >= 0 ? size : ir::intrinsic(ir::IntrinsicOp::Max, {size, ir::integer(0)})});
}

void Launcher::passValue(const ir::Variable &variable) {
  const ir::Type type = variable.type;
  const bool travels = (job_.isCut() || job_.plan.spreadWork) &&
                       (type.bytes == 4 || type.bytes == 8) &&
                       type.kind != ir::TypeKind::Character && type.kind != ir::TypeKind::Other;
  if (travels)
    pass(&variable, runtime::Sharing::Value, 0, type.bytes);
  else
    pass(&variable);
  // A callee may name a module's variable itself.
  if (travels && !variable.origin && variable.storage->owner == job_.plan.host)
    std::erase_if(regions_, [&](const analysis::Box &region) {
      return region.variable == &variable && region.use == runtime::Use::Reads &&
             region.spans.empty();
    });
  if (snapshots_.contains(&variable) && (!travels || type.kind == ir::TypeKind::Pointer))
    regions_.push_back(
        {&variable, travels ? runtime::Use::Follows : runtime::Use::Reads, 0, type.bytes - 1});
}

const ir::Procedure &Launcher::finishWith(const ir::Variable *first, const ir::Block &code) {
  llvm::append_range(procedure_.body, code);
  procedure_.dummies = {first};
  llvm::append_range(procedure_.dummies, llvm::make_second_range(arguments_));
  return procedure_;
}

void Launcher::finish(const Chunked &chunked) {
  constexpr std::size_t Width = sizeof(runtime::Argument) / 8;
  const analysis::LoopFacts &facts = job_.facts;
  // A Fortran procedure takes the lengths of its strings by value, after its other arguments.
  for (const ir::Variable *dummy : chunked.body->dummies)
    if (dummy->type.kind == ir::TypeKind::Character)
      llvm::append_values(passed_, ir::integer(dummy->type.bytes),
                          ir::integer(static_cast<std::int64_t>(runtime::Sharing::Shared)),
                          ir::integer(0), ir::integer(0));
  for (const auto &[variable, first, last] : facts.saved)
    pass(variable, runtime::Sharing::Saved, first, last - first + 1);
  if (const ir::Procedure *replay = chunked.replay)
    llvm::append_values(
        passed_,
        ir::convert(ir::make(ir::Pointer, ir::ProcedureRef{replay->name, replay}), ir::Int64),
        ir::integer(static_cast<std::int64_t>(runtime::Sharing::Journal)), ir::integer(0),
        ir::integer(0));
  const ir::Variable *arguments = table("arguments", Width, passed_);
  // Only a loop without inner loops is itself vectorized.
  const bool vectorized = facts.callsLibrary && facts.cost.isInnermost;
  const int flags =
      (facts.cost.uneven ? runtime::Uneven : 0) | (chunked.regroups ? runtime::FixedCuts : 0) |
      (vectorized ? runtime::VectorCuts : 0) | (facts.callsBlas ? runtime::CallsBlas : 0) |
      (facts.reports.empty() && facts.distantReports.empty() ? 0 : runtime::MayStop) |
      (chunked.replay == nullptr ? 0 : runtime::MayStop) |
      (facts.checks.empty() ? 0 : runtime::MayStop | runtime::MayAbandon) |
      (job_.plan.joinsByFlags ? runtime::JoinsByFlags : 0) |
      (facts.startsAlone ? runtime::StartsAlone : 0) |
      (job_.plan.isForBlocks ? runtime::OnlyForBlocks : 0) |
      (job_.plan.tiling ? flagsOfTiling(job_) : 0) | (job_.plan.minWork > 0 ? 0 : runtime::Forced);
  ir::ExprPtr allFlags = ir::integer(flags);
  if (const plan::Lanes *lanes = plan::lanesOf(*job_.plan.loop, job_.plan))
    allFlags = ir::intrinsic(
        ir::IntrinsicOp::Select,
        {ir::integer(flags | (lanes->isWide() ? runtime::VectorCuts : runtime::Strips)), allFlags,
         ir::binary(BinaryOp::GreaterEqual, ir::ref(trips_), ir::integer(lanes->leastTrips()))});
  const auto named = [](const ir::Procedure *procedure) {
    return ir::make({}, ir::ProcedureRef{procedure->name, procedure});
  };
  ir::Call run{job_.plan.spreadWork ? (job_.isCut() ? "quern_spread" : "quern_spread_tiles")
               : job_.isCut()       ? "quern_run"
               : job_.isTiled()     ? "quern_tile"
                                    : "quern_schedule",
               nullptr,
               {named(chunked.body)}};
  const auto addTable = [&](const char *name, std::size_t bytes, const auto &entries) {
    llvm::append_values(run.arguments, upTo(entries.size() * 8 / bytes).upper,
                        ir::ref(table(name, bytes / 8, entries)));
  };
  if (const auto &graph = job_.plan.graph) {
    llvm::append_values(run.arguments, ir::integer(static_cast<std::int64_t>(graph->scheduler)),
                        ir::integer(static_cast<std::int64_t>(graph->leastGain)));
    addTable("tasks", sizeof(runtime::Task), chunked.tasks);
  } else {
    run.arguments.push_back(named(chunked.merge != nullptr ? chunked.merge : chunked.body));
    if (job_.isTiled())
      addTable("phases", sizeof(runtime::Phase), chunked.phases);
    else
      llvm::append_values(run.arguments, ir::ref(trips_), ir::ref(work_));
  }
  llvm::append_values(run.arguments, allFlags, upTo(passed_.size() / Width).upper,
                      ir::ref(arguments));
  if (job_.plan.spreadWork) {
    if (job_.isCut())
      run.arguments.push_back(ir::real(*job_.plan.spreadWork));
    else
      llvm::append_values(run.arguments, describeDomain(*facts.footprint, *this), ir::ref(work_));
    const ir::Block described = describeRegions(regions_, *this);
    llvm::append_range(procedure_.body, described);
  }
  procedure_.body.push_back(
      ir::assign(ir::ref(procedure_.result), isSet(ir::make(ir::Int64, run))));
  for (const auto &[original, dummy] : arguments_)
    procedure_.dummies.push_back(dummy);
}

} // namespace quern::lower
