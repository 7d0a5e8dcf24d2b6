#include "frontend/fortran/output.h"

#include "frontend/fortran/phrases.h"
#include "ir/transfers.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;
using ir::OutputKind;
using ir::TypeKind;
using Items = std::list<parser::OutputItem>;

bool hasCall(llvm::ArrayRef<ir::Stmt> code) {
  bool found = false;
  ir::forEachStmt(
      code, [&](const ir::Stmt &stmt) { found |= llvm::any_of(ir::operands(stmt), ir::hasCall); });
  return found;
}

class Writer {
public:
  Writer(const OutputContext &context, const char *what) : context_(context), what_(what) {}

  void setUnit(const parser::Expr *unit) {
    head_.unit = scalar(unit);
    require(head_.unit->type.kind == TypeKind::Integer && !ir::hasCall(head_.unit));
  }

  void set(const parser::IoUnit &unit) {
    if (const auto *string = std::get_if<parser::Variable>(&unit.u))
      head_.unit = variable(*string);
    else if (!std::holds_alternative<parser::Star>(unit.u))
      setUnit(unbox<parser::Expr>(unit));
  }

  void set(const parser::Format &format) {
    isFormatted_ = true;
    if (const auto *label = std::get_if<parser::Label>(&format.u)) {
      head_.format = formatAt(*label);
    } else if (const auto *expr = std::get_if<parser::Expr>(&format.u)) {
      head_.format = folded(*expr);
      if (!head_.format)
        head_.format = scalar(expr);
      require(head_.format->type.kind == TypeKind::Character && !ir::hasCall(head_.format));
    }
  }

  void set(const parser::IoControlSpec::CharExpr &control) {
    const auto &[kind, value] = control.t;
    const ExprPtr text = folded(*exprIn(value));
    require(kind == parser::IoControlSpec::CharExpr::Kind::Advance && text != nullptr);
    const llvm::StringRef answer = llvm::StringRef(text->as<ir::StringLiteral>()->value).rtrim();
    head_.advances = answer.equals_insensitive("yes");
    require(head_.advances || answer.equals_insensitive("no"));
  }

  template <typename Other> void set(const Other &) { require(false); }

  void write(const Items &items) {
    require(isFormatted_);
    ir::Block list;
    for (const parser::OutputItem &item : items) {
      // What an item needs computed first, as SUM does, goes before the whole statement.
      const std::size_t emitted = code_.out->size();
      ir::Stmt part = translate(item);
      const auto first = llvm::ArrayRef(*code_.out).drop_front(emitted);
      require(first.empty() || list.empty() ||
              (!hasCall(first) && !hasCall(list) && !setsIndexOf(list, first)));
      list.push_back(std::move(part));
    }
    if (llvm::all_of(list, [](const ir::Stmt &part) { return part.as<ir::Output>(); })) {
      for (const ir::Stmt &part : list)
        llvm::append_range(head_.items, part.as<ir::Output>()->items);
      finish(OutputKind::Write);
      return;
    }
    finish(OutputKind::Head);
    llvm::move(list, std::back_inserter(*code_.out));
    code_.emit(ir::Output{{}, {}, {}, {}, OutputKind::Tail});
  }

  void read(const std::list<parser::InputItem> &items) {
    require(isFormatted_ && head_.unit && head_.unit->type.kind == TypeKind::Character);
    head_.routine = ir::ReadsString;
    for (const parser::InputItem &item : items) {
      const auto *target = std::get_if<parser::Variable>(&item.u);
      require(target != nullptr);
      head_.items.push_back(variable(*target));
    }
    finish(OutputKind::Write);
  }

  void finish(OutputKind kind) {
    head_.kind = kind;
    code_.emit(std::move(head_));
  }

