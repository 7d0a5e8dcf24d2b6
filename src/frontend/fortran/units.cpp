#include "frontend/fortran/units.h"

#include "frontend/fortran/entries.h"
#include "frontend/fortran/jumps.h"
#include "frontend/fortran/openmp.h"
#include "frontend/fortran/statements.h"
#include "frontend/fortran/structures.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::frontend {
namespace {

class Units {
public:
  Units(const ParsedFile &file, const Outline &outline, Linker &linker)
      : file_(file), outline_(outline), linker_(linker), expressions_(file, linker) {}

  void translate(const std::vector<Unit> &units) {
    for (const Unit &unit : units)
      declare(unit);
    // A file cannot use a module before it has defined it, nor can a submodule use its ancestor.
    earlierModules_ = outline_.modulesUsed;
    for (const llvm::StringRef module : outline_.modulesDefined)
      earlierModules_.erase(module.split('-').first.str());
    const bool hasSubmodule = llvm::any_of(
        outline_.modulesDefined, [](llvm::StringRef module) { return module.contains('-'); });
    for (const Unit &unit : units) {
      define(unit, {});
      if (declared_.at(&unit).procedure == nullptr && !hasSubmodule)
        earlierModules_.insert(declared_.at(&unit).facts.name);
    }
  }

private:
  struct Declared {
    const Scope *scope = nullptr;
    ScopeFacts facts;
    /// Null for a module and BLOCK DATA.
    ir::Procedure *procedure = nullptr;
  };

  void declare(const Unit &unit) {
    const Scope &scope = file_.scopeOf(unit.end);
    Declared &declared = declared_[&unit] = {&scope, factsOf(scope)};
    const ScopeFacts &facts = declared.facts;
    if (facts.kind) {
      ir::Procedure &procedure = linker_.program().procedures.emplace_back(
          ir::Procedure{facts.name, facts.symbol, *facts.kind, &file_.text().source()});
      procedure.unmodelled = facts.unmodelled;
      procedure.frozen = facts.frozen;
      procedure.escapes = facts.isBindC;
      if (!facts.entries.empty())
        procedure.unmodelled = procedure.frozen = "an ENTRY statement";
      declared.procedure = &procedure;
      linker_.define(procedure, facts.entries);
      if (procedure.kind == ir::ProcedureKind::Internal)
        expressions_.addInternalProcedure(scope, procedure);
    }
    for (const Unit &inner : unit.contained)
      declare(inner);
  }

  /// `interface` has the module and the hidden names of the unit's host.
  void define(const Unit &unit, Linker::Interface interface) {
    const auto &[scope, facts, procedure] = declared_.at(&unit);
    if (procedure == nullptr)
      interface.module = facts.name;
    else
      interface.hidden.insert(facts.names.begin(), facts.names.end());
    expressions_.variables().setModule(interface.module);
    if (file_.text().source().openmp)
      useOriginalVariables(unit);
    const Survey whole = survey(unit);
    expressions_.variables().enter(*scope, facts, whole, procedure);
    for (const Symbol *symbol : facts.boundProcedures)
      escapeIfProcedure(symbol);
    for (const auto &[key, symbol] : facts.overrides)
      linker_.addOverride(key, calleeOf(symbol).value_or(Callee()).symbol);
    for (const Symbol *symbol : whole.evaluated)
      if (escapeIfProcedure(symbol) && procedure != nullptr && procedure->unmodelled.empty())
        procedure->unmodelled = "a call in a declaration";
    escapeAddressed(whole);

    if (procedure != nullptr) {
      std::string_view first = unit.first;
      if (first.empty())
        first = whole.statements.empty() ? unit.end : whole.statements.front();
      procedure->location = file_.locate(first);
      linker_.downcasts().setReach(*procedure,
                                   {earlierModules_, interface.module, interface.hidden});
      escapeHosted(unit, *scope, *procedure);
      markStableDummies(facts, whole, unit);
      addInterface(facts, interface, *procedure);
      if (llvm::is_contained(facts.dummies, nullptr))
        addReturnCode(*procedure);
      for (const Symbol *symbol : facts.setUpOnEntry)
        setUp(symbol, *procedure);
      ir::Block body = translateBody(file_, outline_, unit, whole, expressions_);
      llvm::move(body, std::back_inserter(procedure->body));
      settleJumps(*procedure);
      const auto isProcedure = [&](const Symbol *symbol) { return escapeIfProcedure(symbol); };
      if (!facts.entries.empty() && llvm::none_of(whole.evaluated, isProcedure))
        splitEntries(unit, facts, *procedure, expressions_.variables(), linker_);
    }
    interface.hasRecursiveHost = facts.isRecursive;
    for (const Unit &inner : unit.contained)
      define(inner, interface);
  }

