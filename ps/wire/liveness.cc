#include "ps/wire/liveness.h"

#include <fmt/format.h>

namespace rowhouse {

std::string Liveness::CauseOfDeath(std::string_view if_never_heard) const {
  if (ever_heard_) return fmt::format("has been silent for {} s; see its log", ToSeconds(limit()));
  return fmt::format("did not answer within {} s of the start; {}", ToSeconds(limit()),
                     if_never_heard);
}

}  // namespace rowhouse
