#include "inspect.h"

#include "machine.h"
#include "pages.h"
#include "team.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace quern::runtime {
namespace {

using std::int64_t;
using std::uint64_t;

struct Summary {
  int64_t min;
  int64_t max;
  /// Some element is less than the one before it, or equal to it.
  bool falls;
  bool repeats;

  void include(const Summary &other) {
    *this = {std::min(min, other.min), std::max(max, other.max), falls || other.falls,
             repeats || other.repeats};
  }
};

/// The array need not be aligned.
template <typename Int> Int elementAt(const char *data, int64_t index) {
  Int value = 0;
  std::memcpy(&value, data + (index * sizeof(Int)), sizeof(Int));
  return value;
}

/// Summarizes the elements `first` to `last`. The vectors are explicit because GCC makes none of a
/// loop like this at -O2.
template <typename Int, int VectorBytes>
[[gnu::always_inline]] inline Summary scanWith(const char *data, int64_t first, int64_t last) {
  using Vector [[gnu::vector_size(VectorBytes)]] = Int;
  constexpr int64_t Lanes = VectorBytes / sizeof(Int);
  const Int start = elementAt<Int>(data, first);
  Vector min = Vector{} + start;
  Vector max = min;
  Vector falls{};
  Vector repeats{};
  int64_t i = first;
  for (; i + Lanes <= last; i += Lanes) {
    Vector before;
    Vector value;
    std::memcpy(&before, data + (i * sizeof(Int)), VectorBytes);
    std::memcpy(&value, data + ((i + 1) * sizeof(Int)), VectorBytes);
    min = value < min ? value : min;
    max = value > max ? value : max;
    falls |= Vector(value < before);
    repeats |= Vector(value == before);
  }
  Summary summary{start, start, false, false};
  for (int lane = 0; lane < Lanes; ++lane)
    summary.include({min[lane], max[lane], falls[lane] != 0, repeats[lane] != 0});
  for (; i < last; ++i) {
    const Int before = elementAt<Int>(data, i);
    const Int value = elementAt<Int>(data, i + 1);
    summary.include({value, value, value < before, value == before});
  }
  return summary;
}

#if defined(__x86_64__)
template <typename Int>
[[gnu::target("avx2")]] Summary scanWithAvx2(const char *data, int64_t first, int64_t last) {
  return scanWith<Int, 32>(data, first, last);
}
#endif

template <typename Int> Summary scan(const char *data, int64_t first, int64_t last) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2"))
    return scanWithAvx2<Int>(data, first, last);
#endif
  return scanWith<Int, 16>(data, first, last);
}

template <typename Int> Summary summarize(const char *data, int64_t count) {
  constexpr int64_t MaxPieces = 64;
  constexpr int64_t PieceElements = 32768 / sizeof(Int);
  const int64_t pieces = std::min(count / PieceElements, MaxPieces);
  if (pieces < 2 || availableThreads() == 1)
    return scan<Int>(data, 0, count - 1);

  // Neighbouring pieces share an element, so that every pair is compared.
  std::array<Summary, MaxPieces> summaries{};
  const auto scanPiece = [&](int piece) {
    summaries[piece] =
        scan<Int>(data, (count - 1) * piece / pieces, (count - 1) * (piece + 1) / pieces);
  };
  const auto runChunk = [](const void *context, int /*member*/, int piece) {
    (*static_cast<decltype(scanPiece) *>(context))(piece);
  };
  runOnTeam({runChunk, &scanPiece, static_cast<int>(pieces), false});
  for (int64_t piece = 1; piece < pieces; ++piece)
    summaries[0].include(summaries[piece]);
  return summaries[0];
}

/// Also false if the values are too far apart for a bitmap.
template <typename Int> bool isDistinct(const char *data, int64_t count, const Summary &summary) {
  if (summary.repeats || !summary.falls)
    return !summary.repeats;
  constexpr uint64_t MaxBitsPerElement = 256;
  constexpr uint64_t FreeBits = 1 << 18;
  const auto min = static_cast<uint64_t>(summary.min);
  const uint64_t span = static_cast<uint64_t>(summary.max) - min;
  const auto elements = static_cast<uint64_t>(count);
  if (span < elements - 1 || span > (elements * MaxBitsPerElement) + FreeBits)
    return false;
  const auto bytes = static_cast<int64_t>(((span / 64) + 1) * sizeof(uint64_t));
  const Lease memory(bytes);
  if (!memory)
    return false;
  auto *seen = static_cast<uint64_t *>(std::memset(memory.data(), 0, bytes));
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t position = static_cast<uint64_t>(elementAt<Int>(data, i)) - min;
    const uint64_t bit = uint64_t{1} << (position % 64);
    if ((seen[position / 64] & bit) != 0)
      return false;
    seen[position / 64] |= bit;
  }
  return true;
}

template <typename Int> Inspection inspectAs(const Question &question) {
  const char *data = toPointer(question.address);
  const Summary summary = summarize<Int>(data, question.count);
  const bool ascending = question.has(AskAscending) && !summary.falls;
  const bool distinct = question.has(AskDistinct) && isDistinct<Int>(data, question.count, summary);
  return {1, summary.min, summary.max, ascending ? 1 : 0, distinct ? 1 : 0};
}

Inspection ask(const Question &question) {
  return inspectOnRanks != nullptr ? inspectOnRanks(question) : inspect(question);
}

/// The latest answers about unchanged arrays.
class Memo {
public:
  Inspection answer(const Question &question) {
    for (uint64_t i = 0; i < std::min<uint64_t>(added, entries.size()); ++i)
      if (entries[i].question == question)
        return entries[i].answer;
    const Inspection found = ask(question);
    entries[added++ % entries.size()] = {question, found};
    return found;
  }

  void clear() { added = 0; }

private:
  struct Entry {
    Question question;
    Inspection answer;
  };

  std::array<Entry, 32> entries{};
  uint64_t added = 0;
};

thread_local Memo memo;

} // namespace

Inspection inspect(const Question &question) {
  if (question.count <= 0)
    return {1, 0, -1, question.has(AskAscending) ? 1 : 0, question.has(AskDistinct) ? 1 : 0};
  int64_t bytes = 0;
  if (__builtin_mul_overflow(question.count, question.width, &bytes) ||
      (question.has(MayBeUnmapped) && quern_readable_(&question.address, &bytes) == 0))
    return {};
  switch (question.width) {
  case 1:
    return inspectAs<std::int8_t>(question);
  case 2:
    return inspectAs<std::int16_t>(question);
  case 4:
    return inspectAs<std::int32_t>(question);
  case 8:
    return inspectAs<int64_t>(question);
  default:
    return {};
  }
}

void quern_inspect_(const int64_t *address, const int64_t *width, const int64_t *count,
                    const int64_t *flags, const int64_t *site, Inspection *result) {
  const Question question{*site, *address, *width, *count, *flags};
  *result = question.has(Unchanged) ? memo.answer(question) : ask(question);
}

void quern_forget_() { memo.clear(); }

} // namespace quern::runtime
