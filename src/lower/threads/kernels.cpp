#include "lower/threads/kernels.h"

#include "ir/walk.h"
#include "plan/lanes/vectors.h"
#include "plan/nests/processor.h"

namespace quern::lower {
namespace {

/// The library has a function for each width of vector, and their last bits differ.
bool usesLibrary(const ir::Procedure &kernel) {
  bool found = false;
  ir::forEachStmt(kernel.body, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) { found |= plan::callsLibrary(*expr); });
  });
  return found;
}

} // namespace

ir::Stmt callKernel(const ir::Procedure &kernel, const std::vector<ir::ExprPtr> &arguments,
                    const Job &job) {
  const auto call = [&](const ir::Procedure &callee) {
    return ir::statement(ir::CallStmt{ir::make({}, ir::Call{callee.name, &callee, arguments})});
  };
  const plan::Processor target = plan::processorOf(*job.plan.host->source);
  if (target.extensions.empty() || usesLibrary(kernel))
    return call(kernel);
  ir::Procedure &wide = job.addProcedure({}, {}) = kernel;
  wide.name += "w";
  job.wide.extensions = target.extensions;
  job.wide.procedures.push_back(&wide);
  const ir::ExprPtr bytes = ir::make(ir::Int64, ir::Call{"quern_vector_bytes"});
  return ir::statement(
      ir::If{ir::binary(ir::BinaryOp::GreaterEqual, bytes, ir::integer(target.vectorBytes)),
             {call(wide)},
             {call(kernel)}});
}

} // namespace quern::lower
