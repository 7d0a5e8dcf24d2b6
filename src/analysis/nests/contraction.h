// Finds the arrays of which a chain needs only a few rows at a time.
//
//   do j = 1, n + 1; f(:, j) = ...; end do                 At rising position p, the chain uses
//   do j = 1, n; u(:, j) = f(:, j + 1) - f(:, j); end do   rows p - 1 and p of f. If nothing reads
//                                                          f afterwards, a window on it will do.
//
// A row is what one subscript selects in the dimension that follows the chain. If that is not the
// last dimension, a row has a piece in each of the array's lines, and a window packs the lines.
#pragma once

#include "analysis/nests/asides.h"
#include "analysis/nests/chain.h"

namespace quern::analysis {

/// A window that cannot go by the array's own names, so that each Ref to it is rewritten.
struct Window {
  const ir::Variable *variable = nullptr;
  /// As in Sharing.
  Poly firstByte;
  Poly rowBytes;
  /// A logical value. Where it is false, the threads use the array itself.
  Poly holds;
  /// The bytes from line to line in the array, or 0 if it is one line.
  Poly pitch;
  Poly firstLine;
  Poly lastLine;
  /// For each Ref, in the unit's coordinates, its element's place in the line, and the line.
  std::map<Mention, std::pair<Poly, Poly>> elements;
};

struct Contraction {
  /// How many arrays are contracted in a run. Those that are not among `windows` have a sharing.
  Poly count;
  std::vector<Window> windows;
  /// The most rows beyond the first that one position uses of any.
  std::int64_t halo = 0;
  /// What must be added to the nest's facts.
  std::vector<Sharing> sharings;
  std::vector<Test> tests;
};

/// The outermost loop must have one iteration.
Contraction contractArrays(Nest &nest, const Chain &chain, const Asides &asides);

} // namespace quern::analysis
