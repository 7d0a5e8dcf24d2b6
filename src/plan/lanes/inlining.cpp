// Copies an iteration with its callees, and unrolls their short loops.
#include "ir/build.h"
#include "ir/relays.h"
#include "ir/temporaries.h"
#include "ir/walk.h"
#include "plan/lanes/form.h"
#include "plan/outlining.h"

#include <llvm/Support/SaveAndRestore.h>

namespace quern::plan {
namespace {

using analysis::Extent;
using analysis::LoopFacts;
using analysis::Role;
using ir::BinaryOp;
using ir::ExprPtr;
using ir::StorageKind;

/// The host compiler takes about a second for a thousand statements of vector code.
constexpr std::int64_t MostStatements = 4000;
constexpr std::int64_t MostUnrolledTrips = 8;
constexpr std::int64_t MostUnrolledStatements = 160;

bool sets(llvm::ArrayRef<ir::Stmt> code, const ir::Variable *scalar) {
  bool found = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) { found |= scalarSetBy(stmt) == scalar; });
  return found;
}

bool isOfScalars(const ExprPtr &expr) {
  return expr->as<ir::Ref>() != nullptr ? scalarOf(expr) != nullptr
                                        : llvm::all_of(ir::operands(*expr), isOfScalars);
}

bool compares(BinaryOp op, std::int64_t difference) {
  return difference < 0 ? op <= BinaryOp::LessEqual || op == BinaryOp::NotEqual
         : difference > 0
             ? op >= BinaryOp::NotEqual
             : op == BinaryOp::LessEqual || op == BinaryOp::Equal || op == BinaryOp::GreaterEqual;
}

class Inliner {
public:
  Inliner(const ir::Procedure &host, const LoopFacts &facts, const LoopFacts &outer, Form &form)
      : host_(host), facts_(facts), outer_(outer), form_(form), algebra_(form.algebra) {}

  void run(const ir::Loop &loop) {
    form_.index = form_.addScalar(loop.index->name, loop.index->type);
    index_ = keyOf(*loop.index);
    roots_[index_] = form_.index;
    into_ = &form_.body;
    for (const analysis::Sharing &sharing : facts_.sharings)
      begin(sharing);
    add(loop.body);
    if (sets(form_.body, form_.index))
      refuseLanes("an assignment to its index");
    for (const ir::Variable *constant : constants_)
      algebra_.known.erase(constant);
  }

private:
  using Key = std::pair<const ir::Storage *, std::int64_t>;

  /// How a variable of the user's lies in one of the form's.
  struct View {
    const ir::Variable *root = nullptr;
    /// The subscripts in `root` of its first element.
    std::vector<ExprPtr> start;
    std::vector<ir::Dimension> shape;
  };

  struct Frame {
    const ir::Procedure *callee = nullptr;
    ir::LabelId end = 0;
    /// The views of its arrays are right only while these keep their values.
    std::set<const ir::Variable *> fixed;
  };

  static Key keyOf(const ir::Variable &variable) { return {variable.storage, variable.offset}; }

  void emit(ir::Stmt stmt) {
    if (++size_ > MostStatements)
      refuseLanes("too many statements");
    stmt.location = location_;
    into_->push_back(std::move(stmt));
  }

  void begin(const analysis::Sharing &sharing) {
    const ir::Variable &variable = *sharing.variable;
    if (sharing.role == Role::Redirected) {
      const View &leader = view(*sharing.leader);
      if (form_.owns(leader.root))
        emit(ir::assign(ir::ref(view(variable).root),
                        ir::make(ir::Pointer, ir::Unary{ir::UnaryOp::Address,
                                                        ir::ref(leader.root, leader.start)})));
      else
        refuseLanes("a reduction through a pointer");
    } else if (!isFolded(sharing) && sharing.isScalar && sharing.readsInitial &&
               view(variable).root != form_.index) {
      emit(ir::assign(ir::ref(view(variable).root), ir::ref(&variable)));
    }
  }

