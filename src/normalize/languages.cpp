#include "normalize/languages.h"

#include "ir/build.h"
#include "ir/relays.h"
#include "ir/walk.h"
#include "normalize/lending.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::normalize {
namespace {

using ir::Language;

void joinBlocks(ir::Program &program) {
  std::map<std::string, ir::Storage *> blocks;
  for (ir::Storage &storage : program.storages)
    if (storage.kind == ir::StorageKind::Module)
      blocks.emplace(storage.name, &storage);
    else if (storage.kind == ir::StorageKind::Common && storage.source == nullptr)
      blocks.emplace(storage.name.empty() ? "__BLNK__" : storage.name + "_", &storage);
  for (ir::Variable &variable : program.variables) {
    const ir::Storage &own = *variable.storage;
    const auto found = blocks.find(own.name);
    if (own.source == nullptr || own.isLocalToFile || found == blocks.end())
      continue;
    ir::Storage &block = *found->second;
    // In the IR, the parts of a module's variable are blocks of their own. One that has a BIND(C)
    // label in place of gfortran's name has no parts.
    if (llvm::StringRef(block.name).contains("_MOD_") || block.name.empty()) {
      variable.unmodelled = "a variable that Fortran knows by another name";
      continue;
    }
    block.bytes = std::max(block.bytes, own.bytes);
    block.escapes |= own.escapes;
    variable.storage = &block;
    variable.initial.clear();
    variable.initialUnknown = true;
  }
}

bool isNumber(ir::Type type) {
  return type.kind != ir::TypeKind::Character && type.kind != ir::TypeKind::Other;
}

/// A call that has no target, with where it stands.
struct Site {
  ir::Call &call;
  ir::Type result;
  const ir::Source &source;
  ir::Location location;
};

class Joiner {
public:
  explicit Joiner(ir::Program &program) : program_(program) {
    for (ir::Procedure &procedure : program.procedures)
      if (!procedure.isLocalToFile && !procedure.source->isModel && !procedure.symbol.empty() &&
          !ir::isDispatcher(&procedure))
        definitions_.emplace(procedure.symbol, &procedure);
  }

  void linkCallsFrom(Language language) {
    std::vector<Site> sites;
    for (const ir::Procedure &procedure : program_.procedures)
      if (procedure.source->language == language)
        ir::forEachStmt(procedure.body, [&](const ir::Stmt &stmt) {
          ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
            // A Call is made to be given its target later.
            if (const auto *call = expr->as<ir::Call>())
              sites.push_back(
                  {const_cast<ir::Call &>(*call), expr->type, *procedure.source, stmt.location});
          });
        });
    for (const Site &site : sites)
      if (ir::Procedure *callee = calleeOf(site)) {
        // Its own loops know nothing of what the other language passes.
        callee->escapes = true;
        language == Language::Fortran ? linkToC(site, *callee) : linkToFortran(site, *callee);
      }
  }

