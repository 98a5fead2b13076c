#include "ps/wire/shared_region.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <filesystem>

#include "ps/base/pages.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

constexpr std::string_view kRegionPrefix = "rowhouse-";
// Room for a whole window of requests. Only what is used takes memory.
constexpr size_t kLaneBytes = 6 << 20;
constexpr size_t kBlockAlignment = 64;

// The state of a slot is 0 while it is free, and otherwise one of these.
constexpr uint64_t SentState(uint64_t serial) { return 2 * serial; }
constexpr uint64_t TakenState(uint64_t serial) { return 2 * serial + 1; }

std::string DescriptorPath(const SharedRegion::Address& address) {
  return fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
}

// It only reads the link, so nothing else that a client names is ever opened.
bool LeadsToRegion(const SharedRegion::Address& address) {
  std::error_code absent;
  return address.name.starts_with(kRegionPrefix) &&
         std::filesystem::read_symlink(DescriptorPath(address), absent) ==
             fmt::format("/memfd:{} (deleted)", address.name);
}

}  // namespace

// The messages of one direction.
struct SharedRegion::Lane {
  std::array<std::atomic<uint64_t>, kSlots> states;
  // The serial of the last block that was taken.
  std::atomic<uint64_t> received;
  alignas(kBlockAlignment) std::array<uint8_t, kLaneBytes> bytes;
};

struct SharedRegion::Layout {
  std::atomic<bool> opened;
  std::array<Lane, 2> lanes;
};

std::shared_ptr<SharedRegion> SharedRegion::Map(Address address, int descriptor, size_t side) try {
  CheckAddressSpace();
  void* memory = mmap(nullptr, sizeof(Layout), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) return nullptr;
  return std::shared_ptr<SharedRegion>(
      new SharedRegion(std::move(address), static_cast<Layout*>(memory), side));
} catch (const AddressSpaceFull&) {
  return nullptr;
}

std::shared_ptr<SharedRegion> SharedRegion::Create() {
  // To pass that limit would raise SIGXFSZ.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < sizeof(Layout))
    return nullptr;
  const std::string name =
      fmt::format("{}{:016x}{:016x}", kRegionPrefix, UniqueNumber(), UniqueNumber());
  Descriptor file(memfd_create(name.c_str(), MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file.valid() || ftruncate(file.get(), sizeof(Layout)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)
    return nullptr;
  std::shared_ptr<SharedRegion> region = Map({name, getpid(), file.get()}, file.get(), 0);
  if (region != nullptr) region->file_ = std::move(file);
  return region;
}

std::shared_ptr<SharedRegion> SharedRegion::Open(const Address& address) {
  if (!LeadsToRegion(address)) return nullptr;
  const Descriptor file(
      open(DescriptorPath(address).c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat facts {};
  // Root could open any user's, and would then read memory that another user can change.
  if (!file.valid() || fstat(file.get(), &facts) != 0 || facts.st_uid != geteuid() ||
      facts.st_size != sizeof(Layout))
    return nullptr;
  if (const int seals = fcntl(file.get(), F_GET_SEALS); seals < 0 || (seals & F_SEAL_SHRINK) == 0)
    return nullptr;
  std::shared_ptr<SharedRegion> region = Map(address, file.get(), 1);
  return region == nullptr || region->layout_->opened.exchange(true) ? nullptr : region;
}

SharedRegion::~SharedRegion() { munmap(layout_, sizeof(Layout)); }

bool SharedRegion::in_use() const { return LeadsToRegion(address_); }

// Notes arrive in order, so a block that was passed over will never be taken.
void SharedRegion::FreeFinishedBlocks() {
  Lane& lane = layout_->lanes[side_];
  const uint64_t received = lane.received;
  std::erase_if(blocks_, [&](const Block& block) {
    uint64_t lost = SentState(block.serial);
    if (block.serial < received) lane.states[block.slot].compare_exchange_strong(lost, 0);
    return lane.states[block.slot] == 0;
  });
}

// The first gap that fits, so that the same few pages are used again and stay in the cache.
std::optional<SharedRegion::Block> SharedRegion::Put(std::span<const uint8_t> bytes) {
  FreeFinishedBlocks();
  if (blocks_.size() == kSlots) return std::nullopt;
  size_t offset = 0;
  auto next = blocks_.begin();
  for (; next != blocks_.end() && offset + bytes.size() > next->offset; ++next)
    offset = (next->offset + next->size + kBlockAlignment - 1) / kBlockAlignment * kBlockAlignment;
  if (offset + bytes.size() > kLaneBytes) return std::nullopt;
  uint64_t used_slots = 0;
  for (const Block& block : blocks_) used_slots |= uint64_t{1} << block.slot;
  const Block block{static_cast<uint32_t>(std::countr_one(used_slots)), ++last_serial_,
                    static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes.size())};
  blocks_.insert(next, block);
  Lane& lane = layout_->lanes[side_];
  std::memcpy(&lane.bytes[offset], bytes.data(), bytes.size());
  lane.states[block.slot] = SentState(block.serial);
  return block;
}

std::optional<Message> SharedRegion::Take(const Block& block) {
  Lane& lane = layout_->lanes[1 - side_];
  uint64_t sent = SentState(block.serial);
  if (block.slot >= kSlots || uint64_t{block.offset} + block.size > kLaneBytes ||
      !lane.states[block.slot].compare_exchange_strong(sent, TakenState(block.serial)))
    return std::nullopt;
  lane.received = block.serial;
  const auto release = [region = shared_from_this()](std::atomic<uint64_t>* state) { *state = 0; };
  return Message{std::shared_ptr<std::atomic<uint64_t>>(&lane.states[block.slot], release),
                 std::span(lane.bytes).subspan(block.offset, block.size)};
}

}  // namespace rowhouse
