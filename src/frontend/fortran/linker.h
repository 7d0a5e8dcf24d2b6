// Holds what the files of a program share, and ties their procedures together at the end.
#pragma once

#include "ir/program.h"

#include <map>

namespace quern::frontend {

class Linker {
public:
  /// A procedure as a reference names it: by its symbol, or directly if it is internal.
  struct Target {
    std::string symbol;
    ir::Procedure *internal = nullptr;
  };

  explicit Linker(ir::Program &program) : program_(program) {}

  ir::Program &program() { return program_; }
  ir::Storage &commonBlock(const std::string &name);
  /// A module's entity as the module itself declares it, or null. Its users take copies.
  [[nodiscard]] const ir::Variable *moduleVariable(const std::string &symbol) const;
  void defineModuleVariable(const std::string &symbol, const ir::Variable &variable);

  /// `entries` are further symbols that lead into the procedure.
  void define(ir::Procedure &procedure, const std::vector<std::string> &entries);
  /// A Call or a ProcedureRef, whose target is set by `finish`. A subroutine call has no type.
  ir::ExprPtr call(std::string name, Target target, std::optional<ir::Type> type,
                   std::vector<ir::ExprPtr> arguments);
  ir::ExprPtr procedureRef(std::string name, Target target);
  void escape(Target target);

  /// Resolves references, shares initial values and lists the variables of each procedure.
  void finish();

private:
  struct Definition {
    ir::Procedure *procedure = nullptr;
    bool isEntry = false;
  };
  struct Reference {
    std::shared_ptr<ir::Expr> expr;
    Target target;
    bool isFunction = false;
  };

  [[nodiscard]] std::vector<Definition> definitionsOf(const Target &target) const;
  void resolve(const Reference &reference) const;

  ir::Program &program_;
  std::map<std::string, ir::Storage *> commonBlocks_;
  std::map<std::string, const ir::Variable *> moduleVariables_;
  std::map<std::string, std::vector<Definition>> definitions_;
  std::vector<ir::Procedure *> procedures_;
  std::vector<Reference> references_;
  std::vector<Target> escaping_;
};

} // namespace quern::frontend
