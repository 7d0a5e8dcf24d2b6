#include "frontend/fortran/statements.h"

#include "frontend/fortran/assignments.h"
#include "frontend/fortran/associations.h"
#include "frontend/fortran/counters.h"
#include "frontend/fortran/elementals.h"
#include "frontend/fortran/hoisting.h"
#include "frontend/fortran/openmp.h"
#include "frontend/fortran/output.h"
#include "frontend/fortran/phrases.h"
#include "frontend/fortran/sites.h"
#include "frontend/fortran/work_arrays.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::TypeKind;

bool discardsContents(const parser::ActionStmt &action) {
  const auto *allocation = std::get_if<Boxed<parser::AllocateStmt>>(&action.u);
  return allocation != nullptr ? std::get<2>(allocation->value().t).empty()
                               : std::holds_alternative<Boxed<parser::DeallocateStmt>>(action.u);
}

/// Allocating or freeing an array of real numbers reads none of them. A component may go to a
/// finalizer.
void dropDiscarded(ir::OpaqueStmt &statement) {
  llvm::erase_if(statement.reads, [&](const ExprPtr &read) {
    const ir::Variable *array = read->as<ir::Ref>() ? read->as<ir::Ref>()->variable : nullptr;
    return array != nullptr && array->type.kind == TypeKind::Real && array->origin &&
           array->origin->isWholeBlock && array->origin->text.find('%') == std::string::npos &&
           llvm::any_of(statement.writes,
                        [&](const ExprPtr &write) { return ir::alike(write, read); });
  });
}

class Statements {
public:
  Statements(const ParsedFile &file, const Outline &outline, const Survey &whole,
             Expressions &expressions)
      : file_(file), outline_(outline), whole_(whole), expressions_(expressions) {}

  ir::Block body(const Unit &unit) {
    unit_ = &unit;
    ir::Block result = nested([&] {
      translate(unit.execution->v);
      begin(unit.end);
    });
    if (!entries_.empty())
      result.insert(result.begin(),
                    {entryLocation_, ir::OpaqueStmt{Phrase<parser::EntryStmt>, {}, {}, entries_}});
    if (!std::includes(placed_.begin(), placed_.end(), wanted_.begin(), wanted_.end()))
      return nested([&] { emit(opaque("a jump to a label that is not a branch target", whole_)); });
    return result;
  }

private:
  /// A construct that EXIT or CYCLE can name.
  struct Enclosing {
    std::string name;
    ir::LabelId exit = 0;
    /// Only in a loop.
    std::optional<ir::LabelId> cycle;
  };

  // Building blocks.

  template <typename Node> void emit(Node node) { code_.emit(std::move(node)); }
  ir::Block nested(llvm::function_ref<void()> fill) { return code_.nested(fill); }

  /// From the start of one statement to the end of the latest, if code can be put around them.
  [[nodiscard]] std::optional<ir::LoopSite> siteFrom(std::string_view statement) const {
    const auto first = file_.offsetOf(splitLabel(statement).second);
    const auto last = file_.offsetOf(llvm::StringRef(last_).rtrim().take_back());
    if (!first || !last || isSealed_ || file_.text().isConditional(*first) ||
        file_.text().isConditional(*last))
      return std::nullopt;
    return ir::LoopSite{*first, *last + 1};
  }

  /// Starts a statement, given its cooked text, and places its label.
  void begin(std::string_view statement) {
    if (statement.empty())
      return;
    last_ = begun_.emplace_back(statement);
    location_ = file_.locate(statement);
    code_.offset = file_.offsetOf(splitLabel(statement).second).value_or(code_.offset);
    place(splitLabel(statement).first);
  }
  template <typename Node> void begin(const parser::Statement<Node> &statement) {
    begin(view(statement.source));
    place(statement.label.value_or(0));
  }

  // Labels and jumps. A label of the source keeps its number, and new ones lie above those.

  ir::LabelId newLabel() { return nextLabel_++; }

  void place(SourceLabel label) {
    if (label != 0 && placed_.insert(label).second)
      emit(ir::Label{static_cast<ir::LabelId>(label)});
  }

  ir::LabelId target(SourceLabel label) {
    wanted_.insert(label);
    return static_cast<ir::LabelId>(label);
  }

  ir::Block jump(SourceLabel label) { return {{location_, ir::Goto{target(label)}}}; }

