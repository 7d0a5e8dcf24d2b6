// The instances of a nest's units, and the dependences between them.
//
//   do t = 1, steps
//     do i = 2, n - 1; b(i) = a(i - 1) + a(i + 1); end do      unit 0, at (x0, x1) = (t, i)
//     do i = 2, n - 1; a(i) = b(i); end do                     unit 1
//   end do
//
// Unit 1 at (y0, y1) must follow unit 0 at (x0, x1) if y0 >= x0 and y1 is within 1 of x1. Whatever
// is not affine is left free, so instances and dependences may be more than the truth.
#pragma once

#include "analysis/nests/skeleton.h"

namespace quern::analysis {

struct NestDependence {
  UnitId from = 0;
  UnitId to = 0;
  /// The level, from 0, of the outermost loop around both whose iterations differ.
  std::optional<std::size_t> carrier;
  /// The private variable that it goes through. Both ends must be in one tile unless that is
  /// expanded into a shared array.
  std::optional<WebId> web;
  /// The source has the coordinates, and the sink their primed atoms.
  Set pairs;
};

class Nest {
public:
  Nest(Skeleton skeleton, Memory memory, const LoopContext &context);

  [[nodiscard]] const Structure &structure() const { return skeleton_.structure; }
  [[nodiscard]] const Skeleton &skeleton() const { return skeleton_; }
  [[nodiscard]] const Unit &unit(UnitId id) const { return structure().units[id]; }
  [[nodiscard]] const NestLoop &loop(UnitId id, std::size_t level) const {
    return structure().loops[unit(id).loops[level]];
  }
  [[nodiscard]] UnitId unitOf(const Use &use) const { return unitOf_.at(use.step); }
  [[nodiscard]] const Memory &memory() const { return memory_; }
  [[nodiscard]] const LoopContext &context() const { return context_; }
  Domains &domains() { return domains_; }
  Values &values() { return domains_.values(); }
  Sets &sets() { return domains_.sets(); }

  /// For each level, an atom of depth 0 that stands for the index of the loop there.
  [[nodiscard]] const std::vector<AtomId> &coordinates() const { return coordinates_; }
  [[nodiscard]] Poly coordinate(std::size_t level) const { return Poly::of(coordinates_[level]); }
  Poly primed(const Poly &value);
  Set primed(Set set);
  /// Where `set` holds for some coordinates, primed or not.
  Set withoutCoordinates(const Set &set);

  const Set &instances(UnitId id);
  /// Bounds of depth 0 on a function of the unit's coordinates.
  Interval range(UnitId id, const Poly &value);
  /// The pairs of instances in which some of `sources` and some of `sinks` touch one element.
  Set meetings(UnitId from, const Root &sources, UnitId to, const Root &sinks);
  /// The unit's reads or writes of each written variable that others or its other instances can
  /// see, with the web if that is private.
  std::vector<std::pair<Root, std::optional<WebId>>> usesOf(UnitId id);

  /// Absent if the use is no plain Ref, or lies in a callee of its unit.
  [[nodiscard]] std::optional<Mention> mentionOf(const Use &use) const;
  /// A value in one of the unit's steps as a function of its coordinates, if it is one.
  std::optional<Poly> inCoordinates(UnitId id, Poly value);

  /// The root's uses in inner loops will have no dependences among themselves.
  void letLoopsFold(const Root &root) { folded_.insert(root.uses.front().access); }
  /// The root will have no dependences at all.
  void ignore(const Root &root) { ignored_.insert(root.uses.front().access); }
  const std::vector<NestDependence> &dependences();
  /// Where the sink is in a later iteration of the loop at `level`, and in the same of those above.
  Set carriedAt(UnitId id, std::size_t level);
  /// Where the two agree in the loops above `level`.
  Set agreeing(std::size_t level);

private:
  Set located(UnitId id);
  Set touched(UnitId id, const Root &root);
  void addDependences(const Root &root, std::optional<WebId> web);
  void addPairs(UnitId from, UnitId to, std::optional<WebId> web, const Set &pairs);

  Skeleton skeleton_;
  Memory memory_;
  const LoopContext &context_;
  Domains &domains_;
  std::vector<AtomId> coordinates_;
  std::map<const Step *, UnitId> unitOf_;
  std::map<UnitId, Set> instances_;
  /// The first access to each such root.
  std::set<const Access *> folded_;
  std::set<const Access *> ignored_;
  std::optional<std::vector<NestDependence>> dependences_;
};

/// The root with its reads alone, or its writes.
Root usesThat(bool write, const Root &root);

} // namespace quern::analysis
