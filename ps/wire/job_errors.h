#ifndef PS_WIRE_JOB_ERRORS_H_
#define PS_WIRE_JOB_ERRORS_H_

#include <sstream>
#include <string>

#include "ps/base/error.h"
#include "ps/base/settings.h"

namespace rowhouse {

// A trainer came back to a job whose work is all done and saved.
class JobDoneError : public Error {
 public:
  using Error::Error;
};

// A server's snapshot is of a job that an earlier release began. The trainer may join again, once
// it has the settings of that.
class EarlierJobError : public Error {
 public:
  using Error::Error;

  static EarlierJobError Of(const Settings& job) {
    std::string text = "the job of an earlier release has";
    for (const auto& [name, value] : job) text.append("; ").append(name).append("=").append(value);
    return EarlierJobError{text};
  }

  Settings job() const {
    Settings job;
    std::istringstream text(what());
    for (std::string item; std::getline(text >> std::ws, item, ';');) {
      if (const size_t sign = item.find('='); sign != std::string::npos)
        job.push_back({item.substr(0, sign), item.substr(sign + 1)});
    }
    return job;
  }
};

}  // namespace rowhouse

#endif  // PS_WIRE_JOB_ERRORS_H_
