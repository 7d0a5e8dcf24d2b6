#include "token.h"

#include "../roster.h"

#include <map>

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

Token::Token(Table &table, Post &post, Copies &copies)
    : table(table), post(post), copies(copies), gate(roster->job.rank == 0 ? 0 : Closed),
      isHere(roster->job.rank == 0), news(isHere ? roster->ranks() : 0) {}

bool Token::enter() {
  if (tryEnter()) {
    isFresh = false;
    return true;
  }
  if (!isHere && !std::exchange(isAskedFor, true))
    post.send(std::exchange(lastAsker, roster->job.rank),
              Message(Kind::Wish).put(int64_t{roster->job.rank}));
  return false;
}

void Token::serveWish(Message &wish) {
  const auto asker = wish.get<int64_t>();
  if (lastAsker == roster->job.rank)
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
  if (std::optional<Message> token = isAskedFor ? post.take(Kind::Token) : std::nullopt) {
    accept(*token);
    return true;
  }
  if (!isWanted() || isFresh || !isDue(isIdle) || (gate.fetch_or(Closed) & ~Closed) != 0)
    return false;
  handOver();
  return true;
}

void Token::flush(const Ranges &pages, int follower) {
  constexpr int64_t MostAtOnce = 256;
  const int own = roster->job.rank;
  std::map<int, Ranges> byHome;
  forEachPage(pages, [&](int64_t page) {
    if (table[page].home == own)
      table.settle(page);
    else
      append(byHome[table[page].home], page);
  });
  for (const auto &[home, runs] : byHome) {
    std::optional<Message> diffs;
    int64_t left = mpi::sizeOf(runs) / PageBytes;
    const int rank = home;
    forEachPage(runs, [&](int64_t page) {
      if (!diffs)
        diffs.emplace(Kind::Diffs).put(int64_t{rank != follower ? 1 : 0});
      Diff &diff = *reinterpret_cast<Diff *>(diffs->reserve(sizeof(Diff)));
      table.release(page, diff);
      diffs->extend(diff.bytes());
      if (--left % MostAtOnce == 0) {
        post.send(rank, *diffs);
        diffs.reset();
        unreceipted += rank != follower ? 1 : 0;
      }
    });
  }
  for (const Range run : pages) {
    known.add({run, authorOf(own)});
    for (const int rank : roster->workers)
      if (rank != own)
        news[rank].add({run, authorOf(own)});
  }
}

void Token::serveDiffs(Message &diffs) {
  const bool wantsReceipt = diffs.get<int64_t>() != 0;
  copies.takeDiffs(diffs);
  if (wantsReceipt) {
    Message receipt(Kind::Receipt);
    post.send(diffs.from, receipt);
  }
}

void Token::handOver() {
  const int next = std::exchange(successor, -1);
  flush(table.findWrites(), next);
  post.awaitThat([&] { return unreceipted == 0; });
  Message token(Kind::Token);
  for (const int rank : roster->workers)
    token.put(news[rank].list());
  news.clear();
  isHere = false;
  post.send(next, token);
}

void Token::accept(Message &token) {
  // So few pages that are being written cost less to bring up to date than to fault on.
  constexpr int64_t MostRefreshed = 64;
  const int own = roster->job.rank;
  news.resize(roster->ranks());
  Ranges changed;
  for (const int rank : roster->workers) {
    for (const Notice &notice : token.getList<Notice>()) {
      (rank == own ? known : news[rank]).add(notice);
      if (rank == own)
        changed.push_back(notice.pages);
    }
  }
  Ranges refreshed;
  Ranges stale;
  Ranges written;
  int64_t open = 0;
  forEachPage(changed, [&](int64_t page) {
    const Page &entry = table[page];
    if (entry.home == own || entry.state == State::Invalid)
      return;
    const bool refreshes = entry.state == State::Open && ++open <= MostRefreshed;
    append(refreshes ? refreshed : stale, page);
  });
  for (const Range run : stale)
    table.protection.limit(run, Access::None);
  forEachPage(stale, [&](int64_t page) {
    if (table[page].state == State::Open &&
        std::memcmp(Table::bytesOf(page), table.released(page), PageBytes) != 0)
      append(written, page);
  });
  flush(written, -1);
  forEachPage(stale, [&](int64_t page) { table.become(page, State::Invalid); });
  copies.fetch(refreshed);
  copies.startPhase();
  isHere = isFresh = true;
  isAskedFor = false;
  arrival = mpi::seconds();
  gate.fetch_and(~Closed);
}

std::vector<Notice> Token::flushed() {
  post.awaitThat([&] { return unreceipted == 0; });
  return known.list();
}

void Token::passBarrier() {
  known = {};
  std::fill(news.begin(), news.end(), Notices{});
}

} // namespace quern::runtime::dsm
