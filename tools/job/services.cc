#include "tools/job/services.h"

#include "ps/base/fail.h"
#include "tools/engine/environment.h"

namespace rowhouse {
namespace {

std::string ServiceOf(JobProcess process) {
  if (process.role == JobRole::kScheduler) return "FL_SCHEDULER";
  return fmt::format("{}{}", process.role == JobRole::kReader ? "READER" : "SERVER", process.id);
}

}  // namespace

std::string ServiceHostVariable(JobProcess process) { return ServiceOf(process) + "_SERVICE_HOST"; }

std::optional<Endpoint> ServiceAddress(JobProcess process) {
  const std::string host_variable = ServiceHostVariable(process);
  // The port that is named as the service is, or else the service's first.
  std::string port_variable = fmt::format("{0}_SERVICE_PORT_{0}", ServiceOf(process));
  if (Variable(port_variable).empty()) port_variable = ServiceOf(process) + "_SERVICE_PORT";
  const std::string host = Variable(host_variable);
  const std::string port = Variable(port_variable);
  if (host.empty() && port.empty()) return std::nullopt;
  if (host.empty() || port.empty()) {
    Fail<InputError>("only one of {} and {} is set; set both, or neither", host_variable,
                     port_variable);
  }
  const bool is_bare_ipv6 = host.find(':') != std::string::npos && !host.starts_with('[');
  try {
    return ParseEndpoint(is_bare_ipv6 ? fmt::format("[{}]:{}", host, port)
                                      : fmt::format("{}:{}", host, port));
  } catch (const InputError& error) {
    Fail<InputError>("{} and {}: {}", host_variable, port_variable, error.what());
  }
}

}  // namespace rowhouse
