#include "frontend/fortran/entries.h"

#include "frontend/fortran/parse_tree.h"
#include "frontend/fortran/phrases.h"
#include "ir/build.h"

#include <flang/Semantics/scope.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace quern::frontend {
namespace {

namespace semantics = Fortran::semantics;
using ir::StorageKind;

constexpr ir::Type Selector{ir::TypeKind::Integer, 4};

struct Entry {
  std::string name;
  std::string symbol;
  std::vector<const ir::Variable *> dummies;
  /// Counts the ENTRY statements in the execution part from 1. It is 0 for the start of that part.
  std::int64_t number = 0;
};

std::int64_t numberOf(const std::string &name, const Unit &unit) {
  std::int64_t number = 0;
  for (const parser::ExecutionPartConstruct &part : unit.execution->v)
    if (const auto *entry = std::get_if<parser::Statement<Boxed<parser::EntryStmt>>>(&part.u)) {
      ++number;
      if (std::get<parser::Name>(entry->statement.value().t).ToString() == name)
        return number;
    }
  return 0;
}

/// Returns false if one is not plain.
template <typename Symbols>
bool addDummies(const Symbols &symbols, Variables &variables, Entry &entry) {
  return llvm::all_of(symbols, [&](const Symbol *symbol) {
    const std::optional<Entity> dummy = entityOf(symbol);
    const ir::Variable *variable =
        dummy && !dummy->isReshaped() && !dummy->isValue && !dummy->isStructure
            ? variables.find(symbol)
            : nullptr;
    entry.dummies.push_back(variable);
    return variable != nullptr && variable->unmodelled.empty() && !variable->origin;
  });
}

/// Empty if some entry is not plain.
std::vector<Entry> entriesOf(const Unit &unit, const ScopeFacts &facts,
                             const ir::Procedure &procedure, Variables &variables) {
  std::vector<Entry> entries{{procedure.name, procedure.symbol}};
  if (!addDummies(facts.dummies, variables, entries.front()))
    return {};
  const Scope &scope = variables.scope();
  for (const auto &[name, symbol] : scope.parent()) {
    const auto *details = symbol->detailsIf<semantics::SubprogramDetails>();
    if (details == nullptr || details->entryScope() != &scope)
      continue;
    const Callee callee = calleeOf(&*symbol).value_or(Callee());
    const auto result = details->isFunction() ? entityOf(&details->result()) : std::nullopt;
    const bool resultsAgree =
        procedure.result == nullptr
            ? !result
            : result && result->shape.empty() && result->type == procedure.result->type;
    Entry &entry = entries.emplace_back(
        Entry{name.ToString(), callee.symbol, {}, numberOf(name.ToString(), unit)});
    if (callee.symbol.empty() || !callee.obstacle.empty() || !resultsAgree ||
        symbol->attrs().test(semantics::Attr::BIND_C) ||
        !addDummies(details->dummyArgs(), variables, entry))
      return {};
  }
  return entries;
}

class Splitter {
public:
  Splitter(ir::Procedure &body, Linker &linker) : body_(body), linker_(linker) {}

  void split(const std::vector<Entry> &entries) {
    for (const Entry &entry : entries)
      dummies_.insert_range(entry.dummies);
    linker_.undefine(body_);
    for (const Entry &entry : entries)
      addWayIn(entry);

    const ir::Variable *selector = addVariable(body_, "q_entry", Selector, StorageKind::Dummy);
    std::vector<const ir::Variable *> all{selector};
    llvm::append_range(all, dummies_);
    body_.dummies.clear();
    setDummies(body_, all);
    body_.symbol.clear();
    body_.unmodelled.clear();
    body_.isReshaped = true;
    addJumps(ir::ref(selector));
  }

private:
  ir::Variable *addVariable(const ir::Procedure &owner, const std::string &name, ir::Type type,
                            StorageKind kind) {
    ir::Program &program = linker_.program();
    ir::Storage &storage = program.storages.emplace_back(
        ir::Storage{kind, name, kind == StorageKind::Dummy ? 0 : type.bytes, &owner});
    return &program.variables.emplace_back(ir::Variable{name, type, {}, &storage});
  }

