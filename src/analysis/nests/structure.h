// A loop nest as a skeleton that every tile runs again, and the work that tiles divide.
//
//   do k = 1, n                   Loop, level 1
//     c = 2 * w(k)                Repeated: it sets a private scalar from what the nest leaves
//     alone call sweep(k, c)            Call
//       do j = 2, m               Loop, level 2
//         s = a(j - 1, k)         Work; s is a web whose scope is the j loop
//         a(j, k) = c * s         Work
//
// A tile runs the skeleton in its original order, and skips the work that is not its own.
#pragma once

#include "ir/program.h"

namespace quern::analysis {

// Positions in the lists of a Structure.
using LoopId = std::size_t;
using UnitId = std::size_t;
using WebId = std::size_t;

enum class NodeKind : std::uint8_t { Loop, Branch, Call, Repeated, Work };

/// One statement, as reached by one chain of calls.
struct Node {
  NodeKind kind = NodeKind::Work;
  const ir::Stmt *stmt = nullptr;
  std::vector<Node> body;
  std::vector<Node> otherwise;
  LoopId loop = 0;
  /// The units of all the work in it.
  std::set<UnitId> units;
  /// The webs that it uses, apart from those of the nodes under it.
  std::set<WebId> webs;
};

struct NestLoop {
  const ir::Stmt *stmt = nullptr;
  const ir::Procedure *procedure = nullptr;
  /// The loops around it and itself, outermost first.
  std::vector<LoopId> path;
  std::int64_t step = 1;

  [[nodiscard]] const ir::Variable *index() const { return stmt->as<ir::Loop>()->index; }
};

/// Neighbouring work that is scheduled as one statement. Units are numbered in the text's order.
struct Unit {
  std::vector<const ir::Stmt *> statements;
  std::vector<LoopId> loops;
  std::set<WebId> webs;
  /// A guess at its operations in one iteration of the outermost loop.
  double weight = 0;
  /// It must run in the original order, and on the thread that owns the generator.
  bool drawsRandom = false;
  /// It writes output or reads the clock, and must keep its order among those that do.
  bool isOrdered = false;
  /// It is in no loop but the outermost, and uses a scalar that the nest computes.
  bool standsApart = false;
};

/// A Ref in the text of a unit's own statements.
using Mention = std::pair<UnitId, const ir::Ref *>;

/// Uses of a private variable that pass values only among themselves, in one iteration of `scope`.
struct Web {
  const ir::Variable *variable = nullptr;
  LoopId scope = 0;
  /// Only the skeleton sets it.
  bool isRepeated = false;
  /// It is a scalar that its procedure's text alone names, so an array element can take its place.
  bool isReplaceable = false;
};

struct Structure {
  Node root;
  std::vector<NestLoop> loops;
  std::vector<Unit> units;
  std::vector<Web> webs;
};

/// Visits a node and all under it, in order.
template <typename Visit> void forEachNode(const Node &node, const Visit &visit) {
  visit(node);
  for (const std::vector<Node> *nodes : {&node.body, &node.otherwise})
    for (const Node &inner : *nodes)
      forEachNode(inner, visit);
}

} // namespace quern::analysis
