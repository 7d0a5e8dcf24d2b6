// Renames scalars by their reaching definitions.
//
//   t = 1/a(i, j); b(i, j) = t*c          t differs between lanes
//   t = dt/2;      d(i, j) = t*c          t_2 does not
#include "ir/build.h"
#include "ir/walk.h"
#include "plan/lanes/form.h"

#include <llvm/ADT/IntEqClasses.h>

namespace quern::plan {
namespace {

/// Walks the body twice: first to join the definitions that one read may see, then to rename.
class Splitter {
public:
  explicit Splitter(Form &form) : form_(form) {}

  void run() {
    walk(form_.body);
    for (const unsigned read : reads_)
      join(read);
    isRenaming_ = true;
    count_ = 0;
    current_.clear();
    entries_.clear();
    walk(form_.body);
  }

private:
  /// For each scalar, the value that it has: that of an assignment, or of a meeting of paths.
  using State = std::map<const ir::Variable *, unsigned>;

  unsigned addValue() {
    if (!isRenaming_) {
      inputs_.emplace_back();
      classes_.grow(count_ + 1);
    }
    return count_++;
  }

  unsigned valueOf(const ir::Variable *scalar) {
    if (const auto found = current_.find(scalar); found != current_.end())
      return found->second;
    if (!entries_.contains(scalar))
      entries_[scalar] = addValue();
    return entries_[scalar];
  }

  void join(unsigned read) {
    for (std::vector<unsigned> pending{read}; !pending.empty();) {
      const unsigned value = pending.back();
      pending.pop_back();
      classes_.join(read, value);
      llvm::append_range(pending, std::exchange(inputs_[value], {}));
    }
  }

  [[nodiscard]] bool isSplit(const ir::Variable *scalar) const {
    return scalar != form_.index && form_.scalars.contains(scalar);
  }

  const ir::Variable *name(const ir::Variable *scalar, unsigned value) {
    if (!isRenaming_)
      return scalar;
    const ir::Variable *&web = names_[classes_.findLeader(value)];
    if (web == nullptr)
      web = form_.addScalar(scalar->name, scalar->type);
    if (form_.lasting.contains(scalar))
      form_.lasting.insert(web);
    return web;
  }

  ir::ExprPtr read(const ir::ExprPtr &expr) {
    const ir::Variable *scalar = scalarOf(expr);
    if (!isSplit(scalar))
      return ir::mapOperands(expr, [&](const ir::ExprPtr &operand) { return read(operand); });
    return ir::ref(name(scalar, reads_.emplace_back(valueOf(scalar))));
  }

  const ir::Variable *write(const ir::Variable *scalar) {
    return name(scalar, current_[scalar] = addValue());
  }

  /// A place where paths through `code` meet.
  State meeting(llvm::ArrayRef<ir::Stmt> code) {
    State state;
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      if (const ir::Variable *scalar = scalarSetBy(stmt);
          isSplit(scalar) && !state.contains(scalar))
        state[scalar] = addValue();
    });
    return state;
  }

  void arrive(const State &meeting) {
    for (const auto &[scalar, value] : meeting) {
      const unsigned input = valueOf(scalar);
      inputs_[value].push_back(input);
    }
  }

  void leave(const State &meeting) {
    for (const auto &[scalar, value] : meeting)
      current_[scalar] = value;
  }

  void walk(ir::Block &code) {
    for (const ir::Stmt &stmt : code)
      if (const auto *label = stmt.as<ir::Label>())
        labels_[label->id] = meeting(code);
    for (ir::Stmt &stmt : code)
      std::visit([&](auto &node) { walk(node, stmt); }, stmt.node);
  }

  void walk(ir::Assign &node, const ir::Stmt & /*stmt*/) {
    node.value = read(node.value);
    const ir::Variable *scalar = scalarOf(node.target);
    node.target = isSplit(scalar) ? ir::ref(write(scalar)) : read(node.target);
  }

  void walk(ir::If &node, const ir::Stmt &stmt) {
    node.condition = read(node.condition);
    const State before = current_;
    const State after = meeting(stmt);
    for (ir::Block *side : {&node.then, &node.otherwise}) {
      walk(*side);
      arrive(after);
      current_ = before;
    }
    leave(after);
  }

  void repeat(ir::Block &body, llvm::function_ref<void()> test) {
    const State head = meeting(body);
    arrive(head);
    leave(head);
    test();
    walk(body);
    arrive(head);
    leave(head);
  }

  void walk(ir::Loop &node, const ir::Stmt & /*stmt*/) {
    const auto readBounds = [&] {
      node.upper = read(node.upper);
      node.step = read(node.step);
    };
    node.lower = read(node.lower);
    if (!node.retests)
      readBounds();
    const ir::Variable *index = node.index;
    node.index = write(index);
    repeat(node.body, [&] {
      read(ir::ref(index));
      if (node.retests)
        readBounds();
    });
  }