  [[nodiscard]] std::optional<ir::LabelId> target(const Mentions::Leave &leave) const {
    for (const Enclosing &construct : llvm::reverse(enclosing_))
      if (leave.construct.empty() ? construct.cycle.has_value() : construct.name == leave.construct)
        return leave.isCycle ? construct.cycle : construct.exit;
    return std::nullopt;
  }

  /// Runs `fill` inside a construct, and places the label that an EXIT from it jumps to.
  void inConstruct(const std::optional<parser::Name> &name, bool isLoop,
                   llvm::function_ref<void()> fill) {
    enclosing_.push_back({nameOrEmpty(name), newLabel()});
    if (isLoop)
      enclosing_.back().cycle = newLabel();
    fill();
    emit(ir::Label{enclosing_.back().exit});
    enclosing_.pop_back();
  }

  // What is not modelled.

  ir::OpaqueStmt opaque(std::string what, const Mentions &mentions) {
    ir::OpaqueStmt result = expressions_.effectsOf(mentions);
    result.what = std::move(what);
    result.mayReturn = mentions.mayReturn;
    std::set<SourceLabel> labels = mentions.jumps;
    if (mentions.hasAssignedGoto)
      for (const SourceLabel label : whole_.assignedLabels)
        if (whole_.formats.count(label) == 0)
          labels.insert(label);
    for (const SourceLabel label : labels)
      if (mentions.labels.count(label) == 0 && &mentions != &whole_)
        result.jumps.push_back(target(label));
    for (const Mentions::Leave &leave : mentions.leaves)
      if (const auto label = target(leave))
        result.jumps.push_back(*label);
    return result;
  }

  /// A value that steers control. If it cannot be modelled, an opaque statement computes it first.
  ExprPtr control(const parser::Expr &expr, ir::Type otherwise) {
    try {
      return expressions_.value(expr);
    } catch (const Unmodelled &obstacle) {
      emit(opaque(obstacle.what, survey(expr)));
      return ir::make(scalarTypeOf(expr).value_or(otherwise), ir::OpaqueExpr{obstacle.what});
    }
  }

  template <typename Node> ExprPtr condition(const Node &node) {
    return control(*exprIn(node), ir::Logical);
  }

  /// A value that is computed once and may be tested many times.
  ExprPtr selector(const parser::Expr &expr) {
    ExprPtr value = control(expr, ir::Int64);
    if (!ir::hasCall(value))
      return value;
    if (value->type.bytes == 0) {
      emit(opaque("a selector of variable length", survey(expr)));
      return ir::make(value->type, ir::OpaqueExpr{"a selector of variable length"});
    }
    return expressions_.snapshot(value);
  }

  // Blocks and constructs.

  /// `first` is its first statement, and it has become the code from `emitted` on.
  std::optional<ir::Span> spanOf(const parser::ExecutableConstruct &construct, std::size_t first,
                                 std::size_t emitted) const {
    const auto *action = std::get_if<parser::Statement<parser::ActionStmt>>(&construct.u);
    if (std::holds_alternative<Boxed<parser::DoConstruct>>(construct.u)) {
      for (const ir::Stmt &stmt : llvm::drop_begin(*out_, emitted))
        if (const auto *loop = stmt.as<ir::Loop>(); loop != nullptr && loop->site)
          return ir::Span{loop->site->begin, loop->site->end, loop->site->sharesEnd};
    } else if (first < begun_.size() &&
               (action != nullptr
                    ? !action->label
                    : std::holds_alternative<Boxed<parser::IfConstruct>>(construct.u) ||
                          std::holds_alternative<Boxed<parser::CaseConstruct>>(construct.u))) {
      if (const auto site = siteFrom(begun_[first]))
        return ir::Span{site->begin, site->end};
    }
    return std::nullopt;
  }

  [[nodiscard]] bool mayRepeat() const {
    return expressions_.variables().procedure()->kind != ir::ProcedureKind::Main ||
           llvm::any_of(enclosing_, [](const Enclosing &outer) { return outer.cycle.has_value(); });
  }

