// Public. The exceptions that Rowhouse throws. Each text is one line that names the cause, the
// place and, where there is one, the remedy. Tell them apart by type: the wording may change.
// Running out of memory is std::bad_alloc.
#ifndef PS_BASE_ERROR_H_
#define PS_BASE_ERROR_H_

#include <stdexcept>

namespace rowhouse {

// Any failure that is not a bug in Rowhouse. The command line exits with status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong flag, argument or file: trying again cannot help. The command line exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

// No table or checkpoint has that name.
class NotFoundError : public InputError {
 public:
  using InputError::InputError;
};

// The caller asked for a wait to end.
class CancelledError : public Error {
 public:
  using Error::Error;
};

// A peer did not answer, or did not arrive, before its deadline.
class TimeoutError : public Error {
 public:
  using Error::Error;
};

// A server was restarted, or a job went back to a snapshot: pushes that had been acknowledged are
// undone.
class RolledBackError : public Error {
 public:
  using Error::Error;
};

}  // namespace rowhouse

#endif  // PS_BASE_ERROR_H_
