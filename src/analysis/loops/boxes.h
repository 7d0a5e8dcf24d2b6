// Unions of the boxes of one array.
#pragma once

#include "analysis/loops/footprint.h"

namespace quern::analysis {

/// Whether `box` can grow to hold `other`, by constants. If so, it does.
bool absorb(Box &box, const Box &other, Values &values);

/// Adds a box to a list, and joins those whose union is a box.
void addExactly(std::vector<Box> &boxes, Box box, Values &values);

/// A few boxes that hold them all.
std::vector<Box> condense(const std::vector<Box> &boxes, Values &values);

/// Whether `box` holds `other` at each point.
bool covers(const Box &box, const Box &other, const Values &values);

} // namespace quern::analysis