  void walk(ir::While &node, const ir::Stmt & /*stmt*/) {
    repeat(node.body, [&] { node.condition = read(node.condition); });
  }

  void walk(ir::Goto &node, const ir::Stmt & /*stmt*/) { arrive(labels_.at(node.target)); }

  void walk(ir::Label &node, const ir::Stmt & /*stmt*/) {
    arrive(labels_.at(node.id));
    leave(labels_.at(node.id));
  }

  template <typename Node> void walk(Node & /*node*/, const ir::Stmt & /*stmt*/) {}

  Form &form_;
  bool isRenaming_ = false;
  unsigned count_ = 0;
  std::vector<std::vector<unsigned>> inputs_;
  std::vector<unsigned> reads_;
  llvm::IntEqClasses classes_;
  State current_;
  State entries_;
  std::map<ir::LabelId, State> labels_;
  std::map<unsigned, const ir::Variable *> names_;
};

void dropUnread(Form &form) {
  std::set<const ir::Variable *> read = form.lasting;
  const auto isDead = [&](const ir::Stmt &stmt) {
    const ir::Variable *target = scalarSetBy(stmt);
    return stmt.as<ir::Assign>() != nullptr && form.scalars.contains(target) &&
           !read.contains(target);
  };
  for (std::size_t known = SIZE_MAX; std::exchange(known, read.size()) != read.size();)
    ir::forEachStmt(form.body, [&](const ir::Stmt &stmt) {
      if (stmt.as<ir::Loop>() != nullptr)
        read.insert(scalarSetBy(stmt));
      if (!isDead(stmt))
        forEachScalarRead(stmt, [&](const ir::Variable *scalar) { read.insert(scalar); });
    });
  std::erase_if(form.body, isDead);
  ir::editEachStmt(form.body, [&](ir::Stmt &stmt) {
    for (ir::Block *block : blocksOf(stmt))
      std::erase_if(*block, isDead);
  });
}

/// A scalar that is only ever given one constant stands for it.
void noteConstants(Form &form) {
  std::map<const ir::Variable *, int> definitions;
  ir::forEachStmt(form.body, [&](const ir::Stmt &stmt) { ++definitions[scalarSetBy(stmt)]; });
  ir::forEachStmt(form.body, [&](const ir::Stmt &stmt) {
    const ir::Variable *scalar = scalarSetBy(stmt);
    if (const auto *assign = stmt.as<ir::Assign>();
        assign != nullptr && form.scalars.contains(scalar) && definitions[scalar] == 1 &&
        scalar->type.kind == ir::TypeKind::Integer)
      if (const auto constant =
              form.algebra.value(ir::convert(assign->value, scalar->type)).constant())
        form.algebra.known[scalar] = *constant;
  });
}

/// Replaces the scalars that only copy shared ones. Returns null if any other is left.
ir::ExprPtr inSharedTerms(const ir::ExprPtr &expr, const Form &form, int depth = 0) {
  constexpr int MostCopies = 16;
  bool isShared = depth < MostCopies;
  const ir::Variable *scalar = scalarOf(expr);
  if (!form.scalars.contains(scalar)) {
    isShared &= scalar != nullptr
                    ? !form.reduced.contains(scalar)
                    : expr->as<ir::IntLiteral>() != nullptr ||
                          expr->as<ir::Intrinsic>() != nullptr || form.algebra.isArithmetic(*expr);
    const ir::ExprPtr result = ir::mapOperands(expr, [&](const ir::ExprPtr &operand) {
      const ir::ExprPtr shared = inSharedTerms(operand, form, depth);
      isShared &= shared != nullptr;
      return shared;
    });
    return isShared ? result : nullptr;
  }
  std::vector<const ir::Assign *> definitions;
  ir::forEachStmt(form.body, [&](const ir::Stmt &stmt) {
    if (scalarSetBy(stmt) == scalar)
      definitions.push_back(stmt.as<ir::Assign>());
  });
  return isShared && definitions.size() == 1 && definitions[0] != nullptr
             ? inSharedTerms(ir::convert(definitions[0]->value, scalar->type), form, depth + 1)
             : nullptr;
}

} // namespace

void splitScalars(Form &form) {
  for (auto &[array, room] : form.arrays) {
    if (room.sharing)
      continue;
    room.bytes = inSharedTerms(room.bytes, form);
    if (!room.bytes)
      refuseLanes("'" + array->name + "', whose size may differ between iterations");
  }
  Splitter(form).run();
  dropUnread(form);
  noteConstants(form);
}

} // namespace quern::plan
