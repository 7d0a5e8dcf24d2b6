// What Objects keeps while it follows a path. Only its own two files include this.
#pragma once

#include "frontend/fortran/objects.h"

namespace quern::frontend {

/// The dimensions that one name in a path adds.
struct Objects::Level {
  std::vector<ir::Dimension> dimensions;
  std::int64_t elementBytes = 0;
  bool hasDescriptor = false;
};

/// How far a path has been followed.
struct Objects::Route {
  Entity rootEntity;
  const ir::Variable *root = nullptr;
  std::string key;
  std::string name;
  ir::Origin origin;
  /// The text of the array at the latest level, without subscripts.
  std::string array;
  /// Outermost first.
  std::vector<Level> levels;
  std::size_t rank = 0;
  bool isPointer = false;
  bool isTarget = false;
  /// It has passed a pointer, which may be undefined or left dangling.
  bool mayDangle = false;
  std::string unmodelled;
  /// An array of structures that own memory, if it is a level like any other. See ir/tables.h.
  const Step *tabled = nullptr;
  /// Under a polymorphic variable, the type that declares the first component, if all are public.
  std::optional<Downcasts::Type> extension;
};

} // namespace quern::frontend
