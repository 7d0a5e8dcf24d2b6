#include "order.h"

namespace quern::runtime::mpi {
namespace {

/// Calls `field` on each plain member, and on the length of each list before its elements.
template <typename Field> struct Walk {
  Field field;

  template <typename Plain> void plain(Plain &value) { field(&value, sizeof value); }

  template <typename List> void length(List &list) {
    std::size_t size = list.size();
    plain(size);
    if constexpr (!std::is_const_v<List>)
      list.resize(size);
  }

  template <typename List> void plainList(List &list) {
    length(list);
    field(list.data(), list.size() * sizeof list[0]);
  }

  template <typename List> void parcels(List &list) {
    length(list);
    for (auto &parcel : list) {
      plain(parcel.peer);
      plain(parcel.isSent);
      plainList(parcel.ranges);
    }
  }

  template <typename Subject> void brief(Subject &brief) {
    plain(brief.head);
    plainList(brief.arguments);
    plainList(brief.phases);
    plainList(brief.pointers);
  }

  template <typename Subject> void order(Subject &order) {
    plain(order.head);
    length(order.collectives);
    for (auto &collective : order.collectives) {
      plainList(collective.ranges);
      plainList(collective.counts);
    }
    parcels(order.parcels);
    parcels(order.late);
    length(order.stages);
    for (auto &stage : order.stages) {
      plain(stage.head);
      parcels(stage.before);
      parcels(stage.after);
    }
    plainList(order.twins);
    plainList(order.saves);
    plainList(order.dense);
    plainList(order.hulls);
    plainList(order.relays);
  }
};

struct Writer {
  Bytes &bytes;

  void operator()(const void *data, std::size_t size) const {
    bytes.insert(bytes.end(), static_cast<const char *>(data),
                 static_cast<const char *>(data) + size);
  }
};

struct Reader {
  const char *next;

  void operator()(void *data, std::size_t size) {
    std::copy_n(next, size, static_cast<char *>(data));
    next += size;
  }
};

} // namespace

Range Order::relayed() const {
  Range range{roundUp(resultBytes(), CacheLine), roundUp(resultBytes(), CacheLine)};
  for (const Relay &relay : relays)
    range.end += relay.bytes;
  return range;
}

Bytes encode(const Brief &brief) {
  constexpr std::size_t Usual = 1024;
  Bytes bytes;
  bytes.reserve(Usual);
  Walk<Writer>{{bytes}}.brief(brief);
  return bytes;
}

Bytes encode(const Order &order) {
  Bytes bytes;
  Walk<Writer>{{bytes}}.order(order);
  return bytes;
}

void decode(const char *bytes, Brief &brief) { Walk<Reader>{{bytes}}.brief(brief); }
void decode(const char *bytes, Order &order) { Walk<Reader>{{bytes}}.order(order); }

} // namespace quern::runtime::mpi
