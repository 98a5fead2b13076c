#include "ps/wire/orders.h"

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

Offset<wire::Label> EncodeLabel(Builder& builder, const SnapshotLabel& label) {
  const auto state = builder.CreateString(label.state);
  const auto appendix = builder.CreateString(label.appendix);
  return wire::CreateLabel(builder, label.step, label.id, state, appendix);
}

SnapshotLabel DecodeLabel(const wire::Label& label) {
  return {.step = label.step(),
          .id = label.id(),
          .state = label.state()->str(),
          .appendix = label.appendix()->str()};
}

}  // namespace

Offset<wire::Order> Encode(Builder& builder, const SnapshotOrder& order) {
  return wire::CreateOrderDirect(
      builder, static_cast<uint8_t>(order.kind), EncodeLabel(builder, order.label),
      order.keep ? &*order.keep : nullptr, order.reads_label, order.sets_aside);
}

SnapshotOrder Decode(const wire::Order& order) {
  SnapshotOrder decoded{static_cast<SnapshotOrder::Kind>(order.kind()),
                        DecodeLabel(*order.label())};
  if (decoded.kind > SnapshotOrder::Kind::kRestore)
    Fail<InputError>("unknown order {}", order.kind());
  decoded.reads_label = order.reads_label();
  decoded.sets_aside = order.sets_aside();
  if (order.keep() != nullptr) {
    const std::span<const uint64_t> steps = Elements(order.keep());
    decoded.keep.emplace(steps.begin(), steps.end());
  }
  return decoded;
}

Offset<wire::Shelf> Encode(Builder& builder, const Shelf& shelf) {
  std::vector<Offset<wire::Label>> labels;
  labels.reserve(shelf.labels.size());
  for (const SnapshotLabel& label : shelf.labels) labels.push_back(EncodeLabel(builder, label));
  const auto listed = builder.CreateVector(labels);
  const auto damage = builder.CreateVectorOfStrings(shelf.damage);
  const auto failure = shelf.failure ? builder.CreateString(*shelf.failure) : 0;
  const auto read = shelf.read ? EncodeLabel(builder, *shelf.read) : 0;
  return wire::CreateShelf(builder, listed, damage, failure, shelf.pace.steps,
                           ToMilliseconds(shelf.pace.interval), shelf.pace.keep, read);
}

Shelf Decode(const wire::Shelf& shelf) {
  Shelf decoded{
      .pace = {shelf.every_steps(), std::chrono::milliseconds(shelf.every_ms()), shelf.keep()}};
  for (const wire::Label* label : *shelf.labels()) decoded.labels.push_back(DecodeLabel(*label));
  for (const flatbuffers::String* line : *shelf.damage()) decoded.damage.push_back(line->str());
  if (shelf.failure() != nullptr) decoded.failure = shelf.failure()->str();
  if (shelf.read() != nullptr) decoded.read = DecodeLabel(*shelf.read());
  return decoded;
}

}  // namespace rowhouse