  Frame *frameOf(const ir::Storage &storage) {
    const auto found =
        llvm::find_if(frames_, [&](const Frame &frame) { return frame.callee == storage.owner; });
    return found != frames_.end() ? &*found : nullptr;
  }

  const ir::Variable *sharedRoot(const ir::Variable &variable) {
    const ir::Variable *named = hostVariable(variable, host_);
    const ir::Variable &root = named != nullptr ? *named : variable;
    for (const auto &[key, other] : roots_)
      if (key.first == root.storage && Extent::of(*other).overlaps(Extent::of(root)))
        refuseLanes("two names for the same memory");
    for (const LoopFacts *facts : {&facts_, &outer_})
      if (const auto found = facts->constants.find(&root); found != facts->constants.end())
        algebra_.known[&root] = found->second;
    return &root;
  }

  const ir::Variable *makeRoot(const ir::Variable &variable) {
    const ir::Storage &storage = *variable.storage;
    if (const analysis::Sharing *sharing = sharingOf(variable, facts_)) {
      if (variable.offset != sharing->variable->offset)
        refuseLanes("two names for the same memory");
      if (isFolded(*sharing))
        return *form_.reduced.insert(sharedRoot(variable)).first;
      if (sharing->isScalar && variable.type.kind != ir::TypeKind::Other) {
        const ir::Variable *own = form_.addScalar(variable.name, sharing->variable->type);
        const analysis::Sharing *around = sharingOf(variable, outer_);
        if (sharing->role == Role::LastAssigned ||
            (around != nullptr && around->role == Role::LastAssigned))
          form_.lasting.insert(own);
        return own;
      }
      Room room{*sharing};
      if (sharing->isScalar)
        room = {.bytes = ir::integer(variable.type.bytes)};
      if (sharing->isScalar && (sharing->readsInitial || sharing->role != Role::Private))
        refuseLanes("a structure that keeps some of its values");
      return form_.addArray(variable.name, variable.type, room);
    }
    const bool isCallees = frameOf(storage) != nullptr;
    if (isCallees && storage.kind == StorageKind::Static && !facts_.scratch.contains(&storage))
      return *form_.tables.insert(&variable).first;
    if (storage.kind == StorageKind::Constant || (!isCallees && !facts_.locals.contains(&storage)))
      return sharedRoot(variable);
    if (!variable.isArray() && variable.type.kind != ir::TypeKind::Other)
      return form_.addScalar(variable.name, variable.type);
    return form_.addArray(variable.name, variable.type, {});
  }

  /// An integer with the value that `expr` has now, for as long as the frame lasts.
  ExprPtr fix(const ExprPtr &expr, Frame *frame, bool isOnEntry = true) {
    if (const auto constant = algebra_.value(expr).constant())
      return ir::integer(*constant);
    if (frame != nullptr && !isOfScalars(expr)) {
      if (!isOnEntry)
        refuseLanes("an array whose bounds it changes");
      const ExprPtr copy = ir::ref(form_.addScalar("at", expr->type));
      emit(ir::assign(copy, expr));
      return copy;
    }
    ir::forEachExpr(expr, [&](const ExprPtr &part) {
      if (frame != nullptr && scalarOf(part) != nullptr)
        frame->fixed.insert(scalarOf(part));
      else if (form_.owns(scalarOf(part)))
        refuseLanes("an array whose bounds it changes");
    });
    return expr;
  }

  std::vector<ir::Dimension> shapeOf(const ir::Variable &variable, bool needsSize) {
    std::vector<ir::Dimension> shape = variable.shape;
    if (!shape.empty() && !needsSize)
      shape.back().upper = nullptr;
    for (ir::Dimension &dimension : shape)
      for (ExprPtr *bound : {&dimension.lower, &dimension.upper})
        if (*bound)
          *bound = fix(copy(*bound), frameOf(*variable.storage), !variable.bornAt);
    return shape;
  }