private:
  ir::Procedure *calleeOf(const Site &site) const {
    const std::string symbol = site.call.name + (site.call.byValue ? "" : "_");
    if (site.call.target != nullptr || definitions_.count(symbol) != 1)
      return nullptr;
    ir::Procedure &callee = *definitions_.find(symbol)->second;
    const bool fits =
        callee.dummies.size() == site.call.arguments.size() &&
        (callee.result != nullptr ? site.result == callee.result->type ||
                                        (site.result == ir::Type() && isNumber(callee.result->type))
                                  : site.result == ir::Type());
    return fits && callee.source->language != site.source.language && callee.unmodelled.empty() &&
                   callee.kind != ir::ProcedureKind::Main
               ? &callee
               : nullptr;
  }

  ir::Procedure &adapterFor(const Site &site) {
    ir::Procedure &adapter = ir::addRelay(program_, site.source, site.location, site.call.name,
                                          site.call.arguments, site.result);
    site.call.target = &adapter;
    return adapter;
  }

  void linkToC(const Site &site, const ir::Procedure &callee) {
    std::vector<ir::ExprPtr> actuals;
    std::vector<std::optional<Loan>> loans;
    for (const auto [position, argument] : llvm::enumerate(site.call.arguments)) {
      const auto *wrapped = argument->as<ir::Intrinsic>();
      const bool isWrapped = wrapped != nullptr && wrapped->spelling == ir::ByAddress;
      const bool isAddress = !site.call.byValue || isWrapped || argument->as<ir::Ref>();
      const ir::ExprPtr &actual =
          actuals.emplace_back(isWrapped ? wrapped->arguments.front() : argument);
      if (callee.dummies[position]->type != (isAddress ? ir::Pointer : actual->type) ||
          !isNumber(actual->type) || actual->as<ir::ProcedureRef>())
        return;
      loans.push_back(isAddress ? std::optional(lending_.of(callee, position)) : std::nullopt);
    }
    if (llvm::is_contained(loans, Loan::Kept))
      return;

    site.call.arguments = std::move(actuals);
    site.call.byValue = false;
    ir::Procedure &adapter = adapterFor(site);
    ir::Call call{.name = callee.symbol, .target = &callee, .byValue = true};
    ir::OpaqueStmt writes{"what the C function writes"};
    for (const auto [dummy, loan] : llvm::zip(adapter.dummies, loans)) {
      const ir::ExprPtr place = ir::forwarded(*dummy);
      call.arguments.push_back(loan ? ir::make(ir::Pointer, ir::Unary{ir::UnaryOp::Address, place})
                                    : ir::unary(ir::UnaryOp::Parentheses, place));
      if (loan == Loan::Written)
        writes.writes.push_back(place);
    }
    adapter.body = {ir::yield(adapter, ir::make(site.result, std::move(call)))};
    // It never runs. It tells the adapter's summary, which does not follow pointers.
    if (!writes.writes.empty())
      adapter.body.push_back(
          {site.location, ir::If{ir::logical(false), {{site.location, std::move(writes)}}}});
  }

  void linkToFortran(const Site &site, const ir::Procedure &callee) {
    const auto isValue = [](const ir::Variable *dummy) {
      return dummy->storage->name == ir::ByValue;
    };
    for (const auto [dummy, argument] : llvm::zip(callee.dummies, site.call.arguments))
      if (dummy->origin || !isNumber(dummy->type) ||
          argument->type != (isValue(dummy) ? dummy->type : ir::Pointer))
        return;

    ir::Procedure &adapter = adapterFor(site);
    ir::Call call{.name = callee.symbol, .target = &callee, .byValue = true};
    for (const auto [own, dummy] : llvm::zip(adapter.dummies, callee.dummies)) {
      if (isValue(dummy)) {
        call.arguments.push_back(ir::forwarded(*own));
        continue;
      }
      ir::Storage &storage = program_.storages.emplace_back(
          ir::Storage{.kind = ir::StorageKind::Pointee, .owner = &adapter});
      const ir::Variable &pointee =
          program_.variables.emplace_back(ir::Variable{dummy->name, dummy->type, {}, &storage});
      adapter.variables.push_back(&pointee);
      call.arguments.push_back(ir::make(dummy->type, ir::Ref{&pointee, {}, ir::ref(own)}));
    }
    adapter.body = {ir::yield(adapter, ir::make(site.result, std::move(call)))};
  }

  ir::Program &program_;
  std::multimap<std::string, ir::Procedure *> definitions_;
  Lending lending_;
};

} // namespace

void joinLanguages(ir::Program &program) {
  joinBlocks(program);
  Joiner joiner(program);
  // In this order, a pointer that C hands on to Fortran counts as kept.
  joiner.linkCallsFrom(Language::Fortran);
  joiner.linkCallsFrom(Language::C);
}

} // namespace quern::normalize
