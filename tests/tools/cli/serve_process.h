#ifndef TESTS_TOOLS_CLI_SERVE_PROCESS_H_
#define TESTS_TOOLS_CLI_SERVE_PROCESS_H_

#include <string>
#include <utility>
#include <vector>

#include "tests/support/process.h"

namespace rowhouse {

// A `rowhouse serve` that is listening. It is the only server, unless `flags` has --endpoints.
class ServeProcess : public Process {
 public:
  explicit ServeProcess(std::string endpoint = FreeEndpoint(), std::vector<std::string> flags = {})
      : Process(Arguments(endpoint, std::move(flags))), endpoint_(std::move(endpoint)) {
    WaitForOutput("listening");
  }

  const std::string& endpoint() const { return endpoint_; }

 private:
  static std::vector<std::string> Arguments(const std::string& endpoint,
                                            std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"serve", "--endpoints=" + endpoint, "--current_endpoint=" + endpoint});
    return flags;
  }

  std::string endpoint_;
};

}  // namespace rowhouse

#endif  // TESTS_TOOLS_CLI_SERVE_PROCESS_H_
