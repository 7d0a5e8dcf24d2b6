#include "frontend/fortran/survey.h"

#include "frontend/fortran/parse_tree.h"

#include <flang/Parser/parse-tree-visitor.h>
#include <llvm/ADT/StringRef.h>

namespace quern::frontend {
namespace {

template <typename Node, typename... Kinds>
constexpr bool IsOneOf = (std::is_same_v<Node, Kinds> || ...);

template <typename Node>
constexpr bool IsDeclarationValue =
    IsOneOf<Node, parser::SpecificationExpr, parser::TypeParamValue, parser::Initialization,
            parser::DataStmtValue, parser::ProcPointerInit,
            parser::OpenMPDeclareReductionConstruct>;

template <typename Node>
constexpr bool IsJump = IsOneOf<Node, parser::GotoStmt, parser::ErrLabel, parser::EndLabel,
                                parser::EorLabel, parser::AltReturnSpec>;

using Shape = std::vector<Declarations::Bounds>;

Shape shapeOf(const std::list<parser::ExplicitShapeSpec> &dimensions) {
  Shape shape;
  for (const parser::ExplicitShapeSpec &dimension : dimensions)
    shape.push_back({exprIn(std::get<0>(dimension.t)), exprIn(std::get<1>(dimension.t))});
  return shape;
}

Shape shapeOf(const parser::ArraySpec &spec) {
  if (const auto *dimensions = std::get_if<std::list<parser::ExplicitShapeSpec>>(&spec.u))
    return shapeOf(*dimensions);
  Shape shape;
  if (const auto *assumed = std::get_if<parser::AssumedSizeSpec>(&spec.u)) {
    shape = shapeOf(std::get<0>(assumed->t));
    shape.push_back({exprIn(std::get<1>(assumed->t).v)});
  } else if (const auto *implied = std::get_if<parser::ImpliedShapeSpec>(&spec.u)) {
    for (const parser::AssumedImpliedSpec &dimension : implied->v)
      shape.push_back({exprIn(dimension.v)});
  }
  return shape;
}

Declarations::Initializer initializerOf(const parser::Expr &value) {
  Declarations::Initializer result{&value, {}, view(value.source)};
  const auto *constructor = std::get_if<parser::ArrayConstructor>(&value.u);
  if (constructor == nullptr || std::get<0>(constructor->v.t))
    return result;
  for (const parser::AcValue &item : std::get<1>(constructor->v.t)) {
    const auto *element = unbox<parser::Expr>(item);
    if (element == nullptr)
      return {&value, {}, result.text};
    result.elements.push_back(element);
  }
  return result;
}

/// The only visitor of the parse tree, because each one takes long to compile.
class Surveyor {
public:
  Survey found;
  Outline outline;

  template <typename Node> bool Pre(const Node &node) {
    if constexpr (IsDeclarationValue<Node>)
      ++declarationDepth_;
    else if constexpr (IsJump<Node>)
      found.jumps.insert(node.v);
    else
      note(node);
    return true;
  }
  template <typename Node> void Post(const Node &) {
    if constexpr (IsDeclarationValue<Node>)
      --declarationDepth_;
  }

  bool Pre(const parser::Keyword &) { return false; }
  /// The names in an interface body belong to another scope, but its modules are needed.
  bool Pre(const parser::InterfaceBody &) { return !resolved_; }

  bool Pre(const parser::StmtFunctionStmt &statement) {
    found.statementFunctions[std::get<0>(statement.t).ToString()] = &std::get<2>(statement.t).thing;
    return true;
  }

  bool Pre(const parser::Expr &expr) {
    if (expressionDepth_++ == 0)
      found.expressions.push_back(&expr);
    return true;
  }
  void Post(const parser::Expr &) { --expressionDepth_; }

  bool Pre(const parser::DoConstruct &) {
    ++loopDepth_;
    return true;
  }
  void Post(const parser::DoConstruct &) { --loopDepth_; }

  bool Pre(const parser::DataStmtSet &) {
    dataObjects_ = found.named.size();
    dataValues_ = found.evaluated.size();
    return true;
  }
  void Post(const parser::DataStmtSet &) {
    const std::set<const Symbol *> objects(found.named.begin() + dataObjects_, found.named.end());
    for (const Symbol *object : objects) {
      std::vector<const Symbol *> &values = found.dataValues[object];
      values.insert(values.end(), found.evaluated.begin() + dataValues_, found.evaluated.end());
    }
  }

  bool Pre(const parser::Program &) {
    resolved_ = false;
    return true;
  }

private:
  template <typename Node> void note(const Node &) {}

