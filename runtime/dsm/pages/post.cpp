#include "post.h"

#include "../../threads/waiting.h"
#include "../roster.h"

#include <unistd.h>

namespace quern::runtime::dsm {
namespace {

/// After those of the job.
enum PageTag : std::uint8_t { MessageTag = 64, RawTag };

} // namespace

char *Message::reserve(int64_t bytes) {
  constexpr int64_t Slack = 256;
  if (size + bytes > capacity) {
    capacity = (2 * size) + bytes + Slack;
    data = static_cast<char *>(std::realloc(data, capacity)); // NOLINT(*-realloc*, *-no-malloc)
    if (data == nullptr || size + bytes > INT32_MAX)
      fail("there is no memory for a message");
  }
  return data + size;
}

void Post::send(int rank, Message &message) {
  message.head().barriers = barriers;
  ledger.add(message.size, 0, 0);
  quern_mpi_post(rank, MessageTag, std::exchange(message.data, nullptr),
                 static_cast<int>(message.size));
  hasPosted = true;
}

void Post::deliver(Message message) {
  if (message.head().barriers != barriers)
    early.push_back(std::move(message));
  else if (!serve(message))
    inbox.push_back(std::move(message));
}

bool Post::look() {
  // So that a rank which is asked without pause still gets on.
  constexpr int MostAtOnce = 16;
  int count = 0;
  for (int from = 0; count < MostAtOnce; ++count) {
    const int64_t bytes = quern_mpi_peek_any(MessageTag, &from);
    if (bytes < 0)
      break;
    Message message(Kind::Fetch);
    message.from = from;
    message.extend(bytes - message.size);
    const int kept = quern_mpi_under_way();
    quern_mpi_receive(from, MessageTag, message.data, bytes);
    for (Patience patience(roster->job.isCrowded); quern_mpi_is_done_after(kept) == 0;)
      patience.pass();
    ledger.add(0, bytes, 0);
    deliver(std::move(message));
  }
  quern_mpi_is_done();
  hasPosted = hasPosted && quern_mpi_is_posted() == 0;
  return count > 0;
}

std::list<Message>::iterator Post::find(Kind kind, int from) {
  return std::find_if(inbox.begin(), inbox.end(), [&](const Message &message) {
    return message.kind() == kind && (from == Anyone || message.from == from);
  });
}

std::optional<Message> Post::take(Kind kind, int from) {
  const auto found = find(kind, from);
  if (found == inbox.end())
    return std::nullopt;
  std::optional<Message> message(std::move(*found));
  inbox.erase(found);
  return message;
}

bool Post::heedEnd() {
  isOver = isOver || (roster->job.rank != 0 && hasEnded());
  return isOver;
}

void Post::awaitThat(const std::function<bool()> &holds) {
  for (Patience patience(roster->job.isCrowded); !holds();)
    if (!look() && !patience.pass() && heedEnd())
      while (true)
        pause();
}

Message Post::await(Kind kind, int from) {
  awaitThat([&] { return find(kind, from) != inbox.end(); });
  return std::move(*take(kind, from));
}

void Post::passBarrier() {
  ++barriers;
  for (Message &message : std::exchange(early, {}))
    deliver(std::move(message));
}

void Post::sendRaw(int rank, const char *data, int64_t bytes) {
  ledger.add(bytes, 0, 0);
  quern_mpi_send(rank, RawTag, data, bytes);
}

void Post::sendFilled(int rank, int64_t bytes, const std::function<void(char *)> &fill) {
  Message buffer(Kind::Fetch);
  buffer.reserve(bytes);
  fill(buffer.data);
  ledger.add(bytes, 0, 0);
  quern_mpi_post(rank, RawTag, std::exchange(buffer.data, nullptr), static_cast<int>(bytes));
  hasPosted = true;
}

void Post::receiveRaw(int rank, char *data, int64_t bytes) {
  ledger.add(0, bytes, 0);
  quern_mpi_receive(rank, RawTag, data, bytes);
}

void Post::awaitRaw() {
  awaitThat([] { return quern_mpi_is_done() != 0; });
}

} // namespace quern::runtime::dsm
