#include "token.h"

#include "../roster.h"

namespace quern::runtime::dsm {

void Notices::add(const Notice &notice) {
  authors.edit(notice.pages, [&](Range /*part*/, Author &author) {
    author = together(author, static_cast<Author>(notice.author));
  });
}

std::vector<Notice> Notices::list() const {
  std::vector<Notice> notices;
  authors.visit(mpi::Everything, [&](Range pages, Author author) {
    if (author != Nobody)
      notices.push_back({pages, author});
  });
  return notices;
}

void TokenState::writeTo(Message &message) const {
  message.put(handOvers);
  for (const Ranges &pages : unheard)
    message.put(pages);
}

TokenState TokenState::readFrom(Message &message) {
  TokenState state{message.getList<int64_t>(), {}};
  while (state.unheard.size() < state.handOvers.size())
    state.unheard.push_back(message.getList<Range>());
  return state;
}

Token::Token(Peer &peer, Copies &copies)
    : peer(peer), table(peer.table), post(peer.post), copies(copies),
      gate(peer.rank == 0 ? 0 : Closed), isHere(peer.rank == 0), news(roster->ranks()),
      handOvers(roster->ranks()) {}

bool Token::enter() {
  if (tryEnter()) {
    isFresh = false;
    return true;
  }
  if (!isHere && !std::exchange(isAskedFor, true))
    post.send(std::exchange(lastAsker, peer.rank), Message(Kind::Wish).put(int64_t{peer.rank}));
  return false;
}

void Token::serveWish(Message &wish) {
  const auto asker = wish.get<int64_t>();
  if (lastAsker == peer.rank)
    successor = static_cast<int>(asker);
  else
    post.send(lastAsker, Message(Kind::Wish).put(asker));
  lastAsker = static_cast<int>(asker);
}

bool Token::isDue(bool isIdle) {
  // In seconds. A turn is long beside the cost of handing it over.
  constexpr double Lull = 15e-6;
  constexpr double Turn = 1e-3;
  if (isIdle || (gate.load() & Closed) != 0)
    return true;
  const double now = mpi::seconds();
  if (const unsigned count = uses.load(); std::exchange(seenUses, count) != count)
    lastUse = now;
  return now - lastUse > Lull || now - arrival > Turn;
}

bool Token::advance(bool isIdle) {
  if (std::optional<Message> token = post.take(Kind::Token)) {
    accept(*token);
    return true;
  }
  if (!isWanted() || isFresh || !isDue(isIdle) || (gate.fetch_or(Closed) & ~Closed) != 0)
    return false;
  handOver(std::exchange(successor, -1));
  return true;
}

void Token::offer() {
  constexpr int MostLooks = 8;
  if (!isHere || uses.load() == usesAtBarrier)
    return;
  for (int looks = 0; looks < MostLooks && !isWanted(); ++looks)
    post.look();
  advance(true);
}

void Token::sendRound() {
  constexpr double Period = 5e-3;
  unsigned unheld = 0;
  if (!isHere || isFresh || mpi::seconds() - lastRound < Period ||
      !gate.compare_exchange_strong(unheld, Closed))
    return;
  const std::vector<int> &workers = roster->workers;
  if (workers[++rounds % workers.size()] == peer.rank)
    ++rounds;
  lastRound = mpi::seconds();
  isAskedFor = true;
  handOver(workers[rounds % workers.size()], true);
}

void Token::sendHome(const Ranges &pages) {
  for (const auto &[home, runs] : table.byHome(pages)) {
    if (home == peer.rank)
      forEachPage(runs, [&](int64_t page) { table.settle(page); });
    else
      unreceipted += sendDiffs(post, home, Kind::Diffs, runs,
                               [&](int64_t page, Diff &diff) { table.release(page, diff); });
  }
}

void Token::announce(const Ranges &pages) {
  for (const Range run : pages)
    for (const int rank : roster->workers)
      (rank == peer.rank ? known : news[rank]).add({run, authorOf(peer.rank)});
}

void Token::serveDiffs(Message &diffs) {
  copies.takeDiffs(diffs, true);
  Message receipt(Kind::Receipt);
  post.send(diffs.from, receipt);
}

void Token::handOver(int next, bool returns) {
  const Ranges written = table.findWrites();
  // Their diffs go with the token, and from no third rank need anything else be had.
  int64_t room = DiffsPerMessage;
  const Ranges riding = select(written, [&](int64_t page) {
    const int home = table[page].home;
    return (home == next ||
            (contains(peer.subscriptions.of(next), page) && !news[next].has(page))) &&
           room-- > 0;
  });
  sendHome(mpi::subtract(written, riding));
  announce(written);
  ++handOvers[peer.rank];
  Message token(Kind::Token);
  token.put(int64_t{returns ? 1 : 0}).put(handOvers);
  for (const int rank : roster->workers)
    token.put(std::exchange(news[rank], {}).list());
  forEachPage(riding, [&](int64_t page) {
    putDiff(token, [&](Diff &diff) {
      table.release(page, diff);
      if (const int home = table[page].home; home != next && home != peer.rank)
        unreceipted +=
            sendDiffs(post, home, Kind::Diffs, {pageAt(page)}, [&](int64_t /*page*/, Diff &copy) {
              std::memcpy(&copy, &diff, diff.bytes());
            });
    });
  });
  post.awaitThat([&] { return unreceipted == 0; });
  isHere = false;
  post.send(next, token);
}

void Token::accept(Message &token) {
  // So few pages that are being written cost less to bring up to date than to fault on.
  constexpr int64_t MostRefreshed = 64;
  const bool returns = token.get<int64_t>() != 0;
  handOvers = token.getList<int64_t>();
  Ranges changed;
  for (const int rank : roster->workers) {
    for (const Notice &notice : token.getList<Notice>()) {
      (rank == peer.rank ? known : news[rank]).add(notice);
      if (rank == peer.rank)
        changed.push_back(notice.pages);
    }
  }
  changed = select(mpi::subtract(changed, copies.takeDiffs(token, true)), [&](int64_t page) {
    return table[page].home != peer.rank && table[page].state != State::Invalid;
  });
  int64_t room = MostRefreshed;
  const Ranges refreshed =
      select(changed, [&](int64_t page) { return table[page].state == State::Open && room-- > 0; });
  const Ranges stale = mpi::subtract(changed, refreshed);
  for (const Range run : stale)
    table.protection.limit(run, Access::None);
  const Ranges written = select(stale, [&](int64_t page) {
    return table[page].state == State::Open &&
           std::memcmp(Table::bytesOf(page), table.released(page), PageBytes) != 0;
  });
  sendHome(written);
  announce(written);
  forEachPage(stale, [&](int64_t page) { table.become(page, State::Invalid); });
  copies.refresh(refreshed);
  peer.subscriptions.consider(refreshed);
  copies.startPhase();
  if (returns) {
    handOver(token.from);
    return;
  }
  isHere = isFresh = true;
  isAskedFor = false;
  arrival = mpi::seconds();
  gate.fetch_and(~Closed);
}

std::vector<Notice> Token::flushed() {
  post.awaitThat([&] { return unreceipted == 0; });
  return known.list();
}

TokenState Token::state() const {
  if (!isHere)
    return {};
  TokenState state{handOvers, std::vector<Ranges>(news.size())};
  for (const int rank : roster->workers)
    for (const Notice &notice : news[rank].list())
      state.unheard[rank].push_back(notice.pages);
  return state;
}

void Token::passBarrier() {
  usesAtBarrier = uses.load();
  known = {};
  std::fill(news.begin(), news.end(), Notices{});
}

} // namespace quern::runtime::dsm
