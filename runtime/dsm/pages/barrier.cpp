#include "barrier.h"

#include "../roster.h"

namespace quern::runtime::dsm {
namespace {

bool contains(const Ranges &runs, int64_t page) {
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

Ranges unite(Ranges runs, const Ranges &more) {
  runs.insert(runs.end(), more.begin(), more.end());
  mpi::normalize(runs);
  return runs;
}

} // namespace

void Barrier::arrive(const void *site, bool isAtEnd, const Ranges &needs) {
  reports.resize(roster->ranks());
  Report &own = reports[roster->job.rank];
  own.isAtEnd = isAtEnd;
  own.flushed = token.flushed();
  own.held = table.findWrites();
  own.wanted = unite(history.enter(site), needs);
  own.lacking =
      select(own.wanted, [&](int64_t page) { return table[page].state == State::Invalid; });
  for (const int rank : roster->workers)
    if (rank != roster->job.rank)
      post.send(rank, Message(Kind::Report)
                          .put(int64_t{isAtEnd ? 1 : 0})
                          .put(own.held)
                          .put(own.flushed)
                          .put(own.wanted)
                          .put(own.lacking));
  arrived = 1;
}

bool Barrier::hasAll() {
  while (std::optional<Message> message = post.take(Kind::Report)) {
    reports[message->from] = {message->get<int64_t>() != 0, message->getList<Range>(),
                              message->getList<Notice>(), message->getList<Range>(),
                              message->getList<Range>()};
    ++arrived;
  }
  return arrived == roster->workers.size();
}

void Barrier::findAuthors() {
  written.clear();
  for (const int rank : roster->workers) {
    const Report &report = reports[rank];
    forEachPage(report.held, [&](int64_t page) {
      Page &entry = table[page];
      entry.author = together(entry.author, authorOf(rank));
      entry.firstHolder = entry.firstHolder == Nobody ? authorOf(rank) : entry.firstHolder;
      entry.homeWrote = entry.homeWrote || entry.home == rank;
    });
    written.insert(written.end(), report.held.begin(), report.held.end());
    for (const Notice &notice : report.flushed) {
      forEachPage({notice.pages}, [&](int64_t page) {
        Page &entry = table[page];
        entry.author = together(entry.author, static_cast<Author>(notice.author));
        entry.wasFlushed = true;
      });
      written.push_back(notice.pages);
    }
  }
  mpi::normalize(written);
}

void Barrier::moveHomes() {
  forEachPage(written, [&](int64_t page) {
    Page &entry = table[page];
    const bool isFalselyShared = entry.author == Several && !entry.wasFlushed;
    if (space.isPinned(page))
      entry.author = together(entry.author, authorOf(entry.home));
    else if (entry.author != Several)
      entry.home = static_cast<std::int16_t>(entry.author - 1);
    else if (isFalselyShared && !entry.homeWrote)
      entry.home = static_cast<std::int16_t>(entry.firstHolder - 1);
    if (isFalselyShared && entry.home == roster->job.rank)
      tally.falselyShared(page);
  });
}

bool Barrier::keeps(int rank, int64_t page) {
  const Page &entry = table[page];
  return entry.home == rank ||
         (entry.author == Several && !entry.wasFlushed && contains(reports[rank].held, page));
}

Ranges Barrier::owed(int from, int to) {
  if (from == to)
    return {};
  return select(reports[from].held,
                [&](int64_t page) { return table[page].author == Several && keeps(to, page); });
}

void Barrier::exchangeDiffs() {
  // Each message holds those of so many pages, counted from its last.
  constexpr int64_t MostAtOnce = 256;
  const int own = roster->job.rank;
  for (const int rank : roster->workers) {
    const Ranges pages = owed(own, rank);
    int64_t left = mpi::sizeOf(pages) / PageBytes;
    std::optional<Message> changes;
    forEachPage(pages, [&](int64_t page) {
      if (!changes)
        changes.emplace(Kind::Changes);
      Diff &diff = *reinterpret_cast<Diff *>(changes->reserve(sizeof(Diff)));
      table.compare(page, diff);
      changes->extend(diff.bytes());
      if (--left % MostAtOnce == 0) {
        post.send(rank, *changes);
        changes.reset();
      }
    });
  }
  for (const int rank : roster->workers) {
    for (int64_t left = mpi::sizeOf(owed(rank, own)) / PageBytes; left > 0; left -= MostAtOnce) {
      Message changes = post.await(Kind::Changes, rank);
      copies.takeDiffs(changes);
    }
  }
}

Ranges Barrier::dueTo(int rank) {
  const Report &report = reports[rank];
  const Ranges stale = select(mpi::intersect(report.wanted, written),
                              [&](int64_t page) { return !keeps(rank, page); });
  return select(unite(stale, report.lacking),
                [&](int64_t page) { return table[page].home != rank; });
}

void Barrier::settleWritten(const Ranges &coming) {
  const int own = roster->job.rank;
  Ranges stale;
  forEachPage(written, [&](int64_t page) {
    const Page &entry = table[page];
    if (entry.home == own && (entry.author != Several || entry.wasFlushed)) {
      table.become(page, State::Owned);
    } else if (keeps(own, page)) {
      table.settle(page);
    } else if (entry.state != State::Invalid && !contains(coming, page)) {
      table.become(page, State::Invalid);
      append(stale, page);
    }
  });
  for (const Range run : stale)
    table.protection.limit(run, Access::None);
}

void Barrier::deliver(const Ranges &coming) {
  const int own = roster->job.rank;
  std::vector<Ranges> byHome(roster->ranks());
  forEachPage(coming, [&](int64_t page) { append(byHome[table[page].home], page); });
  for (const int rank : roster->workers)
    for (const Range run : byHome[rank])
      post.receiveRaw(rank, Table::bytesOf(run.begin), run.size());
  for (const int rank : roster->workers) {
    if (rank == own)
      continue;
    const Ranges going = select(dueTo(rank), [&](int64_t page) { return table[page].home == own; });
    table.lend(going);
    for (const Range run : going)
      post.sendRaw(rank, Table::bytesOf(run.begin), run.size());
  }
  post.awaitRaw();

  const Ranges fresh =
      select(coming, [&](int64_t page) { return table[page].state == State::Invalid; });
  forEachPage(coming, [&](int64_t page) { table.settle(page); });
  tally.received(coming);
  if (history.tries(coming))
    for (const Range run : coming)
      table.protection.limit(run, Access::None);
  else
    for (const Range run : fresh)
      table.protection.set(run, Access::Read);
}

bool Barrier::complete() {
  findAuthors();
  moveHomes();
  exchangeDiffs();
  const Ranges coming = dueTo(roster->job.rank);
  settleWritten(coming);
  deliver(coming);
  forEachPage(written, [&](int64_t page) {
    Page &entry = table[page];
    entry.author = entry.firstHolder = Nobody;
    entry.wasFlushed = entry.homeWrote = false;
  });
  const bool areAtEnd = std::all_of(roster->workers.begin(), roster->workers.end(),
                                    [&](int rank) { return reports[rank].isAtEnd; });
  token.passBarrier();
  copies.startPhase();
  post.passBarrier();
  return areAtEnd;
}

} // namespace quern::runtime::dsm
