#include "tools/inspect/probe.h"

namespace rowhouse {

ServerReport Probe::Ask() {
  if (!keys_) return InspectServer(server_, timeout_);
  for (;; ++likely_key_) {
    ClientKeys one = *keys_;
    one.servers = {keys_->server(likely_key_)};
    try {
      return InspectServer(server_, timeout_, one);
    } catch (const WrongServerKey&) {
      if (likely_key_ + 1 == keys_->servers.size()) throw;
    }
  }
}

}  // namespace rowhouse
