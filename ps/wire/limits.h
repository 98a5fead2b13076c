// The bounds that keep every queue finite.
#ifndef PS_WIRE_LIMITS_H_
#define PS_WIRE_LIMITS_H_

#include <cstddef>

namespace rowhouse {

// A longer message closes the connection.
inline constexpr size_t kLongestMessage = 16 << 20;

// Clients cut calls into requests of about this size, which stay in the processor's cache.
inline constexpr size_t kChunkBytes = 512 << 10;
// But up to this size, a second message would cost more than the cache saves.
inline constexpr size_t kUncutBytes = 1536 << 10;

// No less than what a push or pull adds to a message, besides its keys and values.
inline constexpr size_t kPieceOverheadBytes = 160;

// A client sends a server nothing more while this many requests, or this many bytes of requests
// and their replies, are unanswered.
inline constexpr size_t kWindowRequests = 32;
inline constexpr size_t kWindowBytes = 1 << 20;

inline constexpr size_t kLargestGroup = 4096;
inline constexpr size_t kLongestPayload = 2048;
inline constexpr size_t kMostSettings = 256;

}  // namespace rowhouse

#endif  // PS_WIRE_LIMITS_H_