  Poly extent(const ir::Dimension &dimension) {
    return algebra_.value(dimension.upper) - algebra_.value(dimension.lower) + 1;
  }

  const View &view(const ir::Variable &variable) {
    if (const auto found = views_.find(&variable); found != views_.end())
      return found->second;
    if (variable.storage->kind == StorageKind::Constant)
      return views_[&variable] = {&variable};
    if (!roots_.contains(keyOf(variable))) {
      const ir::Variable *made = makeRoot(variable);
      roots_.emplace(keyOf(variable), made);
    }
    View view{roots_.at(keyOf(variable))};
    const ir::Variable &root = *view.root;
    const bool isOwn = form_.owns(&root);
    if (root.type != variable.type || (variable.isArray() && !root.isArray()) ||
        (!isOwn && Extent::of(root) != Extent::of(variable)))
      refuseLanes("two names for the same memory");
    auto *const room = form_.arrays.find(&root);
    const bool needsSize = room != form_.arrays.end() && !room->second.sharing;
    view.shape = shapeOf(variable, needsSize);
    if (needsSize) {
      Poly bytes = variable.type.bytes;
      for (const ir::Dimension &dimension : view.shape)
        bytes = bytes * (dimension.upper ? extent(dimension) : 0);
      form_.arrays[&root].bytes = algebra_.expression(bytes);
    }
    for (const ir::Dimension &dimension : root.shape)
      view.start.push_back(copy(dimension.lower));
    return views_[&variable] = std::move(view);
  }

  ExprPtr element(const ir::Ref &ref) {
    std::vector<ExprPtr> subscripts;
    subscripts.reserve(ref.subscripts.size());
    for (const ExprPtr &subscript : ref.subscripts) {
      const ExprPtr own = copy(subscript);
      const bool isKnown = llvm::any_of(constants_, [&](auto *v) { return ir::mentions(own, v); });
      subscripts.push_back(isKnown ? algebra_.expression(algebra_.value(own)) : own);
    }
    const View &seen = view(*ref.variable);
    if (subscripts.empty())
      return ir::ref(seen.root, seen.start);
    if (seen.root == ref.variable)
      return ir::ref(seen.root, subscripts);
    if (seen.shape.size() != subscripts.size())
      refuseLanes("an array whose bounds are elements of a later argument");
    // Dimensions go to those of the root as far as they agree. The rest are folded into one.
    std::vector<ExprPtr> result = seen.start;
    std::size_t target = 0;
    Poly scale = 1;
    for (const auto &[subscript, dimension] : llvm::zip_equal(subscripts, seen.shape)) {
      result[target] = algebra_.expression(
          algebra_.value(result[target]) +
          scale * (algebra_.value(subscript) - algebra_.value(dimension.lower)));
      if (!dimension.upper)
        break;
      scale = scale * extent(dimension);
      if (target + 1 < result.size() && scale == extent(seen.root->shape[target])) {
        ++target;
        scale = 1;
      }
    }
    return ir::ref(seen.root, result);
  }

  ExprPtr copy(const ExprPtr &expr) {
    if (const auto *ref = expr->as<ir::Ref>(); ref != nullptr && !ref->base)
      return element(*ref);
    if (const auto *call = expr->as<ir::Call>())
      return addCall(*call);
    const auto *intrinsic = expr->as<ir::Intrinsic>();
    if (expr->as<ir::OpaqueExpr>() != nullptr || expr->type.kind == ir::TypeKind::Character ||
        (intrinsic != nullptr && (intrinsic->op == ir::IntrinsicOp::LowerBound ||
                                  intrinsic->op == ir::IntrinsicOp::UpperBound)))
      refuseLanes("an expression that is no arithmetic");
    return ir::mapOperands(expr, [&](const ExprPtr &operand) { return copy(operand); });
  }

  void noteConstant(const ir::Variable *scalar, std::int64_t value) {
    algebra_.known[scalar] = value;
    constants_.insert(scalar);
  }

