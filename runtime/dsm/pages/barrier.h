// A barrier between ranks, which brings all copies of pages up to date or makes them invalid.
//
// Each rank reports to all what it has written and what it expects to use. From the reports, all
// work out the same new homes and the same messages:
//
//   - A page with one writer moves its home there, and nothing is sent.
//   - The writers of any other page exchange diffs, and one of them is its home.
//   - A home then sends its pages to the ranks that expect to use them and have no valid copy.
#pragma once

#include "token.h"

namespace quern::runtime::dsm {

class Barrier {
public:
  Barrier(Table &table, Post &post, Copies &copies, Token &token, History &history, Tally &tally)
      : table(table), post(post), copies(copies), token(token), history(history), tally(tally) {}

  /// `needs` adds to what the history expects.
  void arrive(const void *site, bool isAtEnd, const Ranges &needs);
  /// Until then, other ranks may still be running.
  bool hasAll();
  /// Returns whether all were at the end.
  bool complete();

private:
  struct Report {
    bool isAtEnd = false;
    /// Its writes that no other rank has yet.
    Ranges held;
    std::vector<Notice> flushed;
    Ranges wanted;
    /// Those among them that it has no valid copy of.
    Ranges lacking;
  };

  void findAuthors();
  void moveHomes();
  /// Whether a rank's copy of a written page is valid once the diffs are exchanged.
  bool keeps(int rank, int64_t page);
  /// The pages for which one rank sends another a diff.
  Ranges owed(int from, int to);
  void exchangeDiffs();
  Ranges dueTo(int rank);
  void settleWritten(const Ranges &coming);
  void deliver(const Ranges &coming);

  Table &table;
  Post &post;
  Copies &copies;
  Token &token;
  History &history;
  Tally &tally;
  /// By rank.
  std::vector<Report> reports;
  std::size_t arrived = 0;
  Ranges written;
};

} // namespace quern::runtime::dsm
