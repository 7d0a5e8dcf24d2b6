// Passes a callee the components that a polymorphic object has beyond its declared type.
//
//   class(shape) :: s           select type (q_s => s)
//   a(i) = s%area(i)            class is (circle)
//                                 ... q_s%radius ...
//
// Only the callee's file knows those components, so the caller's variables are made from its
// dummies.
#pragma once

#include "ir/program.h"

#include <map>

namespace quern::frontend {

class Downcasts {
public:
  struct Type {
    std::string module;
    std::string name;
  };
  /// A polymorphic scalar that a call passes.
  struct Object {
    const ir::Procedure *caller = nullptr;
    std::string name;
    ir::Origin origin;
  };
  /// What tells whether a procedure can name a type.
  struct Reach {
    /// Those that are sure to be compiled before it.
    std::set<std::string> modules;
    /// The module that it is in, and the names of that module which it hides.
    std::string host;
    std::set<std::string> hidden;
  };

  /// Notes that a dummy is a public part of what `type` adds to a polymorphic argument.
  void addPart(const ir::Variable &dummy, Type type) { parts_[&dummy] = std::move(type); }
  void setReach(const ir::Procedure &procedure, Reach reach) {
    reaches_[&procedure] = std::move(reach);
  }
  /// The part of `object` that the dummy stands for. Null if the caller cannot name it.
  const ir::Variable *partOf(const Object &object, const ir::Variable &dummy, ir::Pool &pool);

private:
  std::map<const ir::Variable *, Type> parts_;
  std::map<const ir::Procedure *, Reach> reaches_;
  /// By caller and text. Those in one list differ in their operands.
  std::map<std::pair<const ir::Procedure *, std::string>, std::vector<const ir::Variable *>> made_;
};

} // namespace quern::frontend
