// Structures as values. A value is held in one temporary for each component.
//
//   p(i) = p(i) + vec(1, 2)           t1 = 1; t2 = 2
//                                     call add(p(i)%x, p(i)%y, t1, t2, r1, r2)
//                                     p(i)%x = r1; p(i)%y = r2
//
// All of these throw Unmodelled at a structure that holds anything but numbers and arrays of them.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// Undefined temporaries for a scalar of the same type as `structure`.
Leaves newStructure(const Entity &structure, Expressions &expressions);
/// Evaluates a scalar that has the type of `structure`, or one that extends it.
Leaves structureValue(const Syntax &value, const Entity &structure, Expressions &expressions);
void assignStructure(const Path &target, const Syntax &value, Expressions &expressions);
/// Gives the components of a variable their default values.
void initialise(const Entity &variable, Expressions &expressions);

} // namespace quern::frontend
