// One lock guards all of the protocol, and MPI. Whoever holds it must not fault, and so runs on a
// side stack and touches no shared memory but through Table::bytesOf.
//
// Threads that wait serve the other ranks. While all compute, the thread that started MPI does so,
// more often the more it has lately found to do.
#include "paged.h"

#include "../library/allocation.h"
#include "../node.h"
#include "../threads.h"
#include "barrier.h"

#include <mutex>
#include <sys/prctl.h>
#include <thread>
#include <ucontext.h>

namespace quern::runtime::dsm {
namespace {

void sleepFor(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

/// A thread of another rank.
struct Caller : Line {
  int rank = 0;
  /// In its process.
  std::atomic<bool> *isAnswered = nullptr;
};

/// It has ended the program, and the other ranks may be gone.
thread_local bool isLast = false;

class Paged final : public Memory {
public:
  Paged(int file, Tally &tally)
      : tally(tally),
        peer{roster->job.rank, tally, Table(file),
             Post([this](Message &message) { return serveRequest(message); }, tally.ledger),
             Subscriptions(roster->ranks())} {}

  bool resolve(const mpi::Fault &fault, Range area) override {
    constexpr greg_t ByWrite = 2;
    const auto &registers = static_cast<const ucontext_t *>(fault.context)->uc_mcontext.gregs;
    if (isLast) {
      space.protect(pageAt(fault.address), true, true);
      return true;
    }
    const Touch touch{fault.address, (registers[REG_ERR] & ByWrite) != 0, fault.instruction,
                      registers[REG_RSP], area};
    locked([this, touch] {
      const Stopwatch stopwatch(*this);
      copies.resolve(touch);
      token.use();
    });
    return true;
  }

  void reach(Range stack) override {
    locked([this, stack] { peer.table.protection.set(stack, Access::Write); });
  }

  void hold(bool isWaiting) override {
    constexpr unsigned UsesPerLook = 256;
    constexpr unsigned WaitsPerLook = 16;
    constexpr unsigned WaitsPerRound = 256;
    static thread_local unsigned waits = 0;
    if (isLast)
      return;
    if (isWaiting ? ++waits % WaitsPerLook == 0 : token.use() % UsesPerLook == 0)
      giveWay(false);
    if (isWaiting && waits % WaitsPerLook == 0 && roster->job.isCrowded)
      std::this_thread::yield();
    // It must be back before this rank comes to a barrier, so the same thread waits for it.
    if (isWaiting && waits % WaitsPerRound == 0)
      aside([this] {
        {
          const Guard guard(*this);
          token.sendRound();
        }
        return waitUntil([&] { return token.enter(); });
      });
    else if (!token.tryEnter())
      aside([this] { return waitUntil([&] { return token.enter(); }); });
  }

  void letGo() override {
    if (!isLast)
      token.leave();
  }

  void giveWay(bool isIdle) override {
    if (!isLast)
      aside([this, isIdle] { return tryServing(isIdle); });
  }

  void start(const Start &start, const Needs &needs) override {
    const Ranges *const byRank = needs.empty() ? nullptr : needs.data();
    aside([this, start, byRank] {
      const Ranges none;
      {
        const Guard guard(*this);
        for (const int rank : roster->workers)
          if (rank != 0)
            post.send(rank,
                      Message(Kind::Start).put(start).put(byRank != nullptr ? byRank[rank] : none));
        tally.enterRegion(start.site);
      }
      return pass(start.site, false, byRank != nullptr ? *byRank : none);
    });
  }

  Start awaitStart() override {
    aside([this] {
      Ranges needs;
      waitUntil([&] {
        std::optional<Message> message = post.take(Kind::Start);
        if (message) {
          started = message->get<Start>();
          needs = message->getList<Range>();
          tally.enterRegion(started.site);
        }
        return message.has_value();
      });
      return pass(started.site, false, needs);
    });
    return started;
  }

  bool meet(const void *site, bool isAtEnd) override {
    return aside([this, site, isAtEnd] { return pass(site, isAtEnd, {}); }) != 0;
  }

  std::uint64_t claim(std::uint64_t first, std::uint64_t end) override {
    if (roster->job.rank == 0) {
      giveWay(false);
      return node().team.claim(first, end);
    }
    return aside([this, first, end] {
      const Guard guard(*this);
      const Stopwatch stopwatch(*this);
      post.send(0, Message(Kind::Claim).put(first).put(end));
      return post.await(Kind::Number).get<int64_t>();
    });
  }

  void forward(Call &call) override {
    aside([this, address = &call] {
      static thread_local std::atomic<bool> isAnswered;
      isAnswered = false;
      {
        const Guard guard(*this);
        post.send(0, Message(Kind::Call).put(address).put(&isAnswered));
      }
      return waitUntil([&] { return isAnswered.load(); });
    });
  }

  void answer(Line &line) override {
    const auto &caller = static_cast<Caller &>(line);
    const Guard guard(*this);
    post.send(caller.rank, Message(Kind::Answer).put(caller.isAnswered));
  }

  void serve() override {
    constexpr double Growth = 1.5;
    constexpr double Quickening = 8;
    prctl(PR_SET_TIMERSLACK, 1);
    for (double period = LongestPeriod; !post.hasHeardEnd();) {
      sleepFor(period);
      // MPI may show a message only at the second look.
      const bool isBusy = tryServing(false) || tryServing(false);
      // At the end it keeps the lock, which stops all other threads.
      if (isEnding) {
        ++queued;
        mutex.lock();
        return;
      }
      if (std::unique_lock guard(mutex, std::try_to_lock); guard && post.heedEnd())
        guard.release();
      // Threads that keep coming to barriers serve there, and each waking delays one of them.
      const double longest = hasMet.exchange(false) ? 4 * LongestPeriod : LongestPeriod;
      period = isBusy ? std::max(period / Quickening, ShortestPeriod)
                      : std::min(period * Growth, longest);
    }
  }

  void end() override {
    isLast = true;
    isEnding = true;
  }

  [[nodiscard]] double secondsLost() const override { return lost; }

private:
  static constexpr double ShortestPeriod = 25e-6;
  static constexpr double LongestPeriod = 1e-3;

  class Guard {
  public:
    explicit Guard(Paged &memory) : mutex(memory.mutex) {
      ++memory.queued;
      mutex.lock();
      --memory.queued;
    }
    ~Guard() { mutex.unlock(); }
    Guard(const Guard &) = delete;
    Guard &operator=(const Guard &) = delete;

  private:
    const Allocating own{Pool::Own};
    std::mutex &mutex;
  };

  /// Counts its life as lost. It needs the lock.
  class Stopwatch {
  public:
    explicit Stopwatch(Paged &memory) : memory(memory) {}
    ~Stopwatch() {
      const double elapsed = mpi::seconds() - start;
      memory.lost = memory.lost + elapsed;
      memory.tally.ledger.add(0, 0, elapsed);
    }
    Stopwatch(const Stopwatch &) = delete;
    Stopwatch &operator=(const Stopwatch &) = delete;

  private:
    Paged &memory;
    double start = mpi::seconds();
  };

  template <typename Work> void locked(Work work) {
    aside([this, work] {
      const Guard guard(*this);
      work();
      return 0;
    });
  }

  /// Serves other ranks unless another thread needs the lock, and then calls `more` under it.
  /// Returns whether there was anything to do, or soon will be.
  template <typename More> bool tryServing(bool isIdle, const More &more) {
    const std::unique_lock guard(mutex, std::try_to_lock);
    if (!guard)
      return false;
    const Allocating own(Pool::Own);
    bool isBusy = post.look();
    isBusy |= token.advance(isIdle);
    more();
    return isBusy || token.isWanted() || post.isSending();
  }

  bool tryServing(bool isIdle) {
    return queued == 0 && tryServing(isIdle, [] {});
  }

  /// `holds` is tested under the lock.
  template <typename Condition> int waitUntil(const Condition &holds) {
    // Sleeping delays the thread by this part of the time for which nothing has happened.
    constexpr double Delay = 1.0 / 64;
    double calmSince = 0;
    for (Patience patience(roster->job.isCrowded);;) {
      bool hasHeld = false;
      const bool isBusy = queued == 0 && tryServing(true, [&] { hasHeld = holds(); });
      if (hasHeld)
        return 0;
      if (isBusy) {
        calmSince = 0;
        patience = Patience(roster->job.isCrowded);
      }
      if (patience.pass())
        continue;
      calmSince = calmSince == 0 ? mpi::seconds() : calmSince;
      sleepFor(std::min((mpi::seconds() - calmSince) * Delay, LongestPeriod));
    }
  }

  int pass(const void *site, bool isAtEnd, const Ranges &needs) {
    {
      const Guard guard(*this);
      const Stopwatch stopwatch(*this);
      hasMet.store(true, std::memory_order_relaxed);
      token.offer();
      barrier.arrive(site, isAtEnd, needs);
    }
    bool areAtEnd = false;
    waitUntil([&] {
      if (!barrier.hasAll())
        return false;
      const Stopwatch stopwatch(*this);
      areAtEnd = barrier.complete();
      if (areAtEnd)
        tally.leaveRegion();
      return true;
    });
    return areAtEnd ? 1 : 0;
  }

  void serveCall(Message &request) {
    auto *const call = request.get<Call *>();
    auto *const isAnswered = request.get<std::atomic<bool> *>();
    Caller *&caller = callers[isAnswered];
    if (caller == nullptr) {
      caller = new Caller{{}, request.from, isAnswered};
      startProxy(*caller);
    }
    caller->ask(call);
  }

  bool serveRequest(Message &request) {
    switch (request.kind()) {
    case Kind::Fetch:
      copies.serveFetch(request);
      return true;
    case Kind::Diffs:
      token.serveDiffs(request);
      return true;
    case Kind::Receipt:
      token.serveReceipt();
      return true;
    case Kind::Wish:
      token.serveWish(request);
      return true;
    case Kind::Claim: {
      const auto first = request.get<std::uint64_t>();
      post.send(request.from,
                Message(Kind::Number).put(node().team.claim(first, request.get<std::uint64_t>())));
      return true;
    }
    case Kind::Call:
      serveCall(request);
      return true;
    case Kind::Answer:
      request.get<std::atomic<bool> *>()->store(true);
      return true;
    default:
      return false;
    }
  }

  std::mutex mutex;
  /// The threads that are waiting for it.
  std::atomic<int> queued{0};
  Tally &tally;
  Peer peer;
  Post &post = peer.post;
  Copies copies{peer};
  Token token{peer, copies};
  Barrier barrier{peer, copies, token};
  Start started{};
  /// By the address of a thread's own data, which no other thread of the job has.
  std::map<const void *, Caller *> callers;
  std::atomic<double> lost{0};
  std::atomic<bool> isEnding{false};
  /// Since the serving thread last woke.
  std::atomic<bool> hasMet{false};
};

} // namespace

Memory *makePagedMemory(int file, Tally &tally) { return new Paged(file, tally); }

} // namespace quern::runtime::dsm
