// A barrier between ranks, which brings all copies of pages up to date or makes them invalid.
//
// Each rank reports to all what it has written and what it expects to use. From the reports, all
// work out the same new homes and the same messages:
//
//   - A page with one writer moves its home there, and nothing is sent.
//   - The writers of any other page exchange diffs, and one of them is its home.
//   - A home then sends its pages to the ranks that expect to use them and have no valid copy. One
//     that a single rank expects to write moves there.
//
// The diffs that a rank subscribes to come with the report, which often leaves nothing else to
// send.
#pragma once

#include "token.h"

namespace quern::runtime::dsm {

class Barrier {
public:
  Barrier(Peer &peer, Copies &copies, Token &token)
      : peer(peer), table(peer.table), copies(copies), token(token) {}

  /// `needs` adds to what the history expects.
  void arrive(const void *site, bool isAtEnd, const Ranges &needs);
  /// Until then, other ranks may still be running.
  bool hasAll();
  /// Returns whether all were at the end.
  bool complete();

private:
  struct Report {
    struct {
      int64_t isAtEnd;
      int64_t handOvers;
    } head{};
    /// Its writes that no other rank has yet.
    Ranges held;
    std::vector<Notice> flushed;
    Ranges wanted;
    /// Those among them that it has no valid copy of, and those that it expects to write.
    Ranges lacking;
    Ranges coveted;
    Ranges subscribed;
    TokenState token;
    /// What is left of it are diffs.
    std::optional<Message> message;

    /// Of the written pages, those whose copies the diffs bring up to date, at the home or not.
    Ranges kept;
    /// What it gets whole, and of that what it becomes the home of.
    Ranges coming;
    Ranges taken;
  };

  /// That of the rank that had the token last.
  const TokenState &lastToken();
  void findAuthors(const TokenState &last);
  void moveHomes();
  void findDeliveries(const TokenState &last);
  bool keeps(int rank, int64_t page);
  /// The pages for which one rank has yet to send another a diff.
  Ranges owed(int from, int to);
  void exchangeDiffs();
  void settleWritten();
  void deliver();
  void settleDelivered();

  Peer &peer;
  Table &table;
  Copies &copies;
  Token &token;
  /// By rank.
  std::vector<Report> reports;
  std::size_t arrived = 0;
  Ranges written;
};

} // namespace quern::runtime::dsm
