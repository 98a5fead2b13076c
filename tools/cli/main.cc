#include <string_view>
#include <vector>

#include "tools/cli/commands.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) {
  return rowhouse::RunProgram(rowhouse::AllCommands(),
                              std::vector<std::string_view>(argv + 1, argv + argc));
}
