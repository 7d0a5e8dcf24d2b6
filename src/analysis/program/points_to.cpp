#include "analysis/program/points_to.h"

#include "analysis/program/call_graph.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace quern::analysis {
namespace {

using Places = std::set<Target>;

/// Stands for all memory that code outside the IR can reach.
constexpr Target Outside{};

enum class Library : std::uint8_t {
  Unknown,
  /// Keeps no pointer, stores none, and returns none that the program goes on to use unchecked.
  Harmless,
  Allocates,
  /// Stores a new block through its first argument.
  AllocatesInto,
  /// Returns a new block with the contents of its first argument.
  Reallocates,
  /// Copies the contents of its second argument to its first.
  Copies,
};

Library classify(const ir::Call &call) {
  if (call.target != nullptr)
    return Library::Unknown;
  return llvm::StringSwitch<Library>(call.name)
      .Cases({"malloc", "calloc", "aligned_alloc", "memalign", "valloc"}, Library::Allocates)
      .Case("posix_memalign", Library::AllocatesInto)
      .Case("realloc", Library::Reallocates)
      .Cases({"memcpy", "memmove"}, Library::Copies)
      .Cases({"free", "memset", "memcmp", "printf", "fprintf", "fwrite", "fread", "scanf", "fscanf",
              "sscanf", "strlen", "strcmp", "atoi", "atof", "gettimeofday", "clock_gettime"},
             Library::Harmless)
      .Default(Library::Unknown);
}

bool isPointer(const ir::ExprPtr &expr) { return expr->type.kind == ir::TypeKind::Pointer; }

bool leadsSomewhere(const ir::ExprPtr &initial) {
  const auto *literal = initial->as<ir::IntLiteral>();
  return isPointer(initial) && (literal == nullptr || literal->value != 0);
}

Places anyOffset(const Places &places) {
  Places result;
  for (const Target &place : places)
    result.insert({place.storage, std::nullopt});
  return result;
}

/// Whether all that `procedure` does with pointers is to get a new block and return its start.
bool isAllocator(const ir::Procedure &procedure, int levels = 0) {
  if (procedure.result == nullptr || procedure.result->type.kind != ir::TypeKind::Pointer ||
      levels > 4)
    return false;
  const auto isLocal = [](const ir::ExprPtr &expr) {
    const auto *ref = expr->as<ir::Ref>();
    return ref != nullptr && !ref->variable->isArray() &&
           ref->variable->storage->kind == ir::StorageKind::Automatic;
  };
  bool allocates = true;
  ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
    allocates &= stmt.as<ir::OpaqueStmt>() == nullptr;
    if (stmt.as<ir::Output>() != nullptr)
      return;
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      const auto *unary = expr->as<ir::Unary>();
      if (const auto *call = expr->as<ir::Call>()) {
        const Library kind = classify(*call);
        allocates &= kind == Library::Allocates || kind == Library::AllocatesInto ||
                     (kind == Library::Harmless && !isPointer(expr)) || call->name == "memset" ||
                     (isKnown(*call) && isAllocator(*call->target, levels + 1));
      } else if (unary != nullptr && unary->op == ir::UnaryOp::Convert &&
                 isPointer(unary->operand)) {
        allocates &= expr->type.kind == ir::TypeKind::Logical;
      } else if (isPointer(expr)) {
        allocates &= isLocal(expr) || expr->as<ir::IntLiteral>() != nullptr ||
                     expr->as<ir::StringLiteral>() != nullptr ||
                     (unary != nullptr &&
                      (unary->op == ir::UnaryOp::Parentheses ||
                       (unary->op == ir::UnaryOp::Address && isPointer(unary->operand))));
      }
    });
  });
  return allocates;
}

class Solver {
public:
  Solver(PointsTo &result, llvm::function_ref<bool(const ir::Storage &)> isNamedOutside)
      : result_(result), isNamedOutside_(isNamedOutside) {}

