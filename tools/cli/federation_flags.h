// The flags of rounds and of privacy.
#ifndef TOOLS_CLI_FEDERATION_FLAGS_H_
#define TOOLS_CLI_FEDERATION_FLAGS_H_

#include <optional>

#include "tools/cli/command.h"
#include "worker/federated/options.h"
#include "worker/federated/private_run.h"

namespace rowhouse {

// Those that --strategy=fedavg alone uses.
FlagNames RoundFlags();
// Nothing under another strategy, which refuses --secure_aggregation.
std::optional<FederationOptions> FederationFromFlags(bool federated);

FlagNames PrivacyFlags();
PrivacyOptions PrivacyFromFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_FEDERATION_FLAGS_H_
