#include "ps/wire/snapshot_codec.h"

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

Offset<wire::Label> EncodeLabel(Builder& builder, const SnapshotLabel& label) {
  const auto state = builder.CreateString(label.state);
  const auto appendix = builder.CreateString(label.appendix);
  return wire::CreateLabel(builder, label.step, label.id, state, appendix, label.state_version);
}

SnapshotLabel DecodeLabel(const wire::Label& label) {
  return {.step = label.step(),
          .id = label.id(),
          .state = label.state()->str(),
          .appendix = label.appendix()->str(),
          .state_version = label.state_version()};
}

}  // namespace

Offset<wire::SnapshotCommand> Encode(Builder& builder, const SnapshotCommand& command) {
  return wire::CreateSnapshotCommandDirect(
      builder, static_cast<uint8_t>(command.kind), EncodeLabel(builder, command.label),
      command.keep ? &*command.keep : nullptr, command.reads_label, command.sets_aside);
}

SnapshotCommand Decode(const wire::SnapshotCommand& command) {
  SnapshotCommand decoded{static_cast<SnapshotCommand::Kind>(command.kind()),
                          DecodeLabel(*command.label())};
  if (decoded.kind > SnapshotCommand::Kind::kRestore)
    Fail<InputError>("unknown snapshot command {}", command.kind());
  decoded.reads_label = command.reads_label();
  decoded.sets_aside = command.sets_aside();
  if (command.keep() != nullptr) {
    const std::span<const uint64_t> steps = Elements(command.keep());
    decoded.keep.emplace(steps.begin(), steps.end());
  }
  return decoded;
}

Offset<wire::SnapshotList> Encode(Builder& builder, const SnapshotList& list) {
  std::vector<Offset<wire::Label>> labels;
  labels.reserve(list.labels.size());
  for (const SnapshotLabel& label : list.labels) labels.push_back(EncodeLabel(builder, label));
  const auto listed = builder.CreateVector(labels);
  const auto damage = builder.CreateVectorOfStrings(list.damage);
  const auto failure = list.failure ? builder.CreateString(*list.failure) : 0;
  const auto read = list.read ? EncodeLabel(builder, *list.read) : 0;
  return wire::CreateSnapshotList(builder, listed, damage, failure, list.pace.steps,
                                  ToMilliseconds(list.pace.interval), list.pace.keep, read);
}

SnapshotList Decode(const wire::SnapshotList& list) {
  SnapshotList decoded{
      .pace = {list.every_steps(), std::chrono::milliseconds(list.every_ms()), list.keep()}};
  for (const wire::Label* label : *list.labels()) decoded.labels.push_back(DecodeLabel(*label));
  for (const flatbuffers::String* line : *list.damage()) decoded.damage.push_back(line->str());
  if (list.failure() != nullptr) decoded.failure = list.failure()->str();
  if (list.read() != nullptr) decoded.read = DecodeLabel(*list.read());
  return decoded;
}

}  // namespace rowhouse
