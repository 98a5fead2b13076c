#ifndef TESTS_PS_CLIENT_CLIENT_SUPPORT_H_
#define TESTS_PS_CLIENT_CLIENT_SUPPORT_H_

#include <algorithm>
#include <vector>

#include "ps/base/hash.h"
#include "ps/base/random.h"
#include "ps/client/client.h"

namespace rowhouse {

using Keys = std::vector<Key>;
using Offsets = std::vector<uint64_t>;
using Values = std::vector<float>;

inline Keys SpreadKeys(size_t count) {
  Keys keys(count);
  for (size_t i = 0; i < count; ++i) keys[i] = Mix(i);
  return keys;
}

inline Values Counting(size_t count) {
  Values values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i);
  return values;
}

inline Values SmallIntegers(size_t count, Random& random) {
  Values values(count);
  std::ranges::generate(values, [&] { return static_cast<float>(random.Below(7)) - 3; });
  return values;
}

inline Values Pulled(Client& client, const TableHandle& table, const Keys& keys) {
  Values values((table.spec().kind == TableKind::kDense ? table.spec().rows : keys.size()) *
                table.spec().width);
  client.Pull(table, keys, values).Wait();
  return values;
}

}  // namespace rowhouse

#endif  // TESTS_PS_CLIENT_CLIENT_SUPPORT_H_