  void require(bool holds) const {
    if (!holds)
      throw Unmodelled{what_};
  }

private:
  static bool setsIndexOf(const ir::Block &list, llvm::ArrayRef<ir::Stmt> code) {
    bool found = false;
    ir::forEachStmt(list, [&](const ir::Stmt &part) {
      if (const auto *loop = part.as<ir::Loop>())
        ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
          for (const ExprPtr &operand : ir::operands(stmt))
            found |= ir::mentions(operand, loop->index);
        });
    });
    return found;
  }

  /// A scalar of known size.
  ExprPtr variable(const parser::Variable &named) {
    const std::size_t emitted = code_.out->size();
    const Syntax syntax = syntaxOf(named, context_.file);
    require(syntax.kind == Syntax::Kind::Designator && syntax.rank == 0);
    ExprPtr ref = expressions_.scalar(syntax);
    require(ref->type.bytes != 0 && ref->type.kind != TypeKind::Other && !ir::hasCall(ref) &&
            code_.out->size() == emitted);
    return ref;
  }

  /// A StringLiteral, or null.
  [[nodiscard]] ExprPtr folded(const parser::Expr &expr) const {
    const ExprPtr value =
        context_.file.hasPlainLiterals(view(expr.source)) ? foldedValueOf(expr) : nullptr;
    return value && value->as<ir::StringLiteral>() != nullptr ? value : nullptr;
  }

  [[nodiscard]] ExprPtr formatAt(SourceLabel label) const {
    const auto &formats = context_.declarations.formats;
    const auto found = formats.find(label);
    require(found != formats.end() && context_.file.hasPlainLiterals(found->second));
    const llvm::StringRef statement = found->second;
    const llvm::StringRef text = statement.substr(statement.find('(')).rtrim();
    return ir::make({TypeKind::Character, static_cast<std::int64_t>(text.size())},
                    ir::StringLiteral{text.str()});
  }

  /// Strings of unknown length have no place in the IR but this one, where nothing keeps them.
  ExprPtr string(const parser::Expr &expr, const Syntax &syntax) {
    const auto apply = [](std::string name, std::vector<ExprPtr> arguments) {
      return ir::make({TypeKind::Character, 0},
                      ir::Intrinsic{ir::IntrinsicOp::Other, std::move(name), std::move(arguments)});
    };
    if (const auto *both = std::get_if<parser::Expr::Concat>(&expr.u)) {
      ExprPtr left = scalar(&std::get<0>(both->t).value());
      ExprPtr right = scalar(&std::get<1>(both->t).value());
      require(left->type.kind == TypeKind::Character && right->type.kind == TypeKind::Character);
      return apply("//", {std::move(left), std::move(right)});
    }
    const auto callee = syntax.kind == Syntax::Kind::Call ? calleeOf(syntax.symbol) : std::nullopt;
    if (callee && callee->kind == Callee::Kind::PureIntrinsic &&
        llvm::is_contained({"trim", "adjustl", "adjustr"}, callee->name))
      return apply(callee->name, {scalar(syntax.operands.front().source)});
    const ir::Variable *variable = syntax.kind == Syntax::Kind::Designator &&
                                           syntax.parts.size() == 1 &&
                                           syntax.parts.front().subscripts.empty()
                                       ? expressions_.variables().find(syntax.parts.front().symbol)
                                       : nullptr;
    return variable != nullptr && variable->unmodelled.empty() ? ir::ref(variable)
                                                               : expressions_.value(syntax);
  }

  ExprPtr scalar(const parser::Expr *expr) {
    require(expr != nullptr);
    const Syntax syntax = syntaxOf(*expr, context_.file);
    const TypeKind kind = syntax.type.value_or(ir::Type()).kind;
    require(syntax.rank == 0 && kind != TypeKind::Other);
    return kind == TypeKind::Character ? string(*expr, syntax) : expressions_.value(syntax);
  }

  [[nodiscard]] ir::Stmt itemOf(ExprPtr value) const {
    return {code_.location, ir::Output{{}, {}, {std::move(value)}, {}, OutputKind::Items}};
  }

  ir::Stmt translate(const parser::OutputItem &item) {
    if (const auto *loop = unbox<parser::OutputImpliedDo>(item))
      return impliedDo(*loop);
    const auto &expr = std::get<parser::Expr>(item.u);
    const Syntax syntax = syntaxOf(expr, context_.file);
    if (syntax.rank == 0)
      return itemOf(scalar(&expr));
    const Elements array = expressions_.elements(syntax);
    ir::Block nest = code_.nested([&] {
      expressions_.forEachPosition(array.extents, [&](Elements::Positions positions) {
        code_.out->push_back(itemOf(array.at(positions)));
        require(code_.out->size() == 1);
      });
    });
    return std::move(nest.front());
  }

  ir::Stmt impliedDo(const parser::OutputImpliedDo &loop) {
    const parser::IoImpliedDoControl &control = std::get<1>(loop.t);
    const ir::Variable *index = expressions_.variables().find(control.name.thing.thing.symbol);
    require(index != nullptr && index->type.kind == TypeKind::Integer);
    const auto limit = [&](const parser::Expr *expr) {
      return expr != nullptr ? ir::convert(scalar(expr), index->type) : ir::integer(1, index->type);
    };
    ir::Loop result{index, limit(exprIn(control.lower)), limit(exprIn(control.upper)),
                    limit(exprIn(control.step))};
    const ir::Block first = code_.nested([&] {
      for (const parser::OutputItem &item : std::get<0>(loop.t))
        result.body.push_back(translate(item));
    });
    require(first.empty());
    return {code_.location, std::move(result)};
  }

  const OutputContext &context_;
  const char *what_;
  Expressions &expressions_ = context_.expressions;
  Code &code_ = expressions_.code();
  ir::Output head_;
  bool isFormatted_ = false;
};