  void translate(const parser::Block &block) {
    std::optional<std::size_t> previous;
    WorkArrays workArrays(block, *unit_, file_, expressions_);
    for (auto position = block.begin(); position != block.end(); ++position) {
      const parser::ExecutionPartConstruct &part = *position;
      const std::optional<std::size_t> follows = std::exchange(previous, std::nullopt);
      if (const auto *construct = std::get_if<parser::ExecutableConstruct>(&part.u)) {
        const std::size_t first = begun_.size();
        const std::size_t emitted = out_->size();
        WorkArrays::Outcome outcome = WorkArrays::Outcome::Other;
        const auto *action = std::get_if<parser::Statement<parser::ActionStmt>>(&construct->u);
        if (action != nullptr && mayRepeat()) {
          begin(*action);
          outcome = workArrays.translate(position);
        }
        if (outcome != WorkArrays::Outcome::Translated)
          translate(*construct);
        std::optional<ir::Span> span;
        if (outcome == WorkArrays::Outcome::Other)
          span = spanOf(*construct, first, emitted);
        if (span) {
          span->follows = follows;
          previous = span->begin;
        }
        for (ir::Stmt &stmt : llvm::drop_begin(*out_, emitted))
          stmt.span = span;
      } else if (const auto *entry =
                     std::get_if<parser::Statement<Boxed<parser::EntryStmt>>>(&part.u)) {
        begin(*entry);
        entryLocation_ = location_;
        emit(ir::Label{entries_.emplace_back(newLabel())});
      }
    }
  }

  void translate(const parser::ExecutableConstruct &construct) {
    const std::size_t emitted = out_->size();
    const std::size_t depth = enclosing_.size();
    const std::set<SourceLabel> placed = placed_;
    const std::set<SourceLabel> wanted = wanted_;
    construct_ = &construct;
    try {
      std::visit([this](const auto &node) { this->translate(node); }, construct.u);
    } catch (const Unmodelled &obstacle) {
      out_->resize(emitted);
      enclosing_.resize(depth);
      placed_ = placed;
      wanted_ = wanted;
      const Survey mentions = survey(construct);
      if (mentions.statements.empty())
        return;
      begin(mentions.statements.front());
      emit(opaque(obstacle.what, mentions));
      last_ = mentions.statements.back();
    }
  }

  /// Emits the reductions of `syntax` ahead of its statement.
  Hoisting hoist(const Syntax &syntax) {
    return {syntax, [](const parser::Expr &expr) { return view(expr.source); }, expressions_};
  }

  /// Returns whether it has emitted reductions, which have then taken the statement's site.
  bool hoistFrom(const parser::ActionStmt &action) {
    Syntax syntax;
    if (const auto *call = unbox<parser::CallStmt>(action)) {
      syntax = syntaxOf(*call, file_);
    } else if (const auto *guarded = unbox<parser::IfStmt>(action)) {
      syntax = syntaxOf(*exprIn(std::get<0>(guarded->t)), file_);
    } else if (const auto *assignment = unbox<parser::AssignmentStmt>(action)) {
      // A prelude can print any other from the IR.
      const parser::Expr &value = std::get<1>(assignment->t);
      const auto isUsers = [](const Symbol *symbol) {
        const std::optional<Callee> callee = calleeOf(symbol);
        return callee && callee->kind == Callee::Kind::Direct;
      };
      const AssignmentSyntax whole = syntaxOf(*assignment, file_);
      if (llvm::any_of(proceduresIn(value), isUsers) &&
          holds([&] { return isScalar(expressions_.path(whole.target)); }))
        syntax = whole.value;
    }
    if (!file_.hasPlainLiterals(actionText_) ||
        holds([&] { return isElementalOnArrays(syntax, expressions_); }))
      return false;
    const std::size_t emitted = out_->size();
    const Hoisting hoisting = hoist(syntax);
    if (hoisting.isEmpty())
      return false;
    Survey whole = survey(action);
    whole.statements = {actionText_};
    hoisting.addSites(llvm::MutableArrayRef(*out_).drop_front(emitted), whole, *actionSite_);
    return true;
  }

  /// Drops what the test emits. One that meets what is not modelled fails.
  bool holds(llvm::function_ref<bool()> test) {
    bool result = false;
    try {
      nested([&] { result = test(); });
    } catch (const Unmodelled &) {
      return false;
    }
    return result;
  }

  void translate(const parser::ActionStmt &action) {
    const llvm::SaveAndRestore site(actionSite_);
    if (actionSite_ && hoistFrom(action))
      actionSite_.reset();
    const std::size_t emitted = out_->size();
    try {
      std::visit([this](const auto &node) { this->translate(node); }, action.u);
    } catch (const Unmodelled &obstacle) {
      out_->resize(emitted);
      ir::OpaqueStmt whole = opaque(obstacle.what, survey(action));
      whole.isOutput = isOutput(action, file_);
      if (discardsContents(action))
        dropDiscarded(whole);
      emit(std::move(whole));
    }
  }

