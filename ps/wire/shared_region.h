// Memory that one client and one server both map, for the bytes of large messages.
//
// It is a memfd, so it has no name in any file system, and the kernel frees it when both have gone,
// however they end. The server opens it through /proc, which only the same user on the same host
// can.

#ifndef PS_WIRE_SHARED_REGION_H_
#define PS_WIRE_SHARED_REGION_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ps/base/descriptor.h"
#include "ps/wire/transport.h"

namespace rowhouse {

// For one thread at a time. A message that it gives out may be released on any.
class SharedRegion : public std::enable_shared_from_this<SharedRegion> {
 public:
  // The name is random, and only the owner's user can read it, so it also shows who is offering.
  struct Address {
    std::string name;
    int process = 0;
    int descriptor = 0;
  };

  // Where a message lies.
  struct Block {
    uint32_t slot = 0;
    uint64_t serial = 0;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  // The client's side and the server's. Each gives null if the system does not allow it. A region
  // can be opened once.
  static std::shared_ptr<SharedRegion> Create();
  static std::shared_ptr<SharedRegion> Open(const Address& address);

  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion();

  const Address& address() const { return address_; }
  // Whether the client still has it open.
  bool in_use() const;

  // Copies a message for the other side. Gives nothing if there is no room.
  std::optional<Block> Put(std::span<const uint8_t> bytes);
  // The other side's message, where it lies. Its room is free again once the message is released.
  // Gives nothing if it was taken before, or given up as lost.
  std::optional<Message> Take(const Block& block);

 private:
  static constexpr size_t kSlots = 64;
  struct Lane;
  struct Layout;

  static std::shared_ptr<SharedRegion> Map(Address address, int descriptor, size_t side);
  SharedRegion(Address address, Layout* layout, size_t side)
      : address_(std::move(address)), layout_(layout), side_(side) {}

  void FreeFinishedBlocks();

  Address address_;
  Layout* layout_;
  // The lane into which this side puts.
  size_t side_;
  // Only the client keeps it.
  Descriptor file_;
  // Those that this side has put and not yet seen freed, by their offsets.
  std::vector<Block> blocks_;
  uint64_t last_serial_ = 0;
};

}  // namespace rowhouse

#endif  // PS_WIRE_SHARED_REGION_H_
