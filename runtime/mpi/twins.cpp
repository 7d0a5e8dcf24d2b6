#include "twins.h"

#include "../threads/cuts.h"
#include "../threads/pages.h"

#include <climits>

namespace quern::runtime::mpi {

int64_t bytesOfChanges(const Ranges &twins) {
  return sizeOf(twins) + divideUp(sizeOf(twins), CHAR_BIT);
}

void copyTwins(const Ranges &twins, const Space &mirror, char *changes) {
  for (const Range range : twins)
    changes = std::copy_n(mirror.at(range.begin), range.size(), changes);
}

void findChanges(const Ranges &twins, const Space &mirror, char *changes) {
  auto *const marks = reinterpret_cast<unsigned char *>(changes + sizeOf(twins));
  std::fill_n(marks, divideUp(sizeOf(twins), CHAR_BIT), 0);
  std::size_t at = 0;
  for (const Range range : twins) {
    const char *const memory = mirror.at(range.begin);
    for (int64_t i = 0; i < range.size(); ++i, ++at) {
      marks[at / CHAR_BIT] |= (changes[at] != memory[i] ? 1U : 0U) << (at % CHAR_BIT);
      changes[at] = memory[i];
    }
  }
}

void applyChanges(const Ranges &twins, const char *changes) {
  const auto *const marks = reinterpret_cast<const unsigned char *>(changes + sizeOf(twins));
  std::size_t at = 0;
  for (const Range range : twins)
    for (char *place = toPointer(range.begin); place != toPointer(range.end); ++place, ++at)
      if (((marks[at / CHAR_BIT] >> (at % CHAR_BIT)) & 1U) != 0)
        *place = changes[at];
}

} // namespace quern::runtime::mpi
