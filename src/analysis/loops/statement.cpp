#include "analysis/loops/statement.h"

#include "analysis/loops/overlap.h"
#include "analysis/regions/dependence.h"
#include "analysis/regions/regions.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

bool fillsTemporary(const ir::Block &code, const ir::LoopSite &site) {
  bool found = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    const auto *assign = stmt.as<ir::Assign>();
    const ir::Variable *target = assign ? assign->target->as<ir::Ref>()->variable : nullptr;
    found |= target != nullptr && target->isArray() && target->bornAt >= site.begin;
  });
  return found;
}

/// The indices of an array statement's loops are born with it.
bool isInArrayStatement(const ir::Stmt &stmt) {
  const auto *assign = stmt.as<ir::Assign>();
  bool found = false;
  if (assign != nullptr && !assign->target->as<ir::Ref>()->base)
    ir::forEachExpr(assign->target, [&](const ir::ExprPtr &part) {
      const auto *ref = part->as<ir::Ref>();
      found |= ref != nullptr && ref->variable->bornAt &&
               ref->variable->storage->owner != nullptr &&
               ref->variable->storage->owner->source->language == ir::Language::Fortran;
    });
  return found;
}

/// Whether two uses in one statement of a callee can meet only at the same position in it.
bool areAligned(const Use &a, const Use &b, const Values &values) {
  return a.step->counters == b.step->counters &&
         llvm::all_of(llvm::zip(a.index, b.index), [&](const auto &pair) {
           const auto &[one, other] = pair;
           return one == other ||
                  std::max(values.depth(one), values.depth(other)) <= a.access->callDepth;
         });
}

/// `part` has the uses of one root in one statement of one call, and `write` is among them.
void separateNames(Root &part, const Use &write, const LoopContext &context) {
  const auto isOther = [&](const Use &use) {
    return use.access->place.named != write.access->place.named;
  };
  if (llvm::none_of(part.uses, isOther) || !isInArrayStatement(*write.access->stmt))
    return;
  Domains &domains = context.domains;
  Sets &sets = domains.sets();
  for (const Poly &span : shapeWithSpans(part, domains))
    context.require({TestKind::Bounds, span, part.variable});
  Root own = part;
  own.uses = {write};
  Root others = part;
  std::erase_if(others.uses, [&](const Use &use) {
    return !isOther(use) || areAligned(write, use, domains.values());
  });
  const auto outer = llvm::ArrayRef(write.step->counters).take_front(write.access->callDepth);
  const Set used =
      mayTouch(others, false, outer, domains).unite(mayTouch(others, true, outer, domains));
  const Set met = mayTouch(own, true, outer, domains).intersect(used);
  const Set happens = sets.exists(whereNonEmpty(met, part, domains), 1);
  if (happens.is_empty())
    return;
  if (!isAvoidable(happens, domains))
    throw Obstacle{.kind = ObstacleKind::Unsupported,
                   .what = "an array statement whose arguments may overlap",
                   .variable = part.variable,
                   .first = locationOf(write)};
  context.require({TestKind::Bounds, negate(sets.cover(happens)), part.variable});
}

} // namespace

void separateNames(const std::vector<Root> &roots, const LoopContext &context) {
  if (context.host.source->language != ir::Language::Fortran)
    return;
  for (const Root &root : roots) {
    if (!root.isWritten() || context.names.isRows(*root.variable))
      continue;
    std::map<std::pair<int, int>, Root> parts;
    for (const Use &use : root.uses)
      if (use.access->call != 0 && use.access->place.named != nullptr)
        parts
            .try_emplace({use.access->call, locationOf(use).line}, Root{root.variable, root.extent})
            .first->second.uses.push_back(use);
    for (Root &part : llvm::make_second_range(parts))
      for (const Use &use : part.uses)
        if (use.access->writes)
          separateNames(part, use, context);
  }
}