  /// Returns whether it learnt anything.
  bool visit(const ir::Procedure &procedure, bool isCalledOutside) {
    changed_ = false;
    for (const ir::Variable *variable : procedure.variables) {
      const ir::Storage &storage = *variable->storage;
      const bool hasPointers =
          variable->initialUnknown || llvm::any_of(variable->initial, leadsSomewhere);
      // A static initializer, which the IR does not show, may hold the address of such a variable.
      const bool mayBeHeld = storage.escapes && (storage.kind == ir::StorageKind::Common ||
                                                 storage.kind == ir::StorageKind::Static);
      if (storage.kind != ir::StorageKind::Pointee &&
          (isNamedOutside_(storage) || mayBeHeld || !variable->unmodelled.empty()))
        escape({{&storage, std::nullopt}});
      else if (hasPointers || (isCalledOutside && storage.kind == ir::StorageKind::Dummy))
        store({{&storage, std::nullopt}}, {Outside});
    }
    if (isCalledOutside && procedure.result != nullptr)
      escape(load({{procedure.result->storage, std::nullopt}}));
    ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) { visit(stmt); });
    return changed_;
  }

  bool spreadEscapes() {
    changed_ = false;
    for (const ir::Storage *storage : std::vector(escaped_.begin(), escaped_.end()))
      escape(load({{storage, std::nullopt}}));
    return changed_;
  }

  void finish() {
    for (ir::Storage &block : result_.heap)
      block.escapes = escaped_.contains(&block) || lent_.contains(&block);
    for (const auto &[variable, places] : bases_) {
      Targets &targets = result_.bases[variable];
      for (const Target &place : places)
        if (place.storage != nullptr)
          targets.known.insert({place.storage, place.offset == 0 ? place.offset : std::nullopt});
      targets.anywhere = places.empty() || places.contains(Outside);
    }
  }

