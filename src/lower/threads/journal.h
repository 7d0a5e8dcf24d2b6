// Output statements whose values a chunk keeps, and the procedure that writes them out later.
//
//   write (u, '(f8.3)') 2*x      in the chunk:   keep u and 2*x, as a record of statement 1
//                                in the replay:  fetch two values; write (v1, '(f8.3)') v2
#pragma once

#include "lower/threads/job.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::lower {

class Journal {
public:
  explicit Journal(const Job &job) : job_(job) {}

  /// What takes the place of one output statement: an Output, or all from a Head to its Tail.
  ir::Block keep(llvm::ArrayRef<ir::Stmt> statement);
  /// Null if no statement is kept.
  [[nodiscard]] const ir::Procedure *replay() const { return replay_; }

private:
  /// The two sides of one statement.
  struct Record {
    /// A call may change an earlier item, and make records of its own, so then all the items are
    /// worked out first, in `calls`.
    bool hasCall = false;
    ir::Block calls;
    ir::Block keeping;
    ir::Block replaying;
  };

  ir::ExprPtr pass(const ir::ExprPtr &value, bool isInList, Record &record);
  void add(const ir::Stmt &part, Record &record);
  ir::ExprPtr fetcher(ir::Type type);
  [[nodiscard]] ir::ExprPtr local(const char *name, ir::Type type) const;

  const Job &job_;
  ir::Procedure *replay_ = nullptr;
  std::map<std::pair<ir::TypeKind, std::int64_t>, ir::ExprPtr> fetchers_;
};

} // namespace quern::lower
