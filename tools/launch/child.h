// One child process.
#ifndef TOOLS_LAUNCH_CHILD_H_
#define TOOLS_LAUNCH_CHILD_H_

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "ps/base/descriptor.h"
#include "ps/base/disk.h"

namespace rowhouse {

// The running executable.
Path ThisProgram();

struct ChildSpec {
  // For messages, as in "trainer 1".
  std::string name;
  std::vector<std::string> arguments;
  // Whether it writes to our stdout. If not, what it prints there is dropped.
  bool shares_stdout = false;
  Path program = ThisProgram();
  // Whether the job can go on if it is killed and started again.
  bool restartable = false;
};

struct Ending {
  int exit_status = 0;
  // The signal that killed it, or 0.
  int signal = 0;
  double cpu_seconds = 0;
};

// A running program whose stderr we read. It never outlives this object, nor the thread that made
// it, even when that is killed.
class Child {
 public:
  explicit Child(const ChildSpec& spec);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }

  // Readable when ReadLines will not block; negative once the child has ended.
  int descriptor() const { return stderr_.get(); }

  // The whole lines that have come on its stderr. At the end of them, it sets `ending`.
  std::vector<std::string> ReadLines();

  const std::optional<Ending>& ending() const { return ending_; }

  // Does nothing once the child has ended.
  void Signal(int signal) const;

 private:
  void Reap();

  pid_t pid_;
  Descriptor stderr_;
  std::string partial_line_;
  std::optional<Ending> ending_;
};

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_CHILD_H_