  /// The host's own statements must know which of its variables a call may reach.
  void escapeHosted(const Unit &unit, const Scope &scope, const ir::Procedure &host) {
    for (const Unit &inner : unit.contained) {
      const Survey uses = survey(inner);
      for (const Symbol *symbol : llvm::concat<const Symbol *const>(uses.named, uses.evaluated))
        if (const std::optional<Entity> entity = entityOf(symbol);
            entity && entity->owner == &scope)
          if (const ir::Variable *variable = expressions_.variables().find(symbol);
              variable != nullptr && variable->storage->owner == &host &&
              variable->storage->kind != ir::StorageKind::Constant)
            variable->storage->escapeToInternal();
    }
  }

  void setUp(const Symbol *variable, ir::Procedure &procedure) {
    Code &code = expressions_.code();
    code.location = procedure.location;
    // What is made here belongs to no statement.
    code.offset = 0;
    try {
      const ir::Block block =
          code.nested([&] { initialise(entityOf(variable).value_or(Entity()), expressions_); });
      llvm::append_range(procedure.body, block);
    } catch (const Unmodelled &) {
      procedure.body.push_back({procedure.location, ir::OpaqueStmt{"default initialization"}});
    }
  }

  void markStableDummies(const ScopeFacts &facts, const Mentions &mentions, const Unit &unit) {
    std::set<const Symbol *> changed = mentions.defined;
    for (const Mentions::Argument &argument : mentions.arguments)
      if (const auto callee = calleeOf(argument.procedure);
          !callee || callee->kind != Callee::Kind::PureIntrinsic)
        changed.insert(argument.variable);
    for (const Symbol *symbol : facts.dummies) {
      const std::optional<Entity> dummy = entityOf(symbol);
      if (dummy && dummy->shape.empty() && !dummy->isReshaped() && !dummy->escapes &&
          (dummy->isIntentIn || (unit.contained.empty() && changed.count(symbol) == 0)))
        if (const ir::Variable *variable = expressions_.variables().find(symbol))
          expressions_.variables().markStable(*variable);
    }
  }

  void addInterface(const ScopeFacts &facts, Linker::Interface interface,
                    ir::Procedure &procedure) {
    for (const Symbol *symbol : facts.dummies) {
      if (symbol == nullptr)
        continue;
      const std::size_t position = interface.count++;
      if (const std::optional<Entity> dummy = entityOf(symbol)) {
        procedure.isReshaped |= dummy->isReshaped();
        llvm::append_range(interface.parameters,
                           expressions_.objects().parametersOf(*dummy, position));
      } else if (const ir::Variable *address = expressions_.variables().procedureAddress(symbol)) {
        procedure.isReshaped = true;
        interface.parameters.push_back({std::to_string(position) + "_procedure", address});
      }
    }
    linker_.setInterface(procedure, std::move(interface));
    procedure.result = expressions_.variables().find(facts.result);
  }

  /// To gfortran, a subroutine with alternate returns is a function that says which it takes.
  void addReturnCode(ir::Procedure &procedure) {
    ir::Variable &code = expressions_.variables().temporary("q_return", ReturnCode, 0);
    code.bornAt.reset();
    procedure.result = &code;
    procedure.body.push_back(
        {procedure.location, ir::Assign{ir::ref(&code), ir::integer(0, ReturnCode)}});
  }

  bool escapeIfProcedure(const Symbol *symbol) {
    const std::optional<Callee> callee = calleeOf(symbol);
    if (!callee || callee->kind == Callee::Kind::PureIntrinsic)
      return false;
    linker_.escape(expressions_.targetOf(*callee));
    return true;
  }

  void escapeAddressed(const Mentions &mentions) {
    for (const Symbol *symbol : mentions.addressed)
      expressions_.variables().escape(symbol);
    for (const Mentions::Argument &argument : mentions.arguments)
      if (const auto callee = calleeOf(argument.procedure); callee && callee->name == "loc")
        expressions_.variables().escape(argument.variable);
  }

  const ParsedFile &file_;
  const Outline &outline_;
  Linker &linker_;
  Expressions expressions_;
  std::map<const Unit *, Declared> declared_;
  std::set<std::string> earlierModules_;
};

} // namespace

void translateUnits(const ParsedFile &file, const Outline &outline, Linker &linker) {
  Units(file, outline, linker).translate(outline.units);
}

} // namespace quern::frontend