  template <typename Node> void note(const parser::Statement<Node> &statement) {
    const std::string_view text = view(statement.source);
    found.statements.push_back(text);
    if (!statement.label)
      return;
    found.labels.insert(*statement.label);
    if constexpr (std::is_same_v<Node, Boxed<parser::FormatStmt>>)
      found.formats[*statement.label] = text;
    if constexpr (std::is_same_v<Node, Boxed<parser::EndDoStmt>>)
      outline.endDos.emplace(*statement.label, text);
  }

  void note(const parser::Name &name) {
    if (name.symbol == nullptr)
      return;
    found.named.push_back(name.symbol);
    found.names.push_back(&name);
    if (declarationDepth_ > 0)
      found.evaluated.push_back(name.symbol);
  }

  // What may be defined.

  template <typename Node> void define(const Node &node) {
    found.defined.insert(parser::GetFirstName(node).symbol);
  }
  void defineIfVariable(const parser::Expr *expr) {
    if (const auto *designator = expr != nullptr ? unbox<parser::Designator>(*expr) : nullptr)
      define(*designator);
  }
  template <typename Union> void defineObject(const Union &object) {
    std::visit([this](const auto &node) { this->define(node); }, object.u);
  }

  void note(const parser::Variable &variable) { define(variable); }
  void note(const parser::AllocateObject &object) { defineObject(object); }
  void note(const parser::PointerObject &object) { defineObject(object); }
  void note(const parser::ProcComponentRef &procedure) { define(procedure); }
  void note(const parser::PointerAssignmentStmt &statement) { define(std::get<0>(statement.t)); }
  void note(const parser::LoopControl::Bounds &bounds) { define(bounds.name.thing); }
  void note(const parser::IoImpliedDoControl &bounds) { define(bounds.name.thing.thing); }
  void note(const parser::Selector &selector) {
    defineIfVariable(std::get_if<parser::Expr>(&selector.u));
  }
  void note(const parser::AssignmentStmt &statement) { found.assignments.push_back(&statement); }
  void note(const parser::Expr::PercentLoc &address) {
    found.addressed.push_back(parser::GetFirstName(address.v.value()).symbol);
  }
  void note(const parser::Call &call) {
    const auto *name = std::get_if<parser::Name>(&std::get<0>(call.t).u);
    for (const parser::ActualArgSpec &argument : std::get<1>(call.t)) {
      const parser::Expr *value = exprIn(std::get<parser::ActualArg>(argument.t));
      if (const auto *designator = value != nullptr ? unbox<parser::Designator>(*value) : nullptr)
        found.arguments.push_back(
            {name != nullptr ? name->symbol : nullptr, parser::GetFirstName(*designator).symbol});
    }
  }

  // Where control may go.

  void leave(const std::optional<parser::Name> &construct, bool isCycle) {
    if (construct || loopDepth_ == 0)
      found.leaves.push_back({nameOrEmpty(construct), isCycle});
  }

  void note(const parser::ExitStmt &statement) { leave(statement.v, false); }
  void note(const parser::CycleStmt &statement) { leave(statement.v, true); }
  void note(const parser::ReturnStmt &) { found.mayReturn = true; }
  void note(const parser::AssignedGotoStmt &) { found.hasAssignedGoto = true; }
  void note(const parser::AssignStmt &statement) {
    found.assignedLabels.insert(std::get<0>(statement.t));
    define(std::get<1>(statement.t));
  }
  void note(const parser::ComputedGotoStmt &statement) {
    found.jumps.insert(std::get<0>(statement.t).begin(), std::get<0>(statement.t).end());
  }
  void note(const parser::ArithmeticIfStmt &statement) {
    const auto &[value, negative, zero, positive] = statement.t;
    found.jumps.insert({negative, zero, positive});
  }

  // Declarations.

  void declareShape(const parser::Name &name, const parser::ArraySpec *spec) {
    if (spec != nullptr)
      found.shapes[name.symbol] = shapeOf(*spec);
  }
  template <typename Declaration> void declareShape(const Declaration &declaration) {
    const auto &spec = std::get<std::optional<parser::ArraySpec>>(declaration.t);
    declareShape(std::get<0>(declaration.t), spec ? &*spec : nullptr);
  }

  void note(const parser::ObjectDecl &declaration) { declareShape(declaration); }
  void note(const parser::CommonBlockObject &declaration) { declareShape(declaration); }
  void note(const parser::DimensionStmt::Declaration &declaration) {
    declareShape(std::get<0>(declaration.t), &std::get<1>(declaration.t));
  }
  void note(const parser::TypeDeclarationStmt &statement) {
    for (const parser::EntityDecl &entity : std::get<2>(statement.t)) {
      const parser::Name &name = std::get<0>(entity.t);
      for (const parser::AttrSpec &attribute : std::get<1>(statement.t))
        declareShape(name, std::get_if<parser::ArraySpec>(&attribute.u));
      declareShape(entity);
      const auto &initial = std::get<std::optional<parser::Initialization>>(entity.t);
      if (const auto *value = initial ? std::get_if<parser::ConstantExpr>(&initial->u) : nullptr)
        found.initializers[name.symbol] = initializerOf(value->thing.value());
    }
  }
  void note(const parser::NamedConstantDef &definition) {
    const auto &[constant, value] = definition.t;
    found.initializers[constant.v.symbol] = initializerOf(value.thing.value());
  }

