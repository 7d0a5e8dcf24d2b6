// Collects the statements of one function, with the temporaries and labels that they need.
#pragma once

#include "frontend/c/linker.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quern::frontend::c {

/// Thrown where the IR cannot say exactly what the source does. The statement becomes opaque.
struct Unsupported {
  /// A noun phrase: "a bit-field".
  std::string what;
};

class Builder {
public:
  Builder(Linker &linker, ir::Procedure &procedure) : linker_(linker), procedure_(procedure) {}

  /// The statement of the source that code is being made for.
  struct Position {
    ir::Location location;
    std::size_t offset = 0;
  } position;

  template <typename Node> void emit(Node node) {
    block_->push_back({position.location, std::move(node)});
  }
  void append(ir::Block code);
  /// What `make` emits, which goes nowhere else.
  ir::Block collect(llvm::function_ref<void()> make);
  /// Leaves out an empty branch, and the test if both are.
  void branch(const ir::ExprPtr &condition, ir::Block then, ir::Block otherwise = {});
  /// Evaluates `value` for its effects.
  void drop(const ir::ExprPtr &value);

  ir::LabelId label() { return ++labels_; }
  ir::Variable &local(std::string name, ir::Type type, ir::StorageKind kind);
  /// A Ref to a new scalar.
  ir::ExprPtr temporary(ir::Type type);
  /// An expression that keeps the value that `value` has now.
  ir::ExprPtr save(const ir::ExprPtr &value);
  /// The variable that lends its name and type to Refs with a base.
  const ir::Variable *pointee(const std::string &name, ir::Type type);

  /// Tells the linker of operands that C may evaluate in any order, if there are calls among them.
  class Operands {
  public:
    explicit Operands(Builder &builder) : builder_(builder), start_(builder.block_->size()) {}
    /// Ends an operand: the statements emitted since the last one, and then `values`.
    void add(std::vector<ir::ExprPtr> values);
    void finish();

  private:
    Builder &builder_;
    std::size_t start_;
    std::vector<std::pair<std::size_t, std::vector<ir::ExprPtr>>> ends_;
  };

private:
  Linker &linker_;
  ir::Procedure &procedure_;
  ir::Block *block_ = &procedure_.body;
  ir::LabelId labels_ = 0;
  int temporaries_ = 0;
  std::map<std::tuple<std::string, ir::TypeKind, std::int64_t>, const ir::Variable *> pointees_;
};

} // namespace quern::frontend::c
