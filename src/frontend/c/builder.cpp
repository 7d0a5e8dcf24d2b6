#include "frontend/c/builder.h"

#include "frontend/c/values.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend::c {

void Builder::append(ir::Block code) { llvm::move(code, std::back_inserter(*block_)); }

ir::Block Builder::collect(llvm::function_ref<void()> make) {
  ir::Block code;
  {
    const llvm::SaveAndRestore outer(block_, &code);
    make();
  }
  return code;
}

void Builder::branch(const ir::ExprPtr &condition, ir::Block then, ir::Block otherwise) {
  if (!then.empty())
    emit(ir::If{condition, std::move(then), std::move(otherwise)});
  else if (!otherwise.empty())
    emit(ir::If{negation(condition), std::move(otherwise)});
  else
    drop(condition);
}

void Builder::drop(const ir::ExprPtr &value) {
  if (mayHaveEffects(value))
    save(value);
}

ir::Variable &Builder::local(std::string name, ir::Type type, ir::StorageKind kind) {
  ir::Program &program = linker_.program();
  ir::Storage &storage = program.storages.emplace_back(
      ir::Storage{.kind = kind, .bytes = type.bytes, .owner = &procedure_});
  return program.variables.emplace_back(
      ir::Variable{.name = std::move(name), .type = type, .storage = &storage});
}

ir::ExprPtr Builder::temporary(ir::Type type) {
  ir::Variable &variable =
      local("quern_t" + std::to_string(++temporaries_), type, ir::StorageKind::Automatic);
  variable.bornAt = position.offset;
  return ir::ref(&variable);
}

ir::ExprPtr Builder::save(const ir::ExprPtr &value) {
  if (value->as<ir::IntLiteral>() || value->as<ir::RealLiteral>())
    return value;
  ir::ExprPtr copy = temporary(value->type);
  emit(ir::Assign{copy, value});
  return copy;
}

const ir::Variable *Builder::pointee(const std::string &name, ir::Type type) {
  const ir::Variable *&variable = pointees_[{name, type.kind, type.bytes}];
  if (variable == nullptr)
    variable = &local(name, type, ir::StorageKind::Pointee);
  return variable;
}

void Builder::Operands::add(std::vector<ir::ExprPtr> values) {
  ends_.emplace_back(builder_.block_->size(), std::move(values));
}

void Builder::Operands::finish() {
  const auto first = builder_.block_->begin();
  bool calls =
      llvm::any_of(ends_, [](const auto &end) { return llvm::any_of(end.second, ir::hasCall); });
  ir::forEachStmt(llvm::ArrayRef(*builder_.block_).drop_front(start_), [&](const ir::Stmt &stmt) {
    calls |= llvm::any_of(ir::operands(stmt), ir::hasCall);
  });
  if (!calls || ends_.size() < 2)
    return;
  Unsequenced operands;
  for (auto &[end, values] : ends_) {
    ir::Block &code = operands.emplace_back(first + std::exchange(start_, end), first + end);
    code.push_back(ir::statement(ir::OpaqueStmt{.reads = std::move(values)}));
  }
  builder_.linker_.noteUnsequenced(std::move(operands));
}

} // namespace quern::frontend::c