private:
  void add(Places &into, const Places &more) {
    for (const Target &place : more)
      changed_ |= into.insert(place).second;
  }

  void escape(const Places &places) {
    for (const Target &place : places)
      if (place.storage != nullptr)
        changed_ |= escaped_.insert(place.storage).second;
  }

  void lend(const Places &places) {
    for (const Target &place : places)
      lent_.insert(place.storage);
  }

  Places load(const Places &cells) {
    Places values;
    for (const Target &cell : cells) {
      if (cell.storage == nullptr || escaped_.contains(cell.storage))
        values.insert(Outside);
      for (const auto &[offset, held] : contents_[cell.storage])
        if (!offset || !cell.offset || offset == cell.offset)
          values.insert(held.begin(), held.end());
    }
    return values;
  }

  void store(const Places &cells, const Places &values) {
    for (const Target &cell : cells) {
      if (cell.storage == nullptr)
        escape(values);
      else
        add(contents_[cell.storage][cell.offset], values);
    }
  }

  Places placesOf(const ir::Ref &ref) {
    for (const ir::ExprPtr &subscript : ref.subscripts)
      valueOf(subscript);
    if (!ref.base)
      return {{ref.variable->storage,
               ref.subscripts.empty() ? std::optional<std::int64_t>(0) : std::nullopt}};
    // A constant that is added on the spot selects a field.
    const auto *sum = ref.base->as<ir::Binary>();
    const auto field = sum != nullptr && sum->op == ir::BinaryOp::Add
                           ? ir::constantValue(sum->right)
                           : std::nullopt;
    Places places;
    for (Target place : valueOf(field ? sum->left : ref.base)) {
      place.offset = place.offset ? std::optional(*place.offset + field.value_or(0)) : std::nullopt;
      places.insert(place);
    }
    add(bases_[ref.variable], places);
    return ref.subscripts.empty() ? places : anyOffset(places);
  }

  Places newBlock(const ir::Call &call) {
    const auto [entry, added] = sites_.try_emplace(&call);
    if (added)
      entry->second = &result_.heap.emplace_back(ir::Storage{ir::StorageKind::Pointee});
    return {{entry->second, 0}};
  }

  Places resultOf(const ir::Call &call) {
    if (call.target != nullptr && !call.target->takesValues) {
      // What Fortran does with an address is not followed.
      llvm::for_each(call.arguments, [&](const ir::ExprPtr &argument) { expose(argument); });
      return {Outside};
    }
    std::vector<Places> arguments;
    arguments.reserve(call.arguments.size() + 2);
    for (const ir::ExprPtr &argument : call.arguments)
      arguments.push_back(valueOf(argument));
    if (isKnown(call)) {
      for (const auto [dummy, argument] : llvm::zip(call.target->dummies, arguments))
        store({{dummy->storage, 0}}, argument);
      const auto [entry, added] = allocators_.try_emplace(call.target);
      if (added)
        entry->second = isAllocator(*call.target);
      if (entry->second)
        return newBlock(call);
      return call.target->result != nullptr ? load({{call.target->result->storage, 0}}) : Places{};
    }
    if (call.name != "free" && call.name != "memset")
      llvm::for_each(arguments, [&](const Places &argument) { lend(argument); });
    arguments.resize(std::max<std::size_t>(arguments.size(), 2));
    switch (classify(call)) {
    case Library::Allocates:
      return newBlock(call);
    case Library::AllocatesInto:
      store(arguments[0], newBlock(call));
      return {};
    case Library::Reallocates:
      store(anyOffset(newBlock(call)), load(anyOffset(arguments[0])));
      arguments[0].merge(newBlock(call));
      return arguments[0];
    case Library::Copies:
      store(anyOffset(arguments[0]), load(anyOffset(arguments[1])));
      return arguments[0];
    case Library::Harmless:
      return arguments[0];
    case Library::Unknown:
      break;
    }
    for (const Places &argument : arguments)
      escape(argument);
    return {Outside};
  }

  /// The places that a pointer may point to, or that the pointers in a structure may.
  Places valueOf(const ir::ExprPtr &expr) {
    const bool holdsPointers = isPointer(expr) || expr->type.kind == ir::TypeKind::Other;
    if (const auto *call = expr->as<ir::Call>()) {
      Places result = resultOf(*call);
      return holdsPointers ? result : Places{};
    }
    if (const auto *ref = expr->as<ir::Ref>()) {
      const Places cells = placesOf(*ref);
      return holdsPointers ? load(isPointer(expr) ? cells : anyOffset(cells)) : Places{};
    }
    const auto *unary = expr->as<ir::Unary>();
    if (unary != nullptr && unary->op == ir::UnaryOp::Address)
      return placesOf(*unary->operand->as<ir::Ref>());
    if (expr->as<ir::OpaqueExpr>() != nullptr) {
      llvm::for_each(ir::operands(*expr), [&](const ir::ExprPtr &operand) { expose(operand); });
      return holdsPointers ? Places{Outside} : Places{};
    }
    Places places;
    for (const ir::ExprPtr &operand : ir::operands(*expr))
      places.merge(valueOf(operand));
    const bool converts = unary != nullptr && unary->op == ir::UnaryOp::Convert;
    if (!holdsPointers) {
      if (converts && expr->type.kind != ir::TypeKind::Logical)
        escape(places);
      return {};
    }
    if ((converts && !isPointer(unary->operand) && !unary->operand->as<ir::IntLiteral>()) ||
        expr->as<ir::StringLiteral>() != nullptr)
      return {Outside};
    return expr->as<ir::Binary>() != nullptr ? anyOffset(places) : places;
  }

  /// Hands an operand to code that the IR does not model.
  void expose(const ir::ExprPtr &operand) {
    escape(operand->as<ir::Ref>() != nullptr ? placesOf(*operand->as<ir::Ref>())
                                             : valueOf(operand));
  }

  void visit(const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>()) {
      const Places cells = placesOf(*assign->target->as<ir::Ref>());
      store(isPointer(assign->target) ? cells : anyOffset(cells), valueOf(assign->value));
      return;
    }
    for (const ir::ExprPtr &operand : ir::operands(stmt)) {
      if (stmt.as<ir::OpaqueStmt>() != nullptr)
        expose(operand);
      else if (stmt.as<ir::Output>() != nullptr)
        lend(valueOf(operand));
      else
        valueOf(operand);
    }
  }

  PointsTo &result_;
  llvm::function_ref<bool(const ir::Storage &)> isNamedOutside_;
  std::map<const ir::Storage *, std::map<std::optional<std::int64_t>, Places>> contents_;
  std::map<const ir::Variable *, Places> bases_;
  std::set<const ir::Storage *> escaped_;
  /// What the library may read during a call.
  std::set<const ir::Storage *> lent_;
  std::map<const ir::Call *, const ir::Storage *> sites_;
  std::map<const ir::Procedure *, bool> allocators_;
  bool changed_ = false;
};

} // namespace

PointsTo findPointsTo(const ir::Program &program,
                      llvm::function_ref<bool(const ir::Procedure &)> isCalledOutside,
                      llvm::function_ref<bool(const ir::Storage &)> isNamedOutside) {
  PointsTo result;
  Solver solver(result, isNamedOutside);
  for (bool changed = true; changed;) {
    changed = solver.spreadEscapes();
    for (const ir::Procedure &procedure : program.procedures)
      if (procedure.source->language == ir::Language::C)
        changed |= solver.visit(procedure, isCalledOutside(procedure));
  }
  solver.finish();
  return result;
}

} // namespace quern::analysis
