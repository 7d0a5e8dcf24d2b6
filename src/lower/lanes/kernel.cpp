#include "lower/lanes/kernel.h"

#include "ir/walk.h"
#include "plan/outlining.h"

namespace quern::lower {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::StorageKind;
using plan::partOf;
using plan::Poly;

/// A smaller array is a local, which the host compiler can keep in registers.
constexpr std::int64_t LargestLocal = 4096;

ir::Dimension range(std::int64_t first, std::int64_t last) {
  return {ir::integer(first), ir::integer(last)};
}

class Writer final : public Scope {
public:
  Writer(plan::Lanes &lanes, const Job &job, Copier &copier)
      : copier_(copier), form_(lanes.form), variation_(*lanes.variation), runs_(lanes.runs),
        job_(job), lane_(ir::ref(runs_.lane)),
        unit_(ir::ref(job.addVariable("minus_one", ir::Int64, StorageKind::Automatic))) {}

  const ir::Variable *variable(const ir::Variable &original) override { return name(original); }

  Kernel run(const ir::Stmt &loop) {
    ir::Procedure &procedure = job_.addProcedure(
        "_lanes_" + std::to_string(job_.added.size()),
        "Runs the iterations of the loop at line " + std::to_string(loop.location.line) + ", " +
            std::to_string(runs_.span) + " at a time, as the lanes of vectors.");
    kernel_.procedure = &procedure;
    const ir::Variable *first = job_.addVariable("first", ir::Int64, StorageKind::Dummy);
    const ir::Variable *total = job_.addVariable("total", ir::Int64, StorageKind::Dummy);
    const ir::Variable *done = job_.addVariable("done", ir::Int64, StorageKind::Automatic);
    ir::Block code = runs_.code;
    rewrite(code, false);
    const ExprPtr start = ir::binary(
        BinaryOp::Add, ir::ref(first),
        ir::binary(BinaryOp::Multiply, ir::integer(runs_.width * form_.step), ir::ref(done)));
    code.insert(code.begin(),
                ir::assign(ir::ref(form_.index), ir::convert(start, form_.index->type)));
    const ExprPtr most = ir::integer(runs_.span / runs_.width);
    if (runs_.vectors != nullptr)
      code.insert(code.begin(),
                  ir::assign(ir::ref(runs_.vectors),
                             ir::intrinsic(ir::IntrinsicOp::Min,
                                           {most, ir::binary(BinaryOp::Subtract, ir::ref(total),
                                                             ir::ref(done))})));
    procedure.body = {
        ir::statement(ir::Comment{"The host compiler makes vectors of elements that lie far apart "
                                  "only if it does not know how far."}),
        ir::assign(unit_, ir::make(ir::Int64, ir::Call{"quern_minus_one"})),
        ir::statement(
            ir::Loop{.index = done,
                     .lower = ir::integer(0),
                     .upper = ir::binary(BinaryOp::Subtract, ir::ref(total), ir::integer(1)),
                     .step = most,
                     .body = std::move(code),
                     .retests = true})};
    procedure.dummies = {first, total};
    for (const ir::Variable *buffer : kernel_.buffers)
      procedure.dummies.push_back(rows_.at(buffer));
    for (const ir::Variable *variable : kernel_.shared)
      procedure.dummies.push_back(name(*variable));
    return kernel_;
  }

private:
  /// The kernel's name for a variable that lanes share.
  const ir::Variable *name(const ir::Variable &variable) {
    const ir::Storage &storage = *variable.storage;
    if (form_.owns(&variable) || form_.tables.contains(&variable) ||
        storage.kind == StorageKind::Constant)
      return &variable;
    const std::pair key{&storage, variable.offset};
    if (const auto found = names_.find(key); found != names_.end())
      return found->second;
    if (storage.kind == StorageKind::Common && plan::sharingOf(variable, job_.facts) == nullptr)
      return names_[key] = &variable;
    auto shape =
        rename(openEnded(variable.shape), [&](const ir::Variable &bound) { return name(bound); });
    kernel_.shared.push_back(&variable);
    return names_[key] =
               job_.addVariable(variable.name, variable.type, StorageKind::Dummy, std::move(shape));
  }

