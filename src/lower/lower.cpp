#include "lower/lower.h"

#include "ir/build.h"
#include "ir/walk.h"
#include "lower/threads/body.h"
#include "lower/threads/prelude.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::lower {
namespace {

ir::Prelude &preludeOf(const ir::Stmt &loop, const ir::Procedure &host, ir::Edits &edits) {
  const auto found = llvm::find_if(
      edits.preludes, [&](const ir::Prelude &prelude) { return prelude.loop == &loop; });
  return found != edits.preludes.end() ? *found
                                       : edits.preludes.emplace_back(ir::Prelude{&host, &loop});
}

void addExports(std::map<const ir::Source *, ir::Edits> &files) {
  std::set<const ir::Procedure *> wanted;
  for (const auto &[source, edits] : files)
    for (const ir::Procedure *added : edits.added)
      ir::forEachStmt(added->body, [&](const ir::Stmt &stmt) {
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          const auto *named = expr->as<ir::ProcedureRef>();
          if (named != nullptr && named->target != nullptr && named->target->isLocalToFile &&
              named->target->source != source)
            wanted.insert(named->target);
        });
      });
  for (const ir::Procedure *function : wanted)
    files[function->source].exported.push_back(function);
  for (auto &[source, edits] : files)
    std::ranges::sort(edits.exported, {}, &ir::Procedure::symbol);
}

/// In the order in which they are tried.
std::vector<const plan::LoopPlan *> versionsOf(const plan::LoopPlan &loop) {
  std::vector<const plan::LoopPlan *> versions;
  if (loop.isLaunched())
    llvm::append_range(versions, llvm::make_pointer_range(loop.blocks));
  llvm::append_range(versions, llvm::make_pointer_range(loop.tiled));
  if (loop.isLaunched()) {
    versions.push_back(&loop);
    llvm::append_range(versions, llvm::make_pointer_range(loop.fallbacks));
  }
  for (const plan::LoopPlan &version : loop.lockstep)
    versions.insert(loop.minWork > 0 ? versions.end() : versions.begin(), &version);
  return versions;
}

ir::Block forgetScans() {
  return {ir::statement(ir::Comment{"Quern: index arrays are scanned once for this loop."}),
          callStatement("quern_forget", {})};
}

struct Lowered {
  explicit Lowered(Job given) : job(std::move(given)), launcher(job) {}

  Job job;
  Launcher launcher;
};

void addInnerPreludes(const plan::TaskGraph &graph,
                      const std::map<const plan::LoopPlan *, Lowered> &lowered, Job &job) {
  for (const ir::Stmt *scope : graph.scanScopes)
    job.inner[scope].push_back({{.body = forgetScans()}});
  for (const auto &[first, plans] : graph.nested)
    for (const auto &[nested, last] : plans) {
      InnerPrelude &inner = job.inner[first].emplace_back(InnerPrelude{.last = last});
      for (const plan::LoopPlan *version : versionsOf(*nested))
        if (!lowered.at(version).job.isLockstep())
          addDispatch(lowered.at(version).job, lowered.at(version).launcher, inner.prelude);
    }
}

} // namespace

std::vector<std::pair<const plan::LoopPlan *, std::string>> nameVersions(const plan::Plan &plan) {
  std::vector<std::pair<const plan::LoopPlan *, std::string>> names;
  std::map<std::string, int> uses;
  for (const plan::LoopPlan &loop : plan)
    for (const plan::LoopPlan *version : versionsOf(loop)) {
      std::string name =
          "quern_" + loop.host->name.substr(0, 20) + "_" + std::to_string(loop.loop->location.line);
      if (const int earlier = uses[name]++; earlier > 0)
        name += "x" + std::to_string(earlier);
      names.emplace_back(version, name);
    }
  return names;
}

std::map<const ir::Source *, ir::Edits> lowerPlan(const plan::Plan &plan, ir::Pool &pool) {
  std::map<const ir::Source *, ir::Edits> files;
  std::set<const ir::Stmt *> forgetting;
  std::map<const plan::LoopPlan *, Lowered> lowered;
  for (const auto &[version, name] : nameVersions(plan)) {
    const plan::LoopPlan &loop = *version;
    ir::Edits &edits = files[loop.host->source];
    auto &[job, launcher] =
        lowered.try_emplace(version, Job{loop, *loop.facts, name, pool, edits.added, edits.wide})
            .first->second;
    if (loop.graph)
      addInnerPreludes(*loop.graph, lowered, job);
    launcher.finish(makeBody(job, launcher));
    ir::Prelude &prelude = preludeOf(*loop.loop, *loop.host, edits);
    prelude.skipsDeclarations = loop.isSequence() && !loop.code().site->after.empty();
    addDispatch(job, launcher, prelude);
    if (loop.scansHoldIn != nullptr && forgetting.insert(loop.scansHoldIn).second) {
      ir::Block &body = preludeOf(*loop.scansHoldIn, *loop.host, edits).body;
      const ir::Block forget = forgetScans();
      body.insert(body.begin(), forget.begin(), forget.end());
    }
  }
  addExports(files);
  return files;
}

} // namespace quern::lower
