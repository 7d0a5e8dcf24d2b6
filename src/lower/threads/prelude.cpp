#include "lower/threads/prelude.h"

#include "ir/tables.h"
#include "ir/temporaries.h"
#include "ir/walk.h"
#include "plan/outlining.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace quern::lower {
namespace {

using ir::BinaryOp;

bool isStoredBack(const ir::Variable &variable, const Job &job) {
  const analysis::Sharing *sharing = plan::sharingOf(variable, job.facts);
  return sharing != nullptr ? sharing->isLive : job.facts.written.contains(variable.storage);
}

/// Handing out the address of a scalar would keep it out of registers, here and in callers that
/// inline the host.
bool goesByCopy(const ir::Variable &variable, const Job &job, const Launcher &launcher) {
  const ir::Storage &storage = *variable.storage;
  if (variable.isArray() || variable.origin || storage.owner != job.plan.host || storage.escapes ||
      variable.type.kind == ir::TypeKind::Other || launcher.locates(variable))
    return false;
  // Another call may be assigning it where this one does not.
  if (storage.kind == ir::StorageKind::Static && job.plan.host->kind != ir::ProcedureKind::Main &&
      isStoredBack(variable, job))
    return false;
  // A callee may take a dummy for the first of many elements.
  return ir::isBorrowed(storage)
             ? job.facts.scalars.contains(&storage) && !job.facts.written.contains(&storage)
             : storage.kind == ir::StorageKind::Dummy || storage.bytes == variable.type.bytes;
}

/// The work is less than `wanted` while all trip counts are less than this.
std::int64_t leastCount(const analysis::Cost &cost, double wanted) {
  std::int64_t low = 0;
  for (std::int64_t high = INT32_MAX; low < high;) {
    const std::int64_t middle = (low + high) / 2;
    double work = 0;
    for (const auto &[factors, operations] : cost.work)
      work += operations * std::pow(middle, factors.size());
    if (work < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/// Lets a small loop skip even the call of its launcher. Each may be evaluated only if those before
/// it have passed. There are none if the host cannot work them out.
std::vector<ir::ExprPtr> workTests(const Job &job) {
  const analysis::Values &values = *job.facts.values;
  bool varies = false;
  bool readsElement = false;
  const auto isOutOfReach = [&](analysis::AtomId id) {
    const analysis::Atom &atom = values[id];
    varies = true;
    readsElement |= atom.kind == analysis::AtomKind::Load && atom.variable->isArray();
    if (atom.kind == analysis::AtomKind::Address)
      return true;
    return atom.kind == analysis::AtomKind::Load &&
           (!atom.operands.front().constant() || atom.mayBeAbsent || !isElement(atom) ||
            ir::tableOf(*atom.variable) ||
            !llvm::is_contained(job.plan.host->variables, atom.variable));
  };
  for (const auto &[factors, operations] : job.facts.cost.work)
    for (const analysis::Poly &trips : factors)
      if (values.anyAtom(trips, isOutOfReach))
        return {};
  if (!varies || job.plan.minWork == 0)
    return {};
  Formulas formulas(values, [&](analysis::AtomId id) {
    const analysis::Atom &atom = values[id];
    return atom.expr ? atom.expr : formulas.element(atom, atom.variable);
  });
  const auto atLeast = [&](const analysis::Poly &trips, std::int64_t least) {
    return ir::binary(BinaryOp::GreaterEqual, formulas.integer(trips), ir::integer(least));
  };
  const analysis::Cost &cost = job.facts.cost;
  if (cost.perIteration)
    return {
        atLeast(job.facts.trips, static_cast<std::int64_t>(job.plan.minWork / *cost.perIteration))};
  std::vector<ir::ExprPtr> tests;
  // The elements that the bounds of inner loops read are there only if the loop runs.
  if (readsElement && !job.facts.trips.constant())
    tests.push_back(atLeast(job.facts.trips, 2));
  // A tiny nest gets by with comparing integers.
  std::set<analysis::Poly> counts;
  for (const auto &[factors, operations] : cost.work)
    counts.insert(factors.begin(), factors.end());
  const std::int64_t least = leastCount(cost, job.plan.minWork);
  if (least == 0)
    return tests;
  ir::ExprPtr isLong;
  for (const analysis::Poly &count : counts)
    isLong =
        isLong ? ir::binary(BinaryOp::Or, isLong, atLeast(count, least)) : atLeast(count, least);
  tests.push_back(isLong);
  if (counts.size() > 1)
    tests.push_back(
        ir::binary(BinaryOp::GreaterEqual, formulas.work(cost), ir::real(job.plan.minWork)));
  return tests;
}

/// The launcher declares an array by its bounds' expressions, whose values may since have changed.
void addShapeTests(const ir::Variable &array, std::vector<ir::ExprPtr> &tests) {
  if (array.origin)
    return;
  for (const auto [position, dimension] : llvm::enumerate(openEnded(array.shape)))
    for (const auto &[op, bound] : {std::pair(ir::IntrinsicOp::LowerBound, dimension.lower),
                                    std::pair(ir::IntrinsicOp::UpperBound, dimension.upper)}) {
      if (!bound || ir::constantValue(bound))
        continue;
      const ir::ExprPtr number = ir::integer(static_cast<std::int64_t>(position + 1));
      tests.push_back(
          ir::binary(BinaryOp::Equal,
                     ir::make(ir::Int64, ir::Intrinsic{op, {}, {ir::ref(&array), number}}), bound));
    }
}

} // namespace

void addDispatch(const Job &job, const Launcher &launcher, ir::Prelude &prelude) {
  std::vector<ir::ExprPtr> tests;
  ir::Block launch;
  ir::Block afterwards;
  std::vector<ir::ExprPtr> arguments;
  for (const auto &[original, dummy] : launcher.arguments()) {
    if (job.plan.host->source->language == ir::Language::Fortran &&
        !ir::allocates(*job.loop().site, *original))
      addShapeTests(*original, tests);
    const ir::Variable *passed = original;
    if (goesByCopy(*original, job, launcher)) {
      passed = prelude.locals.emplace_back(
          job.addVariable("q_" + original->name, original->type, ir::StorageKind::Automatic));
      launch.push_back(ir::assign(ir::ref(passed), ir::ref(original)));
      if (isStoredBack(*original, job))
        afterwards.push_back(ir::assign(ir::ref(original), ir::ref(passed)));
    }
    arguments.push_back(ir::ref(passed));
  }
  if (job.plan.rewritten)
    llvm::append_range(afterwards, job.plan.rewritten->afterwards);
  afterwards.push_back(ir::statement(ir::Return{}));
  launch.push_back(
      ir::when(ir::make(ir::Logical, ir::Call{job.name, nullptr, arguments}), afterwards));

  prelude.body.push_back(ir::statement(ir::Comment{
      job.plan.isSequence()
          ? "Quern: the statements below, up to line " +
                std::to_string(job.loop().body.back().location.line) +
                ", are skipped if they run as " + (job.plan.graph ? "macrotasks." : "a chain.")
          : std::string("Quern: the loop below is skipped if its ") +
                (job.isTiled() && !job.isLockstep() ? "tiled" : "parallel") + " version runs."}));
  if (!tests.empty()) {
    ir::ExprPtr all = tests.front();
    for (const ir::ExprPtr &test : llvm::drop_begin(tests))
      all = ir::binary(BinaryOp::And, all, test);
    launch = {ir::when(all, launch)};
  }
  const std::vector<ir::ExprPtr> gates = workTests(job);
  for (const ir::ExprPtr &enough : llvm::reverse(gates))
    launch = {ir::when(enough, launch)};
  llvm::append_range(prelude.body, launch);
}

} // namespace quern::lower