  /// The first and last elements of an array, if they are constants and not far apart.
  std::optional<ir::Dimension> localRange(const ir::Variable *array) {
    const plan::Room &room = form_.arrays.find(array)->second;
    const auto first = room.sharing ? room.sharing->firstByte.constant() : 0;
    const auto last =
        (room.sharing ? room.sharing->lastByte : form_.algebra.value(room.bytes) - 1).constant();
    if (!first || !last || (room.sharing && room.sharing->readsInitial) || *first < 0 ||
        *last < *first || *last - *first >= LargestLocal / runs_.span)
      return {};
    return range(*first / array->type.bytes, *last / array->type.bytes);
  }

  /// The array that holds a variable for all lanes. The parts of complex numbers have a row each.
  const ir::Variable *rowsOf(const ir::Variable *own) {
    const ir::Variable *&rows = rows_[own];
    if (rows != nullptr)
      return rows;
    std::vector<ir::Dimension> shape{range(0, runs_.span - 1)};
    if (own->type != partOf(own->type))
      shape.push_back(range(0, 1));
    const auto local = own->isArray() ? localRange(own) : std::nullopt;
    const bool isBuffer = own->isArray() && !local;
    if (own->isArray())
      shape.push_back(local.value_or(own->shape.front()));
    if (isBuffer)
      kernel_.buffers.push_back(own);
    return rows = job_.addVariable(own->name, partOf(own->type),
                                   isBuffer ? StorageKind::Dummy : StorageKind::Automatic, shape);
  }

  [[nodiscard]] bool hasRows(const ExprPtr &expr) const {
    const auto *ref = expr->as<ir::Ref>();
    return ref != nullptr &&
           (form_.arrays.contains(ref->variable) || runs_.carried.contains(ref->variable));
  }

  /// The lane's element for each part of a Ref that has rows.
  std::vector<ExprPtr> partsOf(const ir::Ref &ref) {
    const ir::Variable *rows = rowsOf(ref.variable);
    std::vector<ExprPtr> subscripts{runs_.packed.contains(ref.variable) ? ir::ref(runs_.slot)
                                                                        : lane_};
    for (const ExprPtr &subscript : ref.subscripts)
      subscripts.push_back(inLane(subscript));
    if (rows->type == ref.variable->type)
      return {ir::ref(rows, subscripts)};
    subscripts.insert(subscripts.begin() + 1, ir::integer(0));
    const ExprPtr real = ir::ref(rows, subscripts);
    subscripts[1] = ir::integer(1);
    return {real, ir::ref(rows, subscripts)};
  }

  ExprPtr inFirstLane(const ExprPtr &expr) {
    return rename(expr, [&](const ir::Variable &variable) { return name(variable); });
  }

  /// The lane's value of `expr`, whose stride is known. With `hides`, the host compiler cannot tell
  /// the stride. It would take a factor of 1 for a likely one, and make a version for that.
  ExprPtr stepped(const ExprPtr &expr, bool hides) {
    const ExprPtr steps = hides ? ir::binary(BinaryOp::Multiply, lane_, unit_) : lane_;
    const Poly stride = *variation_.stride(expr);
    ExprPtr first = inFirstLane(expr);
    if (stride == 0)
      return first;
    return ir::binary(
        hides ? BinaryOp::Subtract : BinaryOp::Add,
        first->type == ir::Pointer ? first : ir::convert(first, ir::Int64),
        ir::binary(BinaryOp::Multiply, inFirstLane(form_.algebra.expression(stride)), steps));
  }

