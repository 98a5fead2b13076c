// The `main` of the programs that measure other systems. Each takes a mode and some numbers, and
// prints its figures as `rowhouse bench --json` does.
#ifndef TOOLS_BENCH_PEER_MAIN_H_
#define TOOLS_BENCH_PEER_MAIN_H_

#include <cstdlib>
#include <functional>
#include <span>

#include "ps/base/fail.h"
#include "ps/base/pages.h"
#include "tools/bench/figures.h"
#include "tools/launch/convention.h"

namespace rowhouse {

// The last number is the seconds to measure for. The others are sizes.
struct PeerArguments {
  std::string_view mode;
  std::vector<uint32_t> sizes{};
  double seconds = 0;
};

inline PeerArguments ParsePeerArguments(std::span<char*> words, std::string_view usage) {
  const auto number = [&](const char* word, double least) {
    char* end = nullptr;
    const double value = std::strtod(word, &end);
    if (*end == '\0' && value >= least && value <= UINT32_MAX) return value;
    Fail<InputError>("{} is out of range; usage: {}", Quote(word), usage);
  };
  if (words.size() < 3) Fail<InputError>("usage: {}", usage);
  PeerArguments arguments{.mode = words[1], .seconds = number(words.back(), 1e-3)};
  for (const char* word : words.subspan(2, words.size() - 3)) {
    arguments.sizes.push_back(static_cast<uint32_t>(number(word, 1)));
  }
  return arguments;
}

inline int PeerMain(std::span<char*> words, std::string_view usage,
                    const std::function<Figures(const PeerArguments&)>& measure) {
  // As Rowhouse does. Without it a peer would pay page faults that Rowhouse does not.
  KeepFreedMemory();
  try {
    fmt::print("{}", ToJson(measure(ParsePeerArguments(words, usage))));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? kExitWrongInput : kExitFailed;
  }
}

}  // namespace rowhouse

#endif  // TOOLS_BENCH_PEER_MAIN_H_
