#ifndef PS_CLIENT_INSPECT_H_
#define PS_CLIENT_INSPECT_H_

#include <optional>

#include "ps/wire/endpoint.h"
#include "ps/wire/keys.h"
#include "ps/wire/server_report.h"

namespace rowhouse {

// Asks a server without joining it, so a job's server too. Throws TimeoutError if none answers,
// and InputError if it refuses the keys.
ServerReport InspectServer(const Endpoint& server, Duration timeout,
                           const std::optional<ClientKeys>& keys = {});

// Makes a follower the leader. Throws as InspectServer does, and Error if its leader still answers.
void PromoteServer(const Endpoint& server, Duration timeout, const std::optional<ClientKeys>& keys);

}  // namespace rowhouse

#endif  // PS_CLIENT_INSPECT_H_
