// Sets of pages, as normalized lists of ranges.
#pragma once

#include "../memory/space.h"

namespace quern::runtime::dsm {

/// Calls `visit` with the address of each page.
template <typename Visit> void forEachPage(Range run, const Visit &visit) {
  for (int64_t page = run.begin; page < run.end; page += PageBytes)
    visit(page);
}

template <typename Visit> void forEachPage(const Ranges &runs, const Visit &visit) {
  for (const Range run : runs)
    forEachPage(run, visit);
}

/// For pages in ascending order.
inline void append(Ranges &runs, int64_t page) {
  if (!runs.empty() && runs.back().end == page)
    runs.back().end += PageBytes;
  else
    runs.push_back({page, page + PageBytes});
}

inline bool contains(const Ranges &runs, int64_t page) {
  const auto found =
      std::partition_point(runs.begin(), runs.end(), [&](Range run) { return run.end <= page; });
  return found != runs.end() && found->begin <= page;
}

template <typename Test> Ranges select(const Ranges &runs, const Test &passes) {
  Ranges selected;
  forEachPage(runs, [&](int64_t page) {
    if (passes(page))
      append(selected, page);
  });
  return selected;
}

inline Ranges unite(Ranges runs, const Ranges &more) {
  if (!more.empty()) {
    runs.insert(runs.end(), more.begin(), more.end());
    mpi::normalize(runs);
  }
  return runs;
}

inline int64_t countPages(const Ranges &runs) { return mpi::sizeOf(runs) / PageBytes; }

} // namespace quern::runtime::dsm
