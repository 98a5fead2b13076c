#ifndef PS_SERVER_FIRST_ERROR_H_
#define PS_SERVER_FIRST_ERROR_H_

#include <exception>

#include "ps/base/error.h"

namespace rowhouse {

// For work on several tables, of which one's Error must not keep the others from their turn.
class FirstError {
 public:
  template <typename Work>
  void Keep(const Work& work) {
    try {
      work();
    } catch (const Error&) {
      if (!error_) error_ = std::current_exception();
    }
  }

  // If there was any.
  void Throw() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_FIRST_ERROR_H_