  /// `actual` is in terms of the form.
  View bind(const ir::Variable &dummy, const ExprPtr &actual, Frame &frame) {
    const ir::Procedure &callee = *frame.callee;
    const auto *ref = actual->as<ir::Ref>();
    if (dummy.type.kind == ir::TypeKind::Other ||
        (!callee.takesValues && actual->type != dummy.type) ||
        (dummy.isArray() && (ref == nullptr || !ref->variable->isArray())) ||
        (ref != nullptr && ref->base) ||
        (dummy.isArray() && ref->variable->storage->kind == ir::StorageKind::Constant &&
         ref->variable->shape.size() > 1 && ref->variable->shape.size() != dummy.shape.size()))
      refuseLanes("an argument that '" + callee.name + "' takes as something else");
    if (ref != nullptr) {
      View passed{ref->variable};
      for (const ExprPtr &subscript : ref->subscripts)
        passed.start.push_back(fix(subscript, &frame));
      // A named constant has no view to start from.
      for (const ir::Dimension &dimension :
           llvm::drop_begin(ref->variable->shape, passed.start.size()))
        passed.start.push_back(dimension.lower);
      return passed;
    }
    const ir::Variable *own = form_.addScalar(dummy.name, dummy.type);
    const auto *parentheses = actual->as<ir::Unary>();
    const bool isBare =
        callee.takesValues && parentheses != nullptr && parentheses->op == ir::UnaryOp::Parentheses;
    emit(ir::assign(ir::ref(own), isBare ? parentheses->operand : actual));
    if (const auto constant = algebra_.value(ir::convert(actual, dummy.type)).constant();
        constant && !dummy.storage->escapes && !sets(callee.body, &dummy)) {
      noteConstant(own, *constant);
      frame.fixed.insert(own);
    }
    return {own};
  }

  /// Gives its result, if it has one.
  ExprPtr addCall(const ir::Call &call) {
    const ir::Procedure *callee = call.target;
    if (!analysis::isKnown(call) || callee->source == nullptr || callee->source->isModel ||
        ir::isDispatcher(callee) || callee == &host_ ||
        call.arguments.size() != callee->dummies.size() ||
        llvm::is_contained(llvm::map_range(frames_, std::mem_fn(&Frame::callee)), callee))
      refuseLanes("a call of '" + call.name + "'");
    form_.callees.insert(callee);
    form_.callsOtherFile |= callee->source != host_.source;
    std::vector<ExprPtr> actuals;
    actuals.reserve(call.arguments.size());
    for (const ExprPtr &argument : call.arguments)
      actuals.push_back(copy(argument));
    std::erase_if(views_, [&](const auto &entry) { return entry.first->storage->owner == callee; });
    std::erase_if(roots_, [&](const auto &entry) { return entry.first.first->owner == callee; });
    Frame &frame = frames_.emplace_back(Frame{.callee = callee, .end = ++lastLabel_});
    for (const auto &[dummy, actual] : llvm::zip(callee->dummies, actuals))
      views_[dummy] = bind(*dummy, actual, frame);
    for (const ir::Variable *dummy : callee->dummies)
      views_[dummy].shape = shapeOf(*dummy, false);
    for (const ir::Variable *local : callee->variables)
      if (local->storage->owner == callee && !ir::constantBytes(*local) && local->isArray() &&
          !local->bornAt)
        view(*local);
    const std::size_t start = into_->size();
    {
      const llvm::SaveAndRestore labels(labels_, {});
      add(callee->body);
    }
    into_->push_back(ir::statement(ir::Label{frame.end}));
    ir::forEachStmt(llvm::ArrayRef(*into_).drop_front(start), [&](const ir::Stmt &stmt) {
      if (frame.fixed.contains(scalarSetBy(stmt)))
        refuseLanes("a call of '" + call.name + "', which changes where its arguments lie");
    });
    const ExprPtr result = callee->result != nullptr ? copy(ir::ref(callee->result)) : nullptr;
    frames_.pop_back();
    return result;
  }

