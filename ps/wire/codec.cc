#include "ps/wire/codec.h"

#include <array>
#include <vector>

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/wire/job_errors.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

// The root offset, the identifier and the least table.
constexpr size_t kHeaderBytes = 16;

template <typename Root>
const Root& Verified(const Message& message) {
  const std::span<const uint8_t> bytes = message.bytes;
  if (bytes.size() < kHeaderBytes || bytes.size() > kLongestMessage) {
    Fail("malformed message: it has {} bytes", bytes.size());
  }
  CheckAligned(bytes.data(), alignof(uint64_t));
  const std::string_view ours = wire::RequestIdentifier();
  const std::string_view theirs(flatbuffers::GetBufferIdentifier(bytes.data()), ours.size());
  if (theirs != ours) {
    Fail(
        "a message in protocol {} met protocol {}; check the port, and run one version of Rowhouse "
        "everywhere",
        Quote(theirs), Quote(ours));
  }
  if (!flatbuffers::Verifier(bytes.data(), bytes.size()).VerifyBuffer<Root>(nullptr)) {
    Fail("malformed message: its {} bytes fail verification", bytes.size());
  }
  return *flatbuffers::GetRoot<Root>(bytes.data());
}

struct FaultKind {
  wire::Fault fault;
  bool (*matches)(const std::exception&);
  std::exception_ptr (*make)(const std::string&);
};

template <typename Kind>
constexpr FaultKind KindOf(wire::Fault fault) {
  return {fault,
          [](const std::exception& error) { return dynamic_cast<const Kind*>(&error) != nullptr; },
          [](const std::string& text) { return std::make_exception_ptr(Kind(text)); }};
}

constexpr std::array kFaultKinds = {KindOf<NotFoundError>(wire::Fault::NotFound),
                                    KindOf<InputError>(wire::Fault::Input),
                                    KindOf<TimeoutError>(wire::Fault::Timeout),
                                    KindOf<NotFiniteError>(wire::Fault::NotFinite),
                                    KindOf<RolledBackError>(wire::Fault::RolledBack),
                                    KindOf<JobDoneError>(wire::Fault::JobDone),
                                    KindOf<EarlierJobError>(wire::Fault::EarlierJob)};

}  // namespace

const wire::Request& DecodeRequest(const Message& message) {
  return Verified<wire::Request>(message);
}

const wire::Reply& DecodeReply(const Message& message) { return Verified<wire::Reply>(message); }

Message Release(Builder& builder, Offset<void> root) {
  builder.Align(alignof(uint64_t));
  builder.Finish(root, wire::RequestIdentifier());
  const auto buffer = std::make_shared<flatbuffers::DetachedBuffer>(builder.Release());
  return {buffer, {buffer->data(), buffer->size()}};
}

Offset<wire::Settings> Encode(Builder& builder, const Settings& settings) {
  std::vector<Offset<wire::Setting>> items;
  for (const Setting& setting : settings) {
    const auto name = builder.CreateString(setting.name);
    items.push_back(wire::CreateSetting(builder, name, builder.CreateString(setting.value)));
  }
  return wire::CreateSettings(builder, builder.CreateVector(items));
}

Settings Decode(const wire::Settings& settings) {
  if (settings.items()->size() > kMostSettings) Fail("malformed message: too many settings");
  Settings decoded;
  for (const wire::Setting* setting : *settings.items()) {
    if (setting->name()->size() + setting->value()->size() > kLongestPayload) {
      Fail("malformed message: a setting is too long");
    }
    decoded.push_back({setting->name()->str(), setting->value()->str()});
  }
  return decoded;
}

Refusal ToRefusal(const std::exception& error) {
  for (const FaultKind& kind : kFaultKinds) {
    if (kind.matches(error)) return {kind.fault, error.what()};
  }
  return {wire::Fault::Other, error.what()};
}

std::exception_ptr ToException(const Refusal& refusal) {
  for (const FaultKind& kind : kFaultKinds) {
    if (kind.fault == refusal.fault) return kind.make(refusal.text);
  }
  return std::make_exception_ptr(Error(refusal.text));
}

Message EncodeRefusal(const RequestId& id, const Refusal& refusal, bool fatal) {
  Builder builder;
  const auto body = wire::CreateRefusalDirect(builder, refusal.fault, refusal.text.c_str(), fatal);
  return EncodeReply(builder, id, body);
}

void CheckAligned(const void* data, size_t alignment) {
  if (reinterpret_cast<uintptr_t>(data) % alignment != 0) Fail("malformed message: misaligned");
}

}  // namespace rowhouse