  void translate(const parser::Statement<parser::ActionStmt> &statement) {
    begin(statement);
    // Code before the end of a DO loop would take its label.
    const llvm::SaveAndRestore site(actionSite_,
                                    construct_ == terminal_ ? std::nullopt : siteFrom(last_));
    actionText_ = splitLabel(last_).second;
    translate(statement.statement);
  }

  template <typename Node> void translate(const Boxed<Node> &box) { translate(box.value()); }
  template <typename Node> void translate(const Node &) { throw Unmodelled{Phrase<Node>}; }

  void translate(const parser::IfConstruct &construct) {
    const auto &first = std::get<0>(construct.t);
    begin(first);
    inConstruct(std::get<0>(first.statement.t), false, [&] {
      const parser::ExecutableConstruct &whole = *construct_;
      const std::size_t emitted = out_->size();
      const Hoisting hoisting = hoist(syntaxOf(*exprIn(std::get<1>(first.statement.t)), file_));
      const std::size_t hoisted = out_->size() - emitted;
      branch(construct, std::get<1>(first.statement.t), std::get<1>(construct.t),
             std::get<2>(construct.t).begin());
      begin(std::get<4>(construct.t));
      const std::optional<ir::LoopSite> site = siteFrom(view(first.source));
      const auto code = llvm::MutableArrayRef(*out_).drop_front(emitted);
      if (hoisting.isEmpty() || !site || !isStraight(code.drop_front(hoisted)) ||
          !addCopySites(hoisting, code.take_front(hoisted), survey(whole), *site))
        addConditionSites(emitted, site);
    });
  }

  bool addCopySites(const Hoisting &hoisting, llvm::MutableArrayRef<ir::Stmt> code,
                    const Survey &whole, const ir::LoopSite &site) const {
    const auto isPlain = [&](std::string_view text) { return file_.hasPlainLiterals(text); };
    return llvm::all_of(whole.statements, isPlain) && hoisting.addSites(code, whole, site);
  }

