#include "barrier.h"

#include "../roster.h"

#include <numeric>

namespace quern::runtime::dsm {

void Barrier::arrive(const void *site, bool isAtEnd, const Ranges &needs) {
  if (reports.empty())
    reports = std::vector<Report>(roster->ranks());
  Report &own = reports[peer.rank];
  own.head = {isAtEnd ? 1 : 0, token.ownHandOvers()};
  own.flushed = token.flushed();
  own.held = table.findWrites();
  const History::Phase &phase = peer.history.enter(site, own.held);
  own.wanted = unite(phase.used, needs);
  own.lacking =
      select(own.wanted, [&](int64_t page) { return table[page].state == State::Invalid; });
  own.coveted = phase.written;
  own.subscribed = peer.subscriptions.renew();
  own.token = token.state();
  for (const int rank : roster->workers) {
    if (rank == peer.rank)
      continue;
    Message report(Kind::Report);
    report.put(own.head).put(own.held).put(own.flushed).put(own.wanted).put(own.lacking);
    own.token.writeTo(report.put(own.coveted).put(own.subscribed));
    forEachPage(mpi::intersect(own.held, peer.subscriptions.of(rank)), [&](int64_t page) {
      putDiff(report, [&](Diff &diff) { table.compare(page, diff); });
    });
    peer.post.send(rank, report);
  }
  arrived = 1;
}

bool Barrier::hasAll() {
  while (std::optional<Message> message = peer.post.take(Kind::Report)) {
    Report &report = reports[message->from];
    report.head = message->get<decltype(report.head)>();
    report.held = message->getList<Range>();
    report.flushed = message->getList<Notice>();
    for (Ranges *const list :
         {&report.wanted, &report.lacking, &report.coveted, &report.subscribed})
      *list = message->getList<Range>();
    report.token = TokenState::readFrom(*message);
    report.message.emplace(std::move(*message));
    ++arrived;
  }
  return arrived == roster->workers.size();
}

const TokenState &Barrier::lastToken() {
  const auto age = [&](int rank) {
    const std::vector<int64_t> &counts = reports[rank].token.handOvers;
    return counts.empty() ? -1 : std::accumulate(counts.begin(), counts.end(), int64_t{0});
  };
  return reports[*std::max_element(roster->workers.begin(), roster->workers.end(),
                                   [&](int a, int b) { return age(a) < age(b); })]
      .token;
}

void Barrier::findAuthors(const TokenState &last) {
  written.clear();
  for (const int rank : roster->workers) {
    Report &report = reports[rank];
    // It has handed over the token since its report, and so holds no writes after all.
    if (last.handOvers[rank] > report.head.handOvers) {
      for (const Range run : std::exchange(report.held, {}))
        report.flushed.push_back({run, authorOf(rank)});
      report.message.reset();
    }
    forEachPage(report.held, [&](int64_t page) {
      Page &entry = table[page];
      entry.author = together(entry.author, authorOf(rank));
      entry.firstHolder = entry.firstHolder == Nobody ? authorOf(rank) : entry.firstHolder;
      entry.homeWrote = entry.homeWrote || entry.home == rank;
    });
    written.insert(written.end(), report.held.begin(), report.held.end());
    for (const Notice &notice : report.flushed) {
      forEachPage(notice.pages, [&](int64_t page) {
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
    if (isFalselyShared && entry.home == peer.rank)
      peer.tally.falselyShared(page);
  });
}

bool Barrier::keeps(int rank, int64_t page) {
  return table[page].home == rank || contains(reports[rank].kept, page);
}

void Barrier::findDeliveries(const TokenState &last) {
  for (const int rank : roster->workers) {
    Report &report = reports[rank];
    const Ranges shared =
        select(report.held, [&](int64_t page) { return table[page].author == Several; });
    report.kept = mpi::subtract(unite(mpi::intersect(written, peer.subscriptions.of(rank)), shared),
                                last.unheard[rank]);
    report.coming = select(
        unite(mpi::subtract(mpi::intersect(report.wanted, written), report.kept), report.lacking),
        [&](int64_t page) { return table[page].home != rank; });
    report.taken = select(mpi::intersect(report.coming, report.coveted),
                          [&](int64_t page) { return !space.isPinned(page); });
    for (const int other : roster->workers)
      if (other != rank && !report.taken.empty())
        report.taken = mpi::subtract(mpi::subtract(report.taken, reports[other].wanted),
                                     reports[other].subscribed);
  }
}

Ranges Barrier::owed(int from, int to) {
  if (from == to)
    return {};
  return select(reports[from].held, [&](int64_t page) {
    return keeps(to, page) && !contains(peer.subscriptions.of(to), page);
  });
}

void Barrier::exchangeDiffs() {
  for (const int rank : roster->workers)
    sendDiffs(peer.post, rank, Kind::Changes, owed(peer.rank, rank),
              [&](int64_t page, Diff &diff) { table.compare(page, diff); });
  for (const int rank : roster->workers) {
    if (std::optional<Message> &report = reports[rank].message)
      copies.takeDiffs(*report, false);
    reports[rank].message.reset();
    const Ranges pages = owed(rank, peer.rank);
    for (int64_t left = countPages(pages); left > 0; left -= DiffsPerMessage) {
      Message changes = peer.post.await(Kind::Changes, rank);
      copies.takeDiffs(changes, false);
    }
    peer.subscriptions.consider(pages);
  }
}

void Barrier::settleWritten() {
  Ranges keptElsewhere;
  for (const int rank : roster->workers)
    if (rank != peer.rank)
      keptElsewhere = unite(std::move(keptElsewhere), reports[rank].kept);
  Ranges stale;
  forEachPage(written, [&](int64_t page) {
    const Page &entry = table[page];
    if (entry.state == State::Invalid)
      return;
    if (entry.home == peer.rank && !contains(keptElsewhere, page)) {
      table.become(page, State::Owned);
    } else if (keeps(peer.rank, page)) {
      table.settle(page);
    } else if (!contains(reports[peer.rank].coming, page)) {
      table.become(page, State::Invalid);
      append(stale, page);
    }
  });
  for (const Range run : stale)
    table.protection.limit(run, Access::None);
}

void Barrier::deliver() {
  for (const auto &[home, runs] : table.byHome(reports[peer.rank].coming))
    for (const Range run : runs)
      peer.post.receiveRaw(home, Table::bytesOf(run.begin), run.size());
  for (const int rank : roster->workers) {
    if (rank == peer.rank)
      continue;
    const Report &report = reports[rank];
    const Ranges going =
        select(report.coming, [&](int64_t page) { return table[page].home == peer.rank; });
    for (const Range run : report.taken)
      table.protection.limit(run, Access::None);
    table.lend(mpi::subtract(going, report.taken));
    for (const Range run : going)
      peer.post.sendRaw(rank, Table::bytesOf(run.begin), run.size());
  }
  peer.post.awaitRaw();
}

void Barrier::settleDelivered() {
  for (const int rank : roster->workers)
    forEachPage(reports[rank].taken, [&](int64_t page) {
      table.become(page, rank == peer.rank ? State::Owned : State::Invalid);
      table[page].home = static_cast<std::int16_t>(rank);
    });
  const Report &own = reports[peer.rank];
  const Ranges fresh =
      select(own.coming, [&](int64_t page) { return table[page].state == State::Invalid; });
  forEachPage(own.coming, [&](int64_t page) { table.settle(page); });
  peer.tally.received(own.coming);
  const Ranges &onTrial = peer.history.putOnTrial(own.coming);
  for (const Range run : onTrial)
    table.protection.limit(run, Access::None);
  for (const Range run : mpi::subtract(fresh, onTrial))
    table.protection.set(run, Access::Read);
  for (const Range run : mpi::subtract(own.taken, onTrial))
    table.protection.set(run, Access::Write);
  peer.subscriptions.consider(mpi::subtract(mpi::subtract(own.coming, own.taken), onTrial));
}

bool Barrier::complete() {
  const TokenState &last = lastToken();
  findAuthors(last);
  moveHomes();
  findDeliveries(last);
  exchangeDiffs();
  settleWritten();
  deliver();
  settleDelivered();
  forEachPage(written, [&](int64_t page) {
    Page &entry = table[page];
    entry.author = entry.firstHolder = Nobody;
    entry.wasFlushed = entry.homeWrote = false;
  });
  bool areAtEnd = true;
  for (const int rank : roster->workers) {
    areAtEnd = areAtEnd && reports[rank].head.isAtEnd != 0;
    peer.subscriptions.agree(rank, std::move(reports[rank].subscribed));
  }
  token.passBarrier();
  copies.startPhase();
  peer.post.passBarrier();
  return areAtEnd;
}

} // namespace quern::runtime::dsm