void separateNamesOfLocals(llvm::function_ref<Trace()> retrace, const LoopContext &context) {
  const auto isInCallee = [&](const ir::Stmt *stmt) {
    return isInArrayStatement(*stmt) &&
           stmt->as<ir::Assign>()->target->as<ir::Ref>()->variable->storage->owner != &context.host;
  };
  bool isNeeded = false;
  forEachStep(context.domains.trace().loop, [&](const Step &step) {
    isNeeded |= llvm::any_of(step.statements, isInCallee) && !context.domains.isDead(step);
  });
  if (!isNeeded)
    return;
  const Trace trace = retrace();
  Domains domains(trace, context.domains.values(), context.domains.sets());
  std::vector<Root> roots = findRoots(domains);
  std::erase_if(roots, [&](const Root &root) {
    const ir::Storage &storage = *root.variable->storage;
    return !context.facts.locals.contains(&storage) &&
           (storage.kind == ir::StorageKind::Static || storage.owner == nullptr ||
            storage.owner == &context.host);
  });
  separateNames(roots,
                {context.graph, context.liveness, context.regions, context.host, context.stretch,
                 context.names, domains, context.facts, context.regroupedBytes});
}

void separateStatement(const ir::Stmt &loop, ir::Pool &pool, const LoopContext &context) {
  const ir::Loop &own = *loop.as<ir::Loop>();
  if (!own.site || context.host.source->language != ir::Language::Fortran)
    return;
  const ir::LoopSite &site = *own.site;
  // The prelude tests the guards, which have no statements to run.
  const auto isCode = [](const ir::Stmt &stmt) {
    return !stmt.as<ir::OpaqueStmt>() && !(stmt.as<ir::If>() && stmt.as<ir::If>()->then.empty());
  };
  ir::Block all;
  llvm::copy_if(site.before, std::back_inserter(all), isCode);
  const bool isFirst = llvm::none_of(all, [](const ir::Stmt &s) { return s.as<ir::Loop>(); });
  all.push_back(loop);
  llvm::copy_if(site.after, std::back_inserter(all), isCode);
  if (llvm::count_if(all, [](const ir::Stmt &s) { return s.as<ir::Loop>(); }) < 2 ||
      !fillsTemporary(all, site))
    return;

  ir::Storage &storage =
      pool.storages.emplace_back(ir::Storage{.bytes = 8, .owner = &context.host});
  const ir::Variable &index = pool.variables.emplace_back(
      ir::Variable{.name = "once", .type = ir::Int64, .storage = &storage, .bornAt = site.begin});
  const ir::ExprPtr one = ir::integer(1);
  const ir::Stmt once{loop.location,
                      ir::Loop{&index, one, one, one, all, ir::LoopSite{site.begin, site.end}}};
  Values &values = context.domains.values();
  const Trace trace = traceLoop(context.graph, context.host, once, {}, {}, context.names, values);
  Domains domains(trace, values, context.domains.sets());
  std::vector<Root> roots = findRoots(domains);
  LoopFacts facts;
  separateRoots(roots, std::vector<bool>(roots.size()),
                {context.graph, context.liveness, context.regions, context.host, context.stretch,
                 context.names, domains, facts, context.regroupedBytes});
  if (isFirst)
    for (const Test &test : facts.tests)
      context.require(test);
  context.facts.followsFirstLoop = !isFirst && !facts.tests.empty();
}

bool restsOnOrder(const Root &root) {
  return llvm::any_of(root.uses, [&](const Use &write) {
    const auto isElsewhere = [&](const Use &other) {
      const ir::Stmt &a = *write.access->stmt;
      const ir::Stmt &b = *other.access->stmt;
      return a.location.line == b.location.line && a.location.file == b.location.file &&
             (other.step->counters != write.step->counters || other.index != write.index);
    };
    return write.access->writes && isInArrayStatement(*write.access->stmt) &&
           llvm::any_of(root.uses, isElsewhere);
  });
}

} // namespace quern::analysis
