#include "mailbox.h"

#include "pages.h"

namespace quern::runtime {
namespace {

using std::int64_t;

int64_t valueOf(const Argument &argument) {
  int64_t value = 0;
  if (argument.bytes == sizeof(int64_t))
    std::memcpy(&value, toPointer(argument.address), sizeof(int64_t));
  else
    std::memcpy(&value, toPointer(argument.address), sizeof(std::int32_t));
  return value;
}

} // namespace

Mailbox::Slot *Mailbox::post(Body body, const Argument *arguments, int64_t count,
                             FreshValues &fresh) {
  if (count > MostArguments)
    return nullptr;
  Slot &slot = slots[reinterpret_cast<std::uint64_t>(body) % slots.size()];
  const bool isKnown = slot.body == body;
  slot.body = body;
  slot.changing = isKnown ? slot.changing : 0;
  std::size_t used = 0;
  for (int64_t i = 0; i < count; ++i) {
    Argument argument = arguments[i];
    if (argument.sharing == Sharing::Value) {
      const int64_t value = valueOf(argument);
      if (isKnown && slot.values[i] != value)
        slot.changing |= std::uint64_t{1} << i;
      const bool travels = ((slot.changing >> i) & 1) != 0 && used < fresh.size();
      int64_t &place = travels ? fresh[used++] : slot.values[i];
      update(place, value);
      argument.address = reinterpret_cast<int64_t>(&place);
    }
    update(slot.arguments[i], argument);
  }
  return &slot;
}

} // namespace quern::runtime