  void note(const parser::UseStmt &statement) {
    if (statement.nature != parser::UseStmt::ModuleNature::Intrinsic)
      outline.modulesUsed.insert(statement.moduleName.ToString());
  }
  void note(const parser::ModuleStmt &statement) {
    outline.modulesDefined.insert(statement.v.ToString());
  }
  void note(const parser::SubmoduleStmt &statement) {
    const auto &[ancestorName, parent] = std::get<0>(statement.t).t;
    const std::string ancestor = ancestorName.ToString();
    outline.modulesUsed.insert(parent ? ancestor + "-" + parent->ToString() : ancestor);
    outline.modulesDefined.insert(ancestor + "-" + std::get<1>(statement.t).ToString());
  }

  bool resolved_ = true;
  int expressionDepth_ = 0;
  int declarationDepth_ = 0;
  int loopDepth_ = 0;
  /// Where the current DATA set starts in `named` and in `evaluated`.
  std::size_t dataObjects_ = 0;
  std::size_t dataValues_ = 0;
};

template <typename Node> Survey surveyOf(const Node &node) {
  Surveyor surveyor;
  parser::Walk(node, surveyor);
  return std::move(surveyor.found);
}

template <typename Union> void addUnits(const std::list<Union> &nodes, std::vector<Unit> &units);

template <typename Node> Unit unitOf(const Node &node) {
  constexpr std::size_t last = std::tuple_size_v<decltype(node.t)> - 1;
  Unit unit;
  if constexpr (!std::is_same_v<Node, parser::MainProgram>)
    unit.first = view(std::get<0>(node.t).source);
  else if (std::get<0>(node.t))
    unit.first = view(std::get<0>(node.t)->source);
  unit.end = view(std::get<last>(node.t).source);
  unit.specification = &std::get<parser::SpecificationPart>(node.t);
  if constexpr (!IsOneOf<Node, parser::Module, parser::Submodule, parser::BlockData>)
    unit.execution = &std::get<parser::ExecutionPart>(node.t);
  if constexpr (!std::is_same_v<Node, parser::BlockData>)
    if (const auto &contains = std::get<last - 1>(node.t))
      addUnits(std::get<1>(contains->t), unit.contained);
  return unit;
}

template <typename Union> void addUnits(const std::list<Union> &nodes, std::vector<Unit> &units) {
  const auto add = [&](const auto &box) {
    using Node = std::decay_t<decltype(box.value())>;
    if constexpr (!IsOneOf<Node, parser::CompilerDirective, parser::OpenACCRoutineConstruct>)
      units.push_back(unitOf(box.value()));
  };
  for (const Union &node : nodes)
    std::visit(add, node.u);
}

} // namespace

Survey survey(const parser::Expr &expr) { return surveyOf(expr); }
Survey survey(const parser::ActionStmt &statement) { return surveyOf(statement); }
Survey survey(const parser::ExecutableConstruct &construct) { return surveyOf(construct); }
Survey survey(const parser::OpenMPConstruct &construct) { return surveyOf(construct); }
Survey survey(const parser::OmpClause &clause) { return surveyOf(clause); }

Survey survey(const Unit &unit) {
  Surveyor surveyor;
  parser::Walk(*unit.specification, surveyor);
  if (unit.execution != nullptr)
    parser::Walk(*unit.execution, surveyor);
  return std::move(surveyor.found);
}

Outline outline(const parser::Program &program) {
  Surveyor surveyor;
  parser::Walk(program, surveyor);
  addUnits(program.v, surveyor.outline.units);
  return std::move(surveyor.outline);
}

std::string_view Outline::endDoAfter(std::string_view start, SourceLabel label) const {
  for (const auto &[number, text] : llvm::make_range(endDos.equal_range(label)))
    if (text.data() > start.data())
      return text;
  return {};
}

std::pair<SourceLabel, std::string_view> splitLabel(std::string_view statement) {
  llvm::StringRef rest = llvm::StringRef(statement).trim();
  SourceLabel label = 0;
  if (rest.consumeInteger(10, label))
    return {0, rest};
  return {label, rest.ltrim()};
}

} // namespace quern::frontend
