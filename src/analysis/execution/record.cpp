// Starting a machine, and writing down what it does.
#include "analysis/execution/machine.h"
#include "ir/build.h"
#include "ir/walk.h"

namespace quern::analysis {
namespace {

/// The number of statements that a machine may execute.
constexpr std::int64_t Fuel = 200'000;

} // namespace

Machine::Machine(const CallGraph &graph, const ir::Procedure &host, Values &values)
    : graph_(graph), values_(values), frames_{Frame{&host}}, path_(Path{}), fuel_(Fuel) {}

Trace Machine::traceLoop(const ir::Stmt &loop, const Guesses &guesses, const Approach &approach,
                         Names &names) {
  const std::set<ir::LabelId> labels = labelsIn(loop);
  std::vector<Step> steps;
  labels_ = &labels;
  guesses_ = &guesses;
  trace_.readsTables = approach.readsTables;
  names_ = &names;
  steps_ = &steps;
  approach_ = approach;
  modified_ = approach.distrusted;
  iterationLocals_ = iterationLocals(*frames_.front().procedure, *loop.as<ir::Loop>());
  // Which members of a structure are written is found out as it is for pointers.
  Summary summary = graph_.summarize(loop);
  ir::forEachStmt(loop, [&](const ir::Stmt &stmt) {
    if (const auto *jump = stmt.as<ir::Goto>(); jump != nullptr && !labels.contains(jump->target))
      summary.written.insert_range(
          graph_.summarize(reportAt(jump->target, frames_.front().procedure->body)).written);
  });
  for (const ir::Variable *variable : summary.written)
    if (variable->type.kind != ir::TypeKind::Other)
      modified_.push_back(Extent::of(*variable));
  execute(loop);
  trace_.loop = std::move(*llvm::find_if(steps, [](const Step &step) { return step.counter; }));
  settleHeap();
  return std::move(trace_);
}

Trace Machine::traceCall(const Approach &approach, Names &names) {
  const ir::Procedure &procedure = *frames_.front().procedure;
  names_ = &names;
  approach_ = approach;
  modified_ = approach.distrusted;
  trace_.isPartial = graph_.summary(procedure).callsUnknown;
  for (const ir::Variable *variable : graph_.summary(procedure).written)
    modified_.push_back(Extent::of(*variable));
  depth_ = 1;
  counters_ = {
      *values_.fresh({.kind = AtomKind::Counter, .depth = 1, .lower = 0, .upper = 0}).atom()};
  trace_.loop = {.counter = counters_.front(), .trips = 1};
  steps_ = &trace_.loop.body;
  fixShapes(procedure.body);
  execute(procedure.body);
  frames_.front().waiting.erase(ReturnLabel);
  if (!frames_.front().waiting.empty())
    throw TooComplex();
  return std::move(trace_);
}

void Machine::observe(const Guesses &onEntry, const Observer &observer) {
  observer_ = &observer;
  depth_ = 1;
  const ir::Procedure &procedure = *frames_.front().procedure;
  // A guess does not say its type, which is that of the variable that covers it.
  for (const auto &[key, value] : onEntry) {
    const auto covers = llvm::find_if(procedure.variables, [&](const ir::Variable *variable) {
      return Extent::of(*variable).overlaps({key.first, key.second, key.second + 1});
    });
    const ir::Type type = covers != procedure.variables.end() ? (*covers)->type : ir::Logical;
    if (isTracked(type) && type.kind != ir::TypeKind::Pointer)
      path_->cells.emplace(key, Cell{value, type});
  }
  execute(procedure.body);
}

Site *Machine::addSite(const ir::Stmt &stmt) {
  if (!approach_.hasSites || !isRecording())
    return site_;
  Site *site = &trace_.sites.emplace_back(Site{&stmt, frames_.back().procedure, site_});
  if (site_ != nullptr)
    site_->children.push_back(site);
  return site;
}

Step &Machine::addStep() {
  return steps_->emplace_back(Step{.guard = path_->guard, .counters = counters_, .site = site_});
}

Step &Machine::currentStep() {
  const bool continues = !steps_->empty() && !steps_->back().counter &&
                         steps_->back().site == site_ && steps_->back().guard == path_->guard;
  return continues ? steps_->back() : addStep();
}

Access *Machine::record(const Place &place, ir::Type type, bool writes) {
  const ir::Storage &storage = *place.variable->storage;
  if (!isRecording() || depth_ == 0 || storage.kind == ir::StorageKind::Constant ||
      (!approach_.hasSites && belongsToCall(storage)))
    return nullptr;
  const Frame &frame = frames_.back();
  const ir::Stmt *stmt = frame.procedure->source->isModel ? frame.callSite : stmt_;
  return &currentStep().accesses.emplace_back(
      Access{isInTable(place) ? somewhereIn(place, type) : place, type, writes, stmt,
             frames_.size() == 1, frame.call, frame.depth});
}

void Machine::charge(double operations) {
  if (isRecording() && reporting_ == 0 && operations > 0)
    currentStep().operations += operations;
}

void Machine::effect(ObstacleKind kind, std::string what) {
  if (isRecording() && labels_ == nullptr)
    trace_.isPartial |= kind == ObstacleKind::UnknownCall || kind == ObstacleKind::Recursion;
  if (!isRecording() || labels_ == nullptr)
    return;
  Obstacle obstacle{.kind = kind, .what = std::move(what), .first = stmt_->location};
  if (path_->guard.empty())
    throw obstacle; // NOLINT(*-throw-by-value-catch-by-reference)
  currentStep().effects.push_back(std::move(obstacle));
}

} // namespace quern::analysis
