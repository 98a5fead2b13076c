#include "tools/cli/commands.h"
#include "tools/demo/demo.h"

namespace rowhouse {

Command DemoCommand() {
  return {.name = "demo",
          .summary = "Learn to tag WordNet's definitions, on 2 servers and 2 trainers",
          .run = [](CommandFlags& /*flags*/, const Operands& /*operands*/) { RunDemo(); }};
}

}  // namespace rowhouse
