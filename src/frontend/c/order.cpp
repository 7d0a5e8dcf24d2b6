#include "frontend/c/order.h"

#include "ir/relays.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace quern::frontend::c {
namespace {

/// Blocks by name. Null stands for all that a pointer or a Fortran dummy can reach.
using Blocks = std::set<const ir::Storage *>;

/// What code does apart from unknown calls, which keep it sequential in any case.
struct Footprint {
  Blocks touched;
  Blocks written;
  std::vector<const ir::Call *> calls;
  std::vector<const ir::Call *> draws;
};

const ir::Storage *blockOf(const ir::Ref &ref) {
  return ir::isBorrowed(*ref.variable->storage) ? nullptr : ref.variable->storage;
}

/// The named block that an address lies in, if it is plain to see.
const ir::Storage *blockAt(const ir::ExprPtr &address) {
  if (const auto *sum = address->as<ir::Binary>())
    return blockAt(sum->left);
  const auto *taken = address->as<ir::Unary>();
  return taken != nullptr && taken->op == ir::UnaryOp::Address
             ? blockOf(*taken->operand->as<ir::Ref>())
             : nullptr;
}

/// Stands for the files that output goes to, and for the generator of random numbers.
const ir::Storage &library() {
  static const ir::Storage block{ir::StorageKind::Common};
  return block;
}

/// Whether `code` has output after which the program goes on.
bool prints(const ir::Block &code) {
  return (code.empty() || !code.back().as<ir::Stop>()) &&
         llvm::any_of(code, [](const ir::Stmt &stmt) {
           return stmt.as<ir::Output>() != nullptr ||
                  llvm::any_of(ir::blocks(stmt),
                               [](const ir::Block *inner) { return prints(*inner); });
         });
}

Footprint ownFootprint(const ir::Block &code) {
  Footprint result;
  const auto blockFor = [](const ir::Ref &ref) {
    return ref.base ? blockAt(ref.base) : blockOf(ref);
  };
  if (prints(code))
    result.touched = result.written = {&library()};
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      result.written.insert(blockFor(*assign->target->as<ir::Ref>()));
    if (const auto *loop = stmt.as<ir::Loop>()) {
      result.written.insert(blockOf({loop->index}));
      result.touched.insert(blockOf({loop->index}));
    }
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *ref = expr->as<ir::Ref>())
        result.touched.insert(blockFor(*ref));
      else if (const auto *call = expr->as<ir::Call>(); call && call->target != nullptr)
        result.calls.push_back(call);
      else if (call != nullptr && call->drawsRandom)
        result.draws.push_back(call);
    });
  });
  if (!result.draws.empty()) {
    result.touched.insert(&library());
    result.written.insert(&library());
  }
  return result;
}

bool overlap(const Blocks &a, const Blocks &b) {
  const auto reaches = [](const Blocks &from, const Blocks &to) {
    return llvm::any_of(to, [&](const ir::Storage *block) {
      return from.contains(block) || (from.contains(nullptr) && block->escapes);
    });
  };
  return reaches(a, b) || reaches(b, a);
}

using Footprints = std::map<const ir::Procedure *, Footprint>;

/// Returns whether `code` grew.
bool addCallees(Footprint &code, const Footprints &procedures) {
  const std::size_t before = code.touched.size() + code.written.size();
  for (const ir::Call *call : code.calls) {
    const Footprint &callee = procedures.at(call->target);
    if (&callee == &code)
      continue;
    code.touched.insert(callee.touched.begin(), callee.touched.end());
    code.written.insert(callee.written.begin(), callee.written.end());
  }
  return code.touched.size() + code.written.size() != before;
}

Footprints summarize(const std::deque<ir::Procedure> &procedures) {
  const auto isLocal = [](const ir::Storage *block) {
    return block != nullptr &&
           (block->kind == ir::StorageKind::Automatic || block->kind == ir::StorageKind::Dummy);
  };
  Footprints result;
  for (const ir::Procedure *procedure : llvm::make_pointer_range(procedures)) {
    Footprint &footprint = result[procedure] = ownFootprint(procedure->body);
    std::erase_if(footprint.touched, isLocal);
    std::erase_if(footprint.written, isLocal);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (const ir::Procedure *procedure : llvm::make_pointer_range(procedures))
      grew |= addCallees(result[procedure], result);
  }
  return result;
}

/// Each branch of a dispatcher is judged by itself.
std::vector<const ir::Call *> realCalls(const Footprint &code, const Footprints &procedures) {
  std::vector<const ir::Call *> calls;
  for (const ir::Call *call : code.calls)
    if (ir::isDispatcher(call->target))
      llvm::append_range(calls, procedures.at(call->target).calls);
    else
      calls.push_back(call);
  return calls;
}

} // namespace

std::set<const ir::Call *> findOrderDependent(llvm::ArrayRef<Unsequenced> groups,
                                              const std::deque<ir::Procedure> &procedures) {
  const Footprints callees = summarize(procedures);
  std::set<const ir::Call *> found;
  for (const Unsequenced &group : groups) {
    std::vector<Footprint> operands;
    for (const ir::Block &code : group)
      addCallees(operands.emplace_back(ownFootprint(code)), callees);
    if (llvm::count_if(operands, [](const Footprint &operand) {
          return operand.written.contains(&library());
        }) > 1)
      for (const Footprint &operand : operands)
        found.insert(operand.draws.begin(), operand.draws.end());
    for (const Footprint &operand : operands)
      for (const ir::Call *call : realCalls(operand, callees)) {
        const Footprint &callee = callees.at(call->target);
        if (llvm::any_of(operands, [&](const Footprint &other) {
              return &other != &operand && (overlap(callee.written, other.touched) ||
                                            overlap(callee.touched, other.written));
            }))
          found.insert(call);
      }
  }
  return found;
}

} // namespace quern::frontend::c
