#include "normalize/dispatch.h"

#include "ir/relays.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <functional>
#include <map>

namespace quern::normalize {
namespace {

/// Each branch is analysed in every loop that reaches it. Targets beyond these count as unknown.
constexpr std::size_t MostBranches = 12;

/// A procedure of the program, or else the name of a library's.
using Address = std::pair<const ir::Procedure *, std::string>;

Address addressOf(const ir::ProcedureRef &named) {
  return {named.target, named.target != nullptr ? "" : named.name};
}

struct Addresses {
  std::set<Address> known;
  bool unknown = false;

  /// Returns whether that adds anything.
  bool add(const Addresses &more) {
    const std::pair before(known.size(), unknown);
    known.insert(more.known.begin(), more.known.end());
    unknown |= more.unknown;
    return before != std::pair(known.size(), unknown);
  }
};

class Flow {
public:
  explicit Flow(const ir::Program &program) : outside_(program.outside) {
    std::set<const ir::Procedure *> called;
    std::set<const ir::Procedure *> named;
    for (const ir::Procedure &procedure : program.procedures)
      ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
        noteWrites(stmt);
        ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
          if (const auto *reference = expr->as<ir::ProcedureRef>())
            named.insert(reference->target);
          const auto *call = expr->as<ir::Call>();
          if (call == nullptr || call->target == nullptr)
            return;
          called.insert(call->target);
          for (const auto [dummy, argument] : llvm::zip(call->target->dummies, call->arguments))
            noteCopy(*dummy, argument);
        });
      });
    for (const ir::Procedure &procedure : program.procedures)
      if (procedure.escapes || !procedure.unmodelled.empty() || named.contains(&procedure) ||
          !called.contains(&procedure) ||
          (!procedure.symbol.empty() && !ir::isDispatcher(&procedure) && !procedure.isLocalToFile &&
           isNamedOutside(procedure.symbol)))
        for (const ir::Variable *dummy : procedure.dummies)
          held_[dummy->storage].unknown = true;
    for (bool grew = true; grew;) {
      grew = false;
      for (const auto &[storage, value] : copies_)
        grew |= held_[storage].add(valueOf(value));
    }
  }

  Addresses heldBy(const ir::Variable &variable) {
    Addresses held = held_[variable.storage];
    held.unknown |= !isFollowed(variable);
    return held;
  }

private:
  [[nodiscard]] bool isNamedOutside(const std::string &symbol) const {
    return outside_.open || outside_.symbols.contains(symbol);
  }

  /// Whether the IR shows all that is ever put in the variable.
  [[nodiscard]] bool isFollowed(const ir::Variable &variable) const {
    const ir::Storage &storage = *variable.storage;
    if (variable.type.kind != ir::TypeKind::Pointer)
      return storage.kind == ir::StorageKind::Dummy && storage.owner != nullptr;
    if (storage.kind == ir::StorageKind::Pointee || storage.escapes || variable.initialUnknown ||
        !variable.unmodelled.empty())
      return false;
    return storage.kind != ir::StorageKind::Common || storage.isLocalToFile ||
           !isNamedOutside(storage.name);
  }

  void noteCopy(const ir::Variable &variable, const ir::ExprPtr &value) {
    if (variable.type.bytes == 8 && variable.type.kind != ir::TypeKind::Real)
      copies_.emplace_back(variable.storage, value);
  }

  void noteWrites(const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      noteCopy(*assign->target->as<ir::Ref>()->variable, assign->value);
    else if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
      for (const ir::ExprPtr &target : opaque->writes)
        held_[target->as<ir::Ref>()->variable->storage].unknown = true;
  }

  Addresses valueOf(const ir::ExprPtr &expr) {
    if (const auto *named = expr->as<ir::ProcedureRef>())
      return {{addressOf(*named)}};
    if (const auto *ref = expr->as<ir::Ref>())
      return heldBy(*ref->variable);
    if (const auto *call = expr->as<ir::Call>(); call != nullptr && call->target != nullptr &&
                                                 call->target->unmodelled.empty() &&
                                                 call->target->result != nullptr)
      return heldBy(*call->target->result);
    if (const auto *unary = expr->as<ir::Unary>(); unary && unary->op == ir::UnaryOp::Parentheses)
      return valueOf(unary->operand);
    if (const auto *choice = expr->as<ir::Intrinsic>();
        choice != nullptr && choice->op == ir::IntrinsicOp::Select) {
      Addresses either = valueOf(choice->arguments[0]);
      either.add(valueOf(choice->arguments[1]));
      return either;
    }
    const auto *literal = expr->as<ir::IntLiteral>();
    return {.unknown = literal == nullptr || literal->value != 0};
  }

  const ir::Outside &outside_;
  std::vector<std::pair<const ir::Storage *, ir::ExprPtr>> copies_;
  std::map<const ir::Storage *, Addresses> held_;
};

const ir::ProcedureRef &testedIn(const ir::Stmt &branch) {
  return *ir::addressIn(branch)->as<ir::ProcedureRef>();
}

/// Whether the call in a branch has turned out not to fit its target.
bool isMisfit(const ir::Stmt &branch) {
  const auto *call = ir::operands(branch.as<ir::If>()->then.front()).back()->as<ir::Call>();
  return call != nullptr && call->target == nullptr;
}

void moveToFront(ir::Block &branches, llvm::function_ref<bool(const ir::Stmt &)> goesFirst) {
  ir::Block ordered;
  llvm::copy_if(branches, std::back_inserter(ordered), goesFirst);
  llvm::copy_if(branches, std::back_inserter(ordered), std::not_fn(goesFirst));
  branches = std::move(ordered);
}

void narrow(ir::Procedure &dispatcher, const Addresses &held) {
  ir::Block &body = dispatcher.body;
  ir::Stmt last = std::move(body.back());
  body.pop_back();
  const bool isClosed = !held.unknown && !held.known.empty();
  const auto isKnown = [&](const ir::Stmt &branch) {
    return held.known.contains(addressOf(testedIn(branch)));
  };
  std::erase_if(body, [&](const ir::Stmt &branch) {
    return isMisfit(branch) || (isClosed && !isKnown(branch));
  });
  moveToFront(body, isKnown);
  body.resize(std::min(body.size(), MostBranches));
  // A test for one of the first rules out those for which there can be none.
  moveToFront(body, [&](const ir::Stmt &branch) {
    return ir::isAddressable(testedIn(branch), *dispatcher.source);
  });
  if (isClosed && body.size() == held.known.size()) {
    last = body.back().as<ir::If>()->then.front();
    body.pop_back();
  }
  body.push_back(std::move(last));
}

} // namespace

void narrowDispatchers(ir::Program &program) {
  if (llvm::none_of(llvm::make_pointer_range(program.procedures), ir::isDispatcher))
    return;
  Flow flow(program);
  for (ir::Procedure &procedure : program.procedures)
    if (ir::isDispatcher(&procedure))
      narrow(procedure, flow.heldBy(*procedure.dummies.front()));
}

} // namespace quern::normalize
