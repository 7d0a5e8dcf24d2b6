// Makes plain Variables of components, and of arrays that have a descriptor.
//
//   type(cell), allocatable :: c(:)      ! a cell is three real(8): u, v and w
//   ... c(i)%v
//
// gives a real(8) array `c(:)%v` with the shape (3, c_lower1:c_upper1), and the Ref (1, i). The two
// bounds are variables too, which nothing writes. Each of the three has an Origin, whose texts may
// hold these marks for the emitter:
//
//   {c}   the name of the user's variable        $size   the name of an intrinsic
//   #1    the first of Origin::operands          @1      the subscript of the last dimension
//   ?     the runtime's test of whether memory can be read
//   &..;  at the start, what a table describes. It is not printed.
//   [m:t:x]  the object x as one of the type t, from the module m unless that is empty. On its own,
//            as a precondition, it says that x has that type.
#pragma once

#include "frontend/fortran/syntax.h"
#include "frontend/fortran/variables.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::frontend {

/// One subscript, with its expressions translated.
struct Selector {
  /// A scalar subscript.
  ir::ExprPtr index;
  /// The parts of a triplet, each null if it is left out. For a vector, `upper` is its size.
  ir::ExprPtr lower;
  ir::ExprPtr upper;
  ir::ExprPtr step;
  /// Gives the element of a vector subscript at a position counted from 0.
  std::function<ir::ExprPtr(const ir::ExprPtr &)> vector;
};

/// One name in a designator.
struct Step {
  Entity entity;
  std::vector<Selector> subscripts;

  [[nodiscard]] std::size_t rank() const;
  /// Whether it is an array of structures that hold descriptors, or are polymorphic.
  [[nodiscard]] bool ownsMemory() const {
    return entity.isStructure && !entity.shape.empty() &&
           (entity.structureBytes == 0 || entity.isPolymorphic);
  }
  /// Whether it selects more than one of them.
  [[nodiscard]] bool isTabled() const { return ownsMemory() && rank() != 0; }
};
using Path = std::vector<Step>;

/// A scalar, an element, or a section of a Variable.
struct View {
  /// One dimension of the section.
  struct Axis {
    /// Which subscript it varies.
    std::size_t dimension = 0;
    /// The subscript at a position counted from 0.
    std::function<ir::ExprPtr(const ir::ExprPtr &)> at;
    /// What LBOUND gives if it is not empty.
    ir::ExprPtr lower;
    /// May be negative if it is empty, unless `isCounted`. Null for an assumed size.
    ir::ExprPtr extent;
    bool isCounted = false;

    [[nodiscard]] ir::ExprPtr size() const;
  };

  const ir::Variable *variable = nullptr;
  /// Null where an axis varies.
  std::vector<ir::ExprPtr> subscripts;
  std::vector<Axis> axes;

  [[nodiscard]] ir::ExprPtr element(llvm::ArrayRef<ir::ExprPtr> positions) const;
  [[nodiscard]] ir::ExprPtr first() const;
  /// Applies subscripts to the axes from `from` on.
  void select(std::size_t from, llvm::ArrayRef<Selector> selectors);
};

/// A temporary for one part of a structure, or for a whole array.
struct Leaf {
  /// As Objects::keyOf gives it.
  std::string key;
  View view;
};
using Leaves = std::vector<Leaf>;

class Objects {
public:
  /// Whether two variables may be the same memory, as far as the language allows.
  enum class Overlap : std::uint8_t { None, SameSubscripts, Unknown };

  Objects(Variables &variables, Linker &linker) : variables_(variables), linker_(linker) {}

  /// Completes a variable that was just declared.
  void describe(const Entity &entity, ir::Variable &variable);
  /// Throws Unmodelled if the path leads to a structure, or to nothing that the IR can hold.
  View view(const Path &path);
  /// Absent unless the path leads to one polymorphic object that a prelude can name.
  std::optional<Downcasts::Object> polymorphicAt(const Path &path);
  /// The paths from a structure to each part that a call passes, or the path itself for any other.
  static std::vector<Path> leavesOf(const Path &path);
  /// The same, with the parts of arrays of structures that own memory. A path to a descriptor in
  /// such an array ends there, and stands for its table.
  static std::vector<Path> partsOf(const Path &path);
  static bool isTable(const Path &part);
  /// For one of `partsOf`. That of a procedure pointer holds its address.
  View part(const Path &path);
  /// Names a leaf in the same way for a caller and its callee, which start at `from`.
  static std::string keyOf(const Path &path, std::size_t from);
  /// What a procedure takes in place of the dummy argument at `position`.
  std::vector<Linker::Parameter> parametersOf(const Entity &dummy, std::size_t position);
  /// PRESENT of an optional argument.
  const ir::Variable *presence(const Entity &dummy);
  [[nodiscard]] Overlap overlap(const ir::Variable &a, const ir::Variable &b) const;

private:
  struct Route;
  struct Level;
  struct Traits {
    /// With `key`, the same for all paths that differ only in their subscripts.
    const ir::Variable *root = nullptr;
    std::string key;
    bool isPointer = false;
    bool isTarget = false;
    bool isAlias = false;
  };

  static Route start(const Entity &root, const ir::Variable &variable);
  View view(const Path &path, const Step *tabled);
  View viewOf(const ir::Variable &variable, const Route &route, const Path &path,
              llvm::ArrayRef<const Step *> ranked);
  /// The descriptors at `described` in the structures at `tabled`.
  View table(const Path &path, const Step &tabled, const Step &described);
  void addTableForms(const Path &path, const ir::Variable &variable);
  /// An integer that holds the address in a procedure pointer component.
  const ir::Variable *procedureAt(const Path &path);
  /// Returns the steps that add a level.
  std::vector<const Step *> follow(Route &route, const Path &path);
  static void enter(Route &route, const Entity &entity);
  static void addLevel(Route &route, const Entity &entity, std::vector<ir::Dimension> dimensions);
  static void addOperands(Route &route, const Step &step);
  std::vector<ir::Dimension> dimensionsOf(Route &route, const Entity &entity);
  const ir::Variable *inquiry(const Route &route, const std::string &what, std::size_t dimension);
  /// Lets the other procedures of its module pass the variable.
  void offer(const Route &route, const ir::Variable &variable);
  ir::Variable *find(const Route &route, const std::string &suffix);
  ir::Variable &add(const Route &route, const std::string &suffix, ir::Variable variable);
  ir::Storage &storageOf(const Route &route, const std::string &suffix, std::int64_t bytes);
  const ir::Variable &leaf(const Route &route, const Entity &entity);
  static void addAxes(View &view, const Level &level, std::size_t first);

  Variables &variables_;
  Linker &linker_;
  /// By root and key. Those in one list differ in their operands.
  std::map<std::pair<const ir::Variable *, std::string>, std::vector<ir::Variable *>> made_;
  std::map<const ir::Variable *, Traits> traits_;
  /// The parts of a dummy argument that are made now are ones that its callers pass.
  bool makesParameters_ = false;
};

} // namespace quern::frontend
