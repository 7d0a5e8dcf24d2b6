// Holds what the files of a program share, and ties their procedures together at the end.
#pragma once

#include "frontend/fortran/downcasts.h"
#include "frontend/fortran/frontend.h"
#include "ir/program.h"

#include <map>

namespace quern::frontend {

class Linker {
public:
  /// A procedure as a reference names it: by its symbol, or directly if it is internal.
  struct Target {
    std::string symbol;
    ir::Procedure *internal = nullptr;
    bool isPrivate = false;
  };

  /// One of the dummies that a procedure has in the IR. The key is the position of the dummy
  /// argument in the source, followed by the component or the bound that this one stands for.
  struct Parameter {
    std::string key;
    const ir::Variable *variable = nullptr;
    /// It is passed even if nothing uses it.
    bool isFixed = true;
  };
  /// All that a call could pass. Only what its callee asks for is kept.
  struct Arguments {
    struct Value {
      std::string key;
      ir::ExprPtr value;
      /// It is a scalar with a Storage of its own, so it cannot be the start of an array.
      bool isLone = false;
      /// The dummy has the VALUE attribute.
      bool isValue = false;
    };

    std::vector<Value> values;
    /// How many dummy arguments the call expects in the source.
    std::size_t count = 0;
    bool isReshaped = false;
    /// The last argument is a function's result.
    bool hasResult = false;
    /// By key.
    std::map<std::string, Downcasts::Object> polymorphic;
  };
  /// What is known of a procedure once its scope has been entered.
  struct Interface {
    std::vector<Parameter> parameters;
    std::size_t count = 0;
    /// The module that it is in, and the names by which it cannot reach that module's variables.
    std::string module;
    std::set<std::string> hidden;
    /// Its address does not tell which call of its host it belongs to.
    bool hasRecursiveHost = false;
  };

  Linker(ir::Program &program, Regrouping regrouping)
      : program_(program), regrouping_(std::move(regrouping)) {}

  ir::Program &program() { return program_; }
  Downcasts &downcasts() { return downcasts_; }
  [[nodiscard]] std::int64_t regroupedBytes(const ir::Source &source) const {
    return regrouping_ ? regrouping_(source) : INT64_MAX;
  }
  ir::Storage &commonBlock(const std::string &name);
  /// Holds for all the variables in the block, whatever their own scopes say.
  void markThreadPrivate(const ir::Storage &block) { threadPrivate_.insert(&block); }
  /// A module's entity as the module itself declares it, or null. Its users take copies.
  [[nodiscard]] const ir::Variable *moduleVariable(const std::string &symbol) const;
  void defineModuleVariable(const std::string &symbol, const ir::Variable &variable,
                            bool sharesStorage);
  [[nodiscard]] bool sharesStorage(const std::string &symbol) const {
    return sharing_.count(symbol) != 0;
  }
  /// The one Storage for a component or a bound of a module's variable, made like `first`.
  ir::Storage &moduleStorage(const std::string &key, const ir::Storage &first);
  /// Notes that any procedure of `module` reaches the variable, or a part of it, through `name`.
  void addModulePart(const ir::Variable &variable, std::string module, std::string name);

  /// `entries` are further symbols that lead into the procedure.
  void define(ir::Procedure &procedure, const std::vector<std::string> &entries);
  /// No symbol leads to it any more.
  void undefine(const ir::Procedure &procedure);
  void setInterface(ir::Procedure &procedure, Interface interface);
  /// A Call or a ProcedureRef, whose target is set by `finish`. A subroutine call has no type.
  ir::ExprPtr call(std::string name, Target target, std::optional<ir::Type> type,
                   Arguments arguments);
  /// With a `type`, it is only the procedure's address.
  ir::ExprPtr procedureRef(std::string name, Target target, ir::Type type = {});
  /// A call of the procedure at `address`. `finish` gives its dispatcher a branch for each that
  /// fits.
  ir::ExprPtr indirectCall(const ir::Variable &address, std::optional<ir::Type> type,
                           Arguments arguments, const ir::Source &source, ir::Location location);
  /// The extent of one dimension of a function's result. It stays opaque unless `finish` can tell
  /// it from `arguments`, which lack the result.
  ir::ExprPtr resultExtent(Target target, Arguments arguments, std::size_t dimension);
  void escape(Target target);
  /// Notes one of the procedures that a call of the binding with this key may lead to.
  void addOverride(const std::string &key, std::string symbol) {
    overrides_[key].insert(std::move(symbol));
  }

  /// Resolves references, shares initial values and lists the variables of each procedure.
  /// `hasAllTypes` says that no code that was not read defines a derived type.
  void finish(bool hasAllTypes);

private:
  struct Definition {
    ir::Procedure *procedure = nullptr;
    bool isEntry = false;
  };
  struct Reference {
    std::shared_ptr<ir::Expr> expr;
    Target target;
    bool isFunction = false;
    Arguments arguments;
  };

  struct ResultExtent {
    Reference call;
    std::size_t dimension = 0;
  };

  [[nodiscard]] std::vector<Definition> definitionsOf(const Target &target) const;
  [[nodiscard]] ir::Procedure *targetOf(const Reference &reference) const;
  /// Sets the target and the arguments for the dummies that the callee has so far.
  void resolve(const Reference &reference);
  void resolve(const ResultExtent &extent) const;
  /// Says how a call of a procedure that no Fortran defines passes its arguments.
  static void describeForeign(const Reference &reference);
  void addBranches();
  /// Returns whether some procedure has gained a dummy.
  bool addUsedParameters();
  void offerModuleParts(ir::Procedure &procedure) const;

  ir::Program &program_;
  Regrouping regrouping_;
  Downcasts downcasts_;
  std::map<std::string, std::set<std::string>> overrides_;
  std::vector<ResultExtent> resultExtents_;
  std::map<std::string, ir::Storage *> commonBlocks_;
  std::set<const ir::Storage *> threadPrivate_;
  std::map<std::string, const ir::Variable *> moduleVariables_;
  std::map<std::string, std::vector<Definition>> definitions_;
  std::vector<ir::Procedure *> procedures_;
  std::vector<Reference> references_;
  std::vector<Target> escaping_;
  /// Each dispatcher, with what it passes on.
  std::vector<std::pair<ir::Procedure *, Arguments>> dispatchers_;
  std::set<std::string> sharing_;
  std::map<std::string, ir::Storage *> moduleStorages_;
  std::map<const ir::Variable *, std::pair<std::string, std::string>> moduleParts_;
  std::map<const ir::Procedure *, Interface> interfaces_;
};

} // namespace quern::frontend
