// Joins the files of a C program: what a name refers to is known only when all have been read.
#pragma once

#include "frontend/c/order.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace quern::frontend::c {

/// A function, or a variable outside any function.
struct Symbol {
  std::string name;
  /// Null if it has external linkage.
  const ir::Source *file = nullptr;

  auto operator<=>(const Symbol &) const = default;
};

class Linker {
public:
  explicit Linker(ir::Program &program) : program_(program) {}

  ir::Program &program() { return program_; }

  /// Gives one file's view of a global its storage. Only a definition has an initial value.
  void declare(const Symbol &symbol, ir::Variable &variable, const ir::Source &source);
  /// `isCallable` is false if a call by its name may run another body, or pass more arguments.
  void define(const Symbol &symbol, ir::Procedure &procedure, bool isCallable);
  /// Notes that the program names the function.
  void mention(const Symbol &symbol);
  /// Notes that the function or variable can be reached in ways that the IR does not show.
  void escape(const Symbol &symbol) { escaping_.insert(symbol); }
  /// Notes that a pointer may hold the function. `signature` is its result and then its parameters.
  void takeAddress(const Symbol &symbol, std::vector<ir::Type> signature) {
    addressed_.insert({symbol, std::move(signature)});
  }
  void noteUnsequenced(Unsequenced operands) { unsequenced_.push_back(std::move(operands)); }

  /// A Call, or a ProcedureRef, whose target `finish` fills in.
  ir::ExprPtr reference(const Symbol &symbol, ir::Expr expr);
  /// A call through the pointer that is its first argument. `finish` gives its dispatcher a branch
  /// for each function that fits.
  ir::ExprPtr indirectCall(ir::Expr expr, const ir::Source &source, ir::Location location);
  /// An Intrinsic, which `finish` turns into a Call if the program could tell the difference.
  ir::ExprPtr mathCall(ir::Expr expr);

  void finish();
  /// Takes their targets from the calls whose order matters and is not fixed.
  void settleOrder();

private:
  struct Definition {
    ir::Procedure *procedure;
    bool isCallable;
  };
  struct Reference {
    std::shared_ptr<ir::Expr> expr;
    Symbol symbol;
  };

  void resolve(const Reference &reference);
  void settleMathCalls();
  void settleEscapes();
  void addBranches(ir::Procedure &dispatcher);

  ir::Program &program_;
  std::map<Symbol, std::vector<ir::Variable *>> globals_;
  std::multimap<Symbol, Definition> definitions_;
  std::vector<ir::Procedure *> procedures_;
  std::set<Symbol> mentioned_;
  std::set<Symbol> escaping_;
  llvm::MapVector<Symbol, std::vector<ir::Type>, std::map<Symbol, unsigned>> addressed_;
  std::vector<ir::Procedure *> dispatchers_;
  std::vector<Reference> references_;
  std::vector<std::shared_ptr<ir::Expr>> mathCalls_;
  std::vector<Unsequenced> unsequenced_;
};

/// An argument as a Call that passes values takes it.
ir::ExprPtr byValue(const ir::ExprPtr &argument);

} // namespace quern::frontend::c