  ExprPtr inLane(const ExprPtr &expr) {
    if (hasRows(expr)) {
      const std::vector<ExprPtr> parts = partsOf(*expr->as<ir::Ref>());
      return parts.size() == 1
                 ? parts[0]
                 : ir::make(expr->type, ir::Binary{BinaryOp::MakeComplex, parts[0], parts[1]});
    }
    const auto *ref = expr->as<ir::Ref>();
    if (const ir::Variable *scalar = plan::scalarOf(expr); form_.scalars.contains(scalar))
      return variation_.varies(scalar) ? expr : ir::convert(stepped(expr, false), expr->type);
    const plan::Stride stride = ref != nullptr ? variation_.addressStride(*ref) : std::nullopt;
    const bool hides = isVector_ && stride && *stride != expr->type.bytes;
    return renameHead(ir::mapOperands(expr,
                                      [&](const ExprPtr &operand) {
                                        return stride ? stepped(operand, hides) : inLane(operand);
                                      }),
                      [&](const ir::Variable &variable) { return name(variable); });
  }

  void addAssign(const ir::Assign &node, const ir::Location &where, ir::Block &into) {
    const ExprPtr value = inLane(node.value);
    const std::vector<ExprPtr> parts = hasRows(node.target) ? partsOf(*node.target->as<ir::Ref>())
                                                            : std::vector{inLane(node.target)};
    if (parts.size() == 1) {
      into.push_back({where, ir::Assign{parts[0], value}});
      return;
    }
    const ExprPtr whole = ir::ref(job_.addVariable("z", node.target->type, StorageKind::Automatic));
    const ir::Type type = parts[0]->type;
    into.push_back({where, ir::Assign{whole, value}});
    into.push_back({where, ir::Assign{parts[0], ir::convert(whole, type)}});
    into.push_back(
        {where,
         ir::Assign{parts[1],
                    ir::make(type, ir::Intrinsic{ir::IntrinsicOp::Other, "aimag", {whole}})}});
  }

  /// A scalar that has a stride holds its value for the first lane, whichever lane sets it.
  void rewrite(ir::Block &code, bool isInLane) {
    ir::Block result;
    for (ir::Stmt &stmt : code) {
      if (stmt.as<ir::OpaqueStmt>() != nullptr) {
        llvm::append_range(result, copier_.copy(*form_.report, *this));
        continue;
      }
      const ir::Variable *target = plan::scalarSetBy(stmt);
      const bool isOfFirst =
          !isInLane || (form_.scalars.contains(target) && !variation_.varies(target) &&
                        llvm::all_of(ir::operands(stmt), [&](const ExprPtr &operand) {
                          return variation_.stride(operand).has_value();
                        }));
      if (const auto *assign = stmt.as<ir::Assign>(); assign != nullptr && !isOfFirst) {
        addAssign(*assign, stmt.location, result);
        continue;
      }
      ir::Stmt &copy = result.emplace_back(ir::mapOperands(std::move(stmt), [&](const auto &part) {
        return isOfFirst ? inFirstLane(part) : inLane(part);
      }));
      if (runs_.isOverLanes(copy))
        isVector_ = copy.as<ir::Loop>()->lanes > 1;
      for (ir::Block *block : plan::blocksOf(copy))
        rewrite(*block, isInLane || runs_.isOverLanes(copy));
    }
    code = std::move(result);
  }

  Copier &copier_;
  plan::Form &form_;
  plan::Variation &variation_;
  const plan::Runs &runs_;
  const Job &job_;
  ExprPtr lane_;
  ExprPtr unit_;
  bool isVector_ = false;
  Kernel kernel_;
  std::map<std::pair<const ir::Storage *, std::int64_t>, const ir::Variable *> names_;
  std::map<const ir::Variable *, const ir::Variable *> rows_;
};

} // namespace

Kernel writeKernel(plan::Lanes &lanes, const Job &job, Copier &copier) {
  return Writer(lanes, job, copier).run(*lanes.plan.loop);
}

} // namespace quern::lower