  void setDummies(ir::Procedure &procedure, const std::vector<const ir::Variable *> &dummies) {
    Linker::Interface interface;
    for (const ir::Variable *dummy : dummies)
      interface.parameters.push_back({std::to_string(interface.count++), dummy});
    linker_.setInterface(procedure, std::move(interface));
  }

  void addWayIn(const Entry &entry) {
    ir::Procedure &way = linker_.program().procedures.emplace_back(
        ir::Procedure{entry.name, entry.symbol, body_.kind, body_.source, body_.location});
    std::map<const ir::Variable *, const ir::Variable *> own;
    ir::Call call{body_.name, &body_, {ir::integer(entry.number, Selector)}};
    for (const ir::Variable *dummy : dummies_) {
      const bool isPassed = llvm::is_contained(entry.dummies, dummy);
      ir::Type type = dummy->type;
      if (!isPassed)
        type.bytes = std::max<std::int64_t>(type.bytes, 1);
      ir::Variable *copy = addVariable(way, dummy->name, type,
                                       isPassed ? StorageKind::Dummy : StorageKind::Automatic);
      if (dummy->isArray())
        copy->shape = {{ir::integer(1), isPassed ? nullptr : ir::integer(1)}};
      // The bounds of other absent arguments may read it.
      else if (!isPassed && type.kind == ir::TypeKind::Integer)
        way.body.push_back({way.location, ir::Assign{ir::ref(copy), ir::integer(1, type)}});
      call.arguments.push_back(ir::ref(own[dummy] = copy));
    }
    if (body_.result == nullptr) {
      way.body.push_back({way.location, ir::CallStmt{ir::make({}, std::move(call))}});
    } else {
      const ir::Type type = body_.result->type;
      way.result = addVariable(way, "q_result", type, StorageKind::Automatic);
      way.body.push_back(
          {way.location, ir::Assign{ir::ref(way.result), ir::make(type, std::move(call))}});
    }
    std::vector<const ir::Variable *> dummies;
    dummies.reserve(entry.dummies.size());
    for (const ir::Variable *dummy : entry.dummies)
      dummies.push_back(own.at(dummy));
    linker_.define(way, {});
    setDummies(way, dummies);
  }

  /// The body has one opaque jump to all its ENTRY statements.
  void addJumps(const ir::ExprPtr &selector) {
    const auto any = llvm::find_if(body_.body, [](const ir::Stmt &stmt) {
      const auto *opaque = stmt.as<ir::OpaqueStmt>();
      return opaque != nullptr && opaque->what == Phrase<parser::EntryStmt>;
    });
    if (any == body_.body.end())
      return;
    ir::Block jumps;
    std::int64_t number = 0;
    for (const ir::LabelId label : any->as<ir::OpaqueStmt>()->jumps)
      jumps.push_back({any->location, ir::If{ir::binary(ir::BinaryOp::Equal, selector,
                                                        ir::integer(++number, Selector)),
                                             {{any->location, ir::Goto{label}}}}});
    body_.body.insert(body_.body.erase(any), jumps.begin(), jumps.end());
  }

  ir::Procedure &body_;
  Linker &linker_;
  llvm::SetVector<const ir::Variable *> dummies_;
};

} // namespace

void splitEntries(const Unit &unit, const ScopeFacts &facts, ir::Procedure &procedure,
                  Variables &variables, Linker &linker) {
  if (!facts.unmodelled.empty() || facts.isBindC || procedure.isReshaped)
    return;
  if (const std::vector<Entry> entries = entriesOf(unit, facts, procedure, variables);
      !entries.empty())
    Splitter(procedure, linker).split(entries);
}

} // namespace quern::frontend