  /// Whether a copy of its text loses nothing: it has no loop with a site, and no directive.
  [[nodiscard]] bool isStraight(llvm::ArrayRef<ir::Stmt> code) const {
    bool straight = true;
    ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
      straight &= !(stmt.as<ir::Loop>() && stmt.as<ir::Loop>()->site) &&
                  !(stmt.as<ir::OpaqueStmt>() && expressions_.source().openmp);
    });
    return straight;
  }

  void branch(const parser::IfConstruct &construct, const parser::ScalarLogicalExpr &guard,
              const parser::Block &then,
              std::list<parser::IfConstruct::ElseIfBlock>::const_iterator next) {
    emit(ir::If{condition(guard), nested([&] { translate(then); }), nested([&] {
                  if (next != std::get<2>(construct.t).end()) {
                    const auto &[statement, block] = next->t;
                    location_ = file_.locate(view(statement.source));
                    branch(construct, std::get<0>(statement.statement.t), block, std::next(next));
                  } else if (const auto &otherwise = std::get<3>(construct.t)) {
                    translate(std::get<1>(otherwise->t));
                  }
                })});
  }

  void translate(const parser::CaseConstruct &construct) {
    const auto &first = std::get<0>(construct.t);
    begin(first);
    inConstruct(std::get<0>(first.statement.t), false, [&] {
      const ExprPtr value = selector(*exprIn(std::get<1>(first.statement.t)));
      std::vector<ir::Stmt> cases;
      ir::Block rest;
      for (const parser::CaseConstruct::Case &item : std::get<1>(construct.t)) {
        const auto &statement = std::get<0>(item.t);
        ir::Block block = nested([&] { translate(std::get<1>(item.t)); });
        if (const ExprPtr guard = matches(value, std::get<0>(statement.statement.t)))
          cases.push_back({file_.locate(view(statement.source)), ir::If{guard, std::move(block)}});
        else
          rest = std::move(block);
      }
      for (ir::Stmt &item : llvm::reverse(cases)) {
        std::get<ir::If>(item.node).otherwise = std::exchange(rest, {});
        rest.push_back(std::move(item));
      }
      llvm::move(rest, std::back_inserter(*out_));
      begin(std::get<2>(construct.t));
    });
  }

  /// Null for the default case.
  ExprPtr matches(const ExprPtr &value, const parser::CaseSelector &selector) {
    const auto compare = [&](BinaryOp op, const parser::Expr *limit) {
      return limit != nullptr ? predicate(op, value, control(*limit, value->type)) : nullptr;
    };
    const auto *ranges = std::get_if<std::list<parser::CaseValueRange>>(&selector.u);
    if (ranges == nullptr)
      return nullptr;
    const BinaryOp equal =
        value->type.kind == TypeKind::Logical ? BinaryOp::Equivalent : BinaryOp::Equal;
    ExprPtr result;
    for (const parser::CaseValueRange &item : *ranges) {
      const auto *range = std::get_if<parser::CaseValueRange::Range>(&item.u);
      const ExprPtr match =
          range == nullptr ? compare(equal, exprIn(std::get<parser::CaseValue>(item.u)))
                           : joined(BinaryOp::And,
                                    compare(BinaryOp::GreaterEqual, exprIn(std::get<0>(range->t))),
                                    compare(BinaryOp::LessEqual, exprIn(std::get<1>(range->t))));
      result = joined(BinaryOp::Or, result, match);
    }
    return result;
  }

  void translate(const parser::AssociateConstruct &construct) {
    const auto &first = std::get<0>(construct.t);
    begin(first);
    const llvm::SaveAndRestore sealed(isSealed_);
    std::vector<Association> associations;
    for (const parser::Association &item : std::get<1>(first.statement.t)) {
      const auto read = [&](const auto &node) { return syntaxOf(node, file_); };
      associations.push_back({std::get<0>(item.t).symbol, std::visit(read, std::get<1>(item.t).u)});
      isSealed_ |= hidesName(associations.back().name);
    }
    inConstruct(std::get<0>(first.statement.t), false, [&] {
      associate(associations, expressions_, [&] { translate(std::get<1>(construct.t)); });
      begin(std::get<2>(construct.t));
    });
  }

  /// The IR does not say which block runs, so only the loops inside can run in parallel.
  void translate(const parser::SelectTypeConstruct &construct) {
    constexpr const char *What = "a SELECT TYPE construct";
    const auto &first = std::get<0>(construct.t);
    begin(first);
    const auto read = [&](const auto &node) { return syntaxOf(node, file_); };
    const Syntax selector = std::visit(read, std::get<2>(first.statement.t).u);
    inConstruct(std::get<0>(first.statement.t), false, [&] {
      // The blocks reach the selector by another name.
      ir::OpaqueStmt effects = expressions_.effectsOf(survey(*construct_));
      effects.what = What;
      emit(std::move(effects));
      for (const parser::SelectTypeConstruct::TypeCase &item : std::get<1>(construct.t)) {
        const llvm::SaveAndRestore sealed(isSealed_);
        const parser::Block &block = std::get<1>(item.t);
        if (block.empty())
          continue;
        isSealed_ |=
            enterTypeGuard(file_.scopeOf(view(std::get<0>(item.t).source)), selector, expressions_);
        emit(
            ir::If{ir::make(ir::Logical, ir::OpaqueExpr{What}), nested([&] { translate(block); })});
      }
      begin(std::get<2>(construct.t));
    });
  }

  void translate(const parser::BlockConstruct &construct) {
    const auto &first = std::get<0>(construct.t);
    const auto &end = std::get<3>(construct.t);
    begin(first);
    const llvm::SaveAndRestore sealed(isSealed_);
    isSealed_ |= enterBlock(file_.scopeOf(view(end.source)), expressions_);
    inConstruct(first.statement.v, false, [&] {
      translate(std::get<2>(construct.t));
      begin(end);
    });
  }

  template <typename Node> void translateArrayConstruct(const Node &construct) {
    const auto &first = std::get<0>(construct.t);
    const auto &end = std::get<std::tuple_size_v<decltype(construct.t)> - 1>(construct.t);
    begin(first);
    last_ = view(end.source);
    translateAssignment(syntaxOf(construct, file_), siteFrom(view(first.source)), expressions_);
  }
  void translate(const parser::WhereConstruct &node) { translateArrayConstruct(node); }
  void translate(const parser::ForallConstruct &node) { translateArrayConstruct(node); }

  void translate(const parser::OpenMPConstruct &construct) {
    begin(directiveOf(construct));
    ir::OpaqueStmt whole = opaque("an OpenMP construct", survey(construct));
    const llvm::SaveAndRestore placed(placed_);
    const llvm::SaveAndRestore wanted(wanted_);
    const auto translatePart = [this](const auto &part) { this->translate(part); };
    emitConstruct(construct, std::move(whole), expressions_, translatePart, translatePart);
  }

  // Loops.

  void translate(const parser::DoConstruct &construct) {
    const auto &first = std::get<0>(construct.t);
    begin(first);
    inConstruct(std::get<0>(first.statement.t), true, [&] {
      const std::optional<parser::LoopControl> &control = construct.GetLoopControl();
      if (!control)
        openLoop(construct, {ir::logical(true), loopBody(construct)});
      else if (const auto *bounds = std::get_if<parser::LoopControl::Bounds>(&control->u))
        countedLoop(construct, *bounds);
      else if (const auto *concurrent = std::get_if<parser::LoopControl::Concurrent>(&control->u))
        concurrentLoop(construct, *concurrent);
      else
        whileLoop(construct, std::get<parser::ScalarLogicalExpr>(control->u));
    });
  }

  /// Afterwards `last_` is the statement that ends the loop.
  ir::Block loopBody(const parser::DoConstruct &construct) {
    const parser::Block &block = std::get<1>(construct.t);
    const auto &end = std::get<2>(construct.t);
    const parser::ExecutableConstruct *terminal =
        end.source.empty() && !block.empty()
            ? std::get_if<parser::ExecutableConstruct>(&block.back().u)
            : nullptr;
    const llvm::SaveAndRestore sharing(
        sharingEnd_, terminal != nullptr ? unbox<parser::DoConstruct>(*terminal) : nullptr);
    const llvm::SaveAndRestore last(terminal_, terminal);
    return nested([&] {
      translate(block);
      begin(end);
      const auto *action = terminal != nullptr
                               ? std::get_if<parser::Statement<parser::ActionStmt>>(&terminal->u)
                               : nullptr;
      if (action != nullptr && action->source.empty())
        last_ =
            outline_.endDoAfter(view(std::get<0>(construct.t).source), action->label.value_or(0));
      emit(ir::Label{*enclosing_.back().cycle});
    });
  }

  void whileLoop(const parser::DoConstruct &construct, const parser::ScalarLogicalExpr &guard) {
    ExprPtr continues;
    ir::Block body = nested([&] { continues = condition(guard); });
    if (!body.empty()) {
      const ir::Stmt leave{location_, ir::Goto{enclosing_.back().exit}};
      body.push_back({location_, ir::If{std::exchange(continues, ir::logical(true)), {}, {leave}}});
    }
    ir::Block rest = loopBody(construct);
    llvm::move(rest, std::back_inserter(body));
    openLoop(construct, {continues, std::move(body)});
  }

  void openLoop(const parser::DoConstruct &construct, ir::While loop) {
    std::optional<Counted> counted = asCounted(loop, enclosing_.back().exit, location_);
    if (!counted) {
      emit(std::move(loop));
      return;
    }
    emit(std::move(counted->loop));
    addSite(construct);
    if (auto &site = std::get<ir::Loop>(out_->back().node).site)
      site->after = counted->after;
    llvm::append_range(*out_, counted->after);
  }

  void countedLoop(const parser::DoConstruct &construct,
                   const parser::LoopControl::Bounds &bounds) {
    const ir::Variable *index = expressions_.variables().find(bounds.name.thing.symbol);
    const std::array<const parser::Expr *, 3> limits{exprIn(bounds.lower), exprIn(bounds.upper),
                                                     exprIn(bounds.step)};
    if (index == nullptr || index->type.kind != TypeKind::Integer) {
      realLoop(construct, index, limits);
      return;
    }
    const std::size_t before = out_->size();
    const auto limit = [&](const parser::Expr *expr) {
      return expr != nullptr ? ir::convert(control(*expr, index->type), index->type)
                             : ir::integer(1, index->type);
    };
    ir::Loop loop{index, limit(limits[0]), limit(limits[1]), limit(limits[2]), loopBody(construct)};
    emit(std::move(loop));
    if (out_->size() == before + 1)
      addSite(construct);
  }

  void addSite(const parser::DoConstruct &construct) {
    std::optional<ir::LoopSite> &site = std::get<ir::Loop>(out_->back().node).site;
    site = siteFrom(view(std::get<0>(construct.t).source));
    if (site)
      site->sharesEnd = sharingEnd_ == &construct;
  }

  void concurrentLoop(const parser::DoConstruct &construct,
                      const parser::LoopControl::Concurrent &control) {
    if (!std::get<1>(control.t).empty())
      throw Unmodelled{"a DO CONCURRENT loop with locality specifiers"};
    const std::size_t before = out_->size();
    forEachIndex(syntaxOf(std::get<0>(control.t), file_), expressions_, [&] {
      // Only pure procedures may be called in it.
      const llvm::SaveAndRestore sealed(isSealed_, true);
      ir::Block body = loopBody(construct);
      llvm::move(body, std::back_inserter(*out_));
    });
    if (out_->size() == before + 1)
      addSite(construct);
  }

  void realLoop(const parser::DoConstruct &construct, const ir::Variable *index,
                llvm::ArrayRef<const parser::Expr *> limits) {
    ir::OpaqueStmt step{"a DO loop whose index is not an integer"};
    if (index != nullptr)
      step.reads = step.writes = {ir::ref(index)};
    for (const parser::Expr *limit : limits)
      if (limit != nullptr)
        emit(opaque(step.what, survey(*limit)));
    emit(step);
    ir::Block body = loopBody(construct);
    body.push_back({location_, step});
    emit(ir::While{ir::make(ir::Logical, ir::OpaqueExpr{step.what, step.reads}), std::move(body)});
  }

  // Single statements.

  void translate(const parser::ContinueStmt &) {}

  void assignment(const AssignmentSyntax &syntax) {
    translateAssignment(syntax, actionSite_, expressions_);
  }
  void translate(const parser::AssignmentStmt &node) { assignment(syntaxOf(node, file_)); }
  void translate(const parser::WhereStmt &node) { assignment(syntaxOf(node, file_)); }
  void translate(const parser::ForallStmt &node) { assignment(syntaxOf(node, file_)); }

  void translate(const parser::CallStmt &statement) {
    std::vector<SourceLabel> labels;
    for (const parser::ActualArgSpec &argument : std::get<1>(statement.call.t))
      if (const auto *label = std::get_if<parser::AltReturnSpec>(&std::get<1>(argument.t).u))
        labels.push_back(label->v);
    Syntax call = syntaxOf(statement, file_);
    if (labels.empty()) {
      translateCall(call, actionSite_, expressions_);
      return;
    }
    call.type = ReturnCode;
    jumpByNumber(expressions_.snapshot(expressions_.value(call)), labels);
  }

  void translate(const parser::IfStmt &statement) {
    const std::size_t emitted = out_->size();
    const ExprPtr guard = condition(std::get<0>(statement.t));
    std::optional<ir::LoopSite> site;
    if (out_->size() != emitted)
      site.swap(actionSite_);
    if (actionSite_)
      actionSite_->before.push_back({location_, ir::If{guard}});
    actionText_ = view(std::get<1>(statement.t).source);
    emit(ir::If{guard, nested([&] { translate(std::get<1>(statement.t).statement); })});
    addConditionSites(emitted, site);
  }

  /// For an IF whose statements start at `emitted`.
  void addConditionSites(std::size_t emitted, const std::optional<ir::LoopSite> &site) {
    const auto *branch = out_->size() > emitted + 1 ? out_->back().as<ir::If>() : nullptr;
    if (!site || branch == nullptr || branch->then.empty() || !branch->otherwise.empty())
      return;
    const ir::Stmt &last = branch->then.back();
    const auto isLoop = [](const Enclosing &outer) { return outer.cycle.has_value(); };
    const auto isLeft = [&](const Enclosing &loop) {
      return loop.cycle && last.as<ir::Goto>() != nullptr &&
             last.as<ir::Goto>()->target == loop.exit;
    };
    if (last.as<ir::Stop>() != nullptr || llvm::any_of(enclosing_, isLeft) ||
        (last.as<ir::Return>() != nullptr && llvm::any_of(enclosing_, isLoop)))
      addSitesToCondition(llvm::MutableArrayRef(*out_).drop_front(emitted), *site);
  }

  void translate(const parser::GotoStmt &statement) { emit(ir::Goto{target(statement.v)}); }
  void translate(const parser::ExitStmt &statement) { leave({nameOrEmpty(statement.v), false}); }
  void translate(const parser::CycleStmt &statement) { leave({nameOrEmpty(statement.v), true}); }
  void leave(const Mentions::Leave &how) { emit(ir::Goto{target(how).value()}); }

  void translate(const parser::ComputedGotoStmt &statement) {
    jumpByNumber(selector(*exprIn(std::get<1>(statement.t))), std::get<0>(statement.t));
  }

  template <typename Labels> void jumpByNumber(const ExprPtr &value, const Labels &labels) {
    std::int64_t position = 0;
    for (const SourceLabel label : labels)
      emit(
          ir::If{predicate(BinaryOp::Equal, value, ir::integer(++position, {TypeKind::Integer, 4})),
                 jump(label)});
  }

  /// The tests are gfortran's, which decide where a NaN goes.
  void translate(const parser::ArithmeticIfStmt &statement) {
    const auto &[expr, negative, zero, positive] = statement.t;
    const ExprPtr value = selector(expr);
    const auto choose = [&](BinaryOp op, ir::Block then, SourceLabel otherwise) -> ir::Block {
      return {{location_, ir::If{predicate(op, value, ir::integer(0, {TypeKind::Integer, 4})),
                                 std::move(then), jump(otherwise)}}};
    };
    ir::Block result = jump(negative);
    if (negative != zero)
      result = choose(negative != positive ? BinaryOp::Less : BinaryOp::NotEqual, result, zero);
    if (negative != positive && zero != positive)
      result = choose(BinaryOp::LessEqual, result, positive);
    llvm::append_range(*out_, result);
  }

  void translate(const parser::ReturnStmt &statement) {
    const ir::Variable *code = expressions_.variables().procedure()->result;
    if (statement.v && code != nullptr)
      emit(ir::Assign{ir::ref(code), control(*exprIn(statement.v), ReturnCode)});
    else if (statement.v)
      emit(opaque("an alternate return", survey(*exprIn(statement.v))));
    emit(ir::Return{});
  }

  void translate(const parser::StopStmt &statement) {
    const auto &[kind, code, quiet] = statement.t;
    if (quiet)
      throw Unmodelled{"a quiet STOP statement"};
    emit(ir::Stop{code ? expressions_.value(*exprIn(code)) : nullptr,
                  kind == parser::StopStmt::Kind::ErrorStop});
  }

  void translate(const parser::PrintStmt &node) { write(node); }
  void translate(const parser::WriteStmt &node) { write(node); }
  void translate(const parser::ReadStmt &node) { translateOutput(node, output()); }
  void translate(const parser::FlushStmt &node) { translateOutput(node, output()); }
  void translate(const parser::CloseStmt &node) { translateOutput(node, output()); }
  [[nodiscard]] OutputContext output() const { return {file_, whole_, expressions_}; }

  template <typename Node> void write(const Node &node) {
    ir::Block block = nested([&] { translateOutput(node, output()); });
    // The loops of a list belong to the output itself.
    if (actionSite_ && block.back().as<ir::Output>()->kind == ir::OutputKind::Write)
      addSites(block, *actionSite_);
    llvm::move(block, std::back_inserter(*out_));
  }

  static constexpr ir::LabelId FirstNewLabel = 100000;

  const ParsedFile &file_;
  const Outline &outline_;
  const Unit *unit_ = nullptr;
  const Survey &whole_;
  Expressions &expressions_;

  Code &code_ = expressions_.code();
  ir::Block *&out_ = code_.out;
  ir::Location &location_ = code_.location;
  /// No prelude can go here: the names that it needs may be hidden, or it may not call anything.
  bool isSealed_ = false;
  /// Around the current action statement. An empty If in `before` is a condition for running it.
  std::optional<ir::LoopSite> actionSite_;
  /// Its cooked text, without a label or a condition.
  std::string_view actionText_;
  /// The cooked text of each statement so far.
  std::vector<std::string_view> begun_;
  /// The cooked text of the latest statement.
  std::string_view last_;
  /// The construct that was begun last.
  const parser::ExecutableConstruct *construct_ = nullptr;
  std::vector<Enclosing> enclosing_;
  /// The statement that ends the innermost loop, if that has no END DO.
  const parser::ExecutableConstruct *terminal_ = nullptr;
  /// The loop that ends on the same statement as the one around it.
  const parser::DoConstruct *sharingEnd_ = nullptr;
  ir::LabelId nextLabel_ = FirstNewLabel;
  std::set<SourceLabel> placed_;
  std::set<SourceLabel> wanted_;
  std::vector<ir::LabelId> entries_;
  ir::Location entryLocation_;
};

} // namespace

ir::Block translateBody(const ParsedFile &file, const Outline &outline, const Unit &unit,
                        const Survey &whole, Expressions &expressions) {
  return Statements(file, outline, whole, expressions).body(unit);
}

} // namespace quern::frontend