template <typename Statement> void setControls(const Statement &statement, Writer &writer) {
  if (statement.iounit)
    writer.set(*statement.iounit);
  if (statement.format)
    writer.set(*statement.format);
  for (const parser::IoControlSpec &control : statement.controls)
    std::visit([&](const auto &given) { writer.set(given); }, control.u);
}

template <typename Statement>
void actOnUnit(const Statement &statement, OutputKind kind, const OutputContext &context) {
  Writer writer(context, Phrase<Statement>);
  writer.require(statement.v.size() == 1);
  const auto *unit = std::get_if<parser::FileUnitNumber>(&statement.v.front().u);
  writer.setUnit(unit != nullptr ? exprIn(*unit) : nullptr);
  writer.finish(kind);
}

/// A structure may have an output procedure of its own.
bool hasStructure(const Items &items, const ParsedFile &file) {
  return llvm::any_of(items, [&](const parser::OutputItem &item) {
    if (const auto *loop = unbox<parser::OutputImpliedDo>(item))
      return hasStructure(std::get<0>(loop->t), file);
    return syntaxOf(std::get<parser::Expr>(item.u), file).type.value_or(ir::Type()).kind ==
           TypeKind::Other;
  });
}

} // namespace

void translateOutput(const parser::PrintStmt &statement, const OutputContext &context) {
  Writer writer(context, "a PRINT statement");
  writer.set(std::get<0>(statement.t));
  writer.write(std::get<1>(statement.t));
}

void translateOutput(const parser::WriteStmt &statement, const OutputContext &context) {
  Writer writer(context, "a WRITE statement");
  setControls(statement, writer);
  writer.write(statement.items);
}

void translateOutput(const parser::ReadStmt &statement, const OutputContext &context) {
  Writer writer(context, "a READ statement");
  setControls(statement, writer);
  writer.read(statement.items);
}

void translateOutput(const parser::FlushStmt &statement, const OutputContext &context) {
  actOnUnit(statement, OutputKind::Flush, context);
}

void translateOutput(const parser::CloseStmt &statement, const OutputContext &context) {
  actOnUnit(statement, OutputKind::Close, context);
}

bool isOutput(const parser::ActionStmt &statement, const ParsedFile &file) {
  const auto isNamelist = [](const parser::IoControlSpec &control) {
    return std::holds_alternative<parser::Name>(control.u);
  };
  if (const auto *print = unbox<parser::PrintStmt>(statement))
    return !hasStructure(std::get<1>(print->t), file);
  if (const auto *write = unbox<parser::WriteStmt>(statement))
    return !hasStructure(write->items, file) && llvm::none_of(write->controls, isNamelist);
  return unbox<parser::FlushStmt>(statement) != nullptr ||
         unbox<parser::CloseStmt>(statement) != nullptr ||
         unbox<parser::OpenStmt>(statement) != nullptr;
}

} // namespace quern::frontend