  ir::Block nested(const ir::Block &code) {
    ir::Block result;
    const llvm::SaveAndRestore target(into_, &result);
    add(code);
    return result;
  }

  /// Only the parallel loop can be abandoned, so an inner loop can rest only on its checks.
  void addChecks(const ir::Stmt &stmt) {
    if (facts_.checks.contains(&stmt) &&
        !(outer_.checks.contains(&stmt) &&
          std::ranges::includes(outer_.checks.at(&stmt), facts_.checks.at(&stmt))))
      refuseLanes("subscripts that would have to be checked as it runs");
    for (const ir::Stmt &check : checksBefore(stmt, outer_))
      emit(ir::mapOperands(check, [&](const ExprPtr &test) { return copy(test); }));
  }

  /// Whether code, with its callees, uses nothing that an iteration or a call has for itself.
  bool isImpersonal(const ir::Block &code, std::set<const ir::Procedure *> &callees) {
    bool holds = true;
    const auto check = [&](const ir::Variable &variable) {
      const ir::Storage &storage = *variable.storage;
      holds &= storage.kind == StorageKind::Constant ||
               (keyOf(variable) != index_ && frameOf(storage) == nullptr &&
                !facts_.locals.contains(&storage) && sharingOf(variable, facts_) == nullptr);
    };
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      if (const auto *loop = stmt.as<ir::Loop>())
        check(*loop->index);
      ir::forEachOwnExpr(stmt, [&](const ExprPtr &expr) {
        if (const auto *ref = expr->as<ir::Ref>())
          check(*ref->variable);
        else if (const auto *call = expr->as<ir::Call>();
                 call != nullptr && call->target != nullptr && callees.insert(call->target).second)
          holds &= isImpersonal(call->target->body, callees);
      });
    });
    return holds;
  }

  void addReport(const ir::Block &code) {
    std::set<const ir::Procedure *> callees;
    if ((form_.report != nullptr && form_.report != &code) || !outer_.reports.contains(&code) ||
        hasJumps(code) || !isImpersonal(code, callees))
      refuseLanes("error reports that differ between iterations");
    form_.report = &code;
    emit(ir::statement(ir::OpaqueStmt{"an error report"}));
  }

  void add(const ir::Block &code) {
    if (outer_.reports.contains(&code) || facts_.reports.contains(&code)) {
      addReport(code);
      return;
    }
    for (const ir::Stmt &stmt : code) {
      if (stmt.as<ir::Label>() == nullptr &&
          (!facts_.executed.contains(&stmt) || !outer_.executed.contains(&stmt)))
        continue;
      const llvm::SaveAndRestore where(location_, stmt.location);
      addChecks(stmt);
      if (ir::allocatedBy(stmt) != nullptr)
        refuseLanes("a temporary array");
      std::visit([&](const auto &node) { addNode(node); }, stmt.node);
    }
  }

  void addNode(const ir::Assign &node) {
    const ExprPtr value = copy(node.value);
    const ExprPtr target = copy(node.target);
    if (target->type.kind == ir::TypeKind::Other)
      refuseLanes("an assignment of a structure");
    emit(ir::assign(target, value));
  }

  void addNode(const ir::CallStmt &node) { copy(node.call); }

  void addNode(const ir::If &node) {
    const ExprPtr condition = copy(node.condition);
    const auto *test = condition->as<ir::Binary>();
    if (test != nullptr && test->op >= BinaryOp::Less && test->op <= BinaryOp::Greater &&
        test->left->type.kind == ir::TypeKind::Integer && test->right->type == test->left->type &&
        !hasJumps(node.then) && !hasJumps(node.otherwise))
      if (const auto gap = (algebra_.value(test->left) - algebra_.value(test->right)).constant()) {
        add(compares(test->op, *gap) ? node.then : node.otherwise);
        return;
      }

    ir::If branch{condition, nested(node.then), nested(node.otherwise)};
    if (!branch.then.empty() || !branch.otherwise.empty())
      emit(ir::statement(std::move(branch)));
  }

  /// Returns false, with nothing added, if that would make too much code.
  bool unroll(const ir::Loop &node, const ir::Loop &own) {
    const auto first = algebra_.value(own.lower).constant();
    const auto last = algebra_.value(own.upper).constant();
    const std::int64_t step = algebra_.value(own.step).constant().value_or(0);
    if (!first || !last || step == 0 || own.index->type.kind != ir::TypeKind::Integer ||
        node.index->storage->escapes || sets(node.body, node.index) || hasJumps(node.body))
      return false;
    const std::int64_t trips = std::max<std::int64_t>((*last - *first + step) / step, 0);
    if (trips > MostUnrolledTrips)
      return false;
    const std::int64_t before = size_;
    ir::Block copies;
    bool fits = true;
    for (std::int64_t trip = 0; trip <= trips && fits; ++trip) {
      const llvm::SaveAndRestore target(into_, &copies);
      emit(ir::assign(ir::ref(own.index), ir::integer(*first + (trip * step), own.index->type)));
      noteConstant(own.index, *first + (trip * step));
      if (trip < trips)
        add(node.body);
      fits = trip > 0 || (size_ - before) * trips <= MostUnrolledStatements;
    }
    algebra_.known.erase(own.index);
    constants_.erase(own.index);
    if (fits)
      llvm::append_range(*into_, copies);
    else
      size_ = before;
    return fits;
  }

  void addNode(const ir::Loop &node) {
    if (node.retests && (ir::hasCall(node.upper) || ir::hasCall(node.step)))
      refuseLanes("a call in the test of a loop");
    ir::Loop own{scalarOf(copy(ir::ref(node.index))), copy(node.lower), copy(node.upper),
                 copy(node.step)};
    own.retests = node.retests;
    if (!form_.scalars.contains(own.index))
      refuseLanes("a shared index");
    if (unroll(node, own))
      return;
    own.body = nested(node.body);
    emit(ir::statement(std::move(own)));
  }

  void addNode(const ir::While &node) {
    if (ir::hasCall(node.condition))
      refuseLanes("a call in the test of a loop");
    emit(ir::statement(ir::While{copy(node.condition), nested(node.body)}));
  }

  ir::LabelId label(ir::LabelId original) {
    return labels_.try_emplace(original, ++lastLabel_).first->second;
  }

  void addNode(const ir::Label &node) { emit(ir::statement(ir::Label{label(node.id)})); }
  void addNode(const ir::Goto &node) { emit(ir::statement(ir::Goto{label(node.target)})); }

  void addNode(const ir::Return & /*node*/) {
    if (frames_.empty())
      refuseLanes("a return");
    emit(ir::statement(ir::Goto{frames_.back().end}));
  }

  static void addNode(const ir::Comment & /*node*/) {}
  static void addNode(const ir::Output & /*node*/) { refuseLanes("output"); }
  static void addNode(const ir::Stop & /*node*/) { refuseLanes("an error report"); }
  static void addNode(const ir::OpaqueStmt &node) { refuseLanes(node.what); }

  const ir::Procedure &host_;
  const LoopFacts &facts_;
  const LoopFacts &outer_;
  Form &form_;
  Algebra &algebra_;
  Key index_;
  std::map<Key, const ir::Variable *> roots_;
  std::map<const ir::Variable *, View> views_;
  std::deque<Frame> frames_;
  /// The form's own scalars whose values are known here.
  std::set<const ir::Variable *> constants_;
  std::map<ir::LabelId, ir::LabelId> labels_;
  ir::LabelId lastLabel_ = 0;
  ir::Block *into_ = nullptr;
  ir::Location location_;
  std::int64_t size_ = 0;
};

} // namespace

void inlineIteration(const ir::Procedure &host, const ir::Loop &loop, const LoopFacts &facts,
                     const LoopFacts &outer, Form &form) {
  Inliner(host, facts, outer, form).run(loop);
}

} // namespace quern::plan
