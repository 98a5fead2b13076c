// The addresses that Kubernetes puts into a pod's environment, for each service of its namespace.
#ifndef TOOLS_JOB_SERVICES_H_
#define TOOLS_JOB_SERVICES_H_

#include <optional>
#include <string>

#include "ps/wire/endpoint.h"
#include "tools/job/job_file.h"

namespace rowhouse {

// SERVER0_SERVICE_HOST, FL_SCHEDULER_SERVICE_HOST and the like. Trainers do not listen, and have
// none.
std::string ServiceHostVariable(JobProcess process);

// Nothing if its variables are unset or empty. Throws InputError if they are wrong, or one is
// missing.
std::optional<Endpoint> ServiceAddress(JobProcess process);

}  // namespace rowhouse

#endif  // TOOLS_JOB_SERVICES_H_
