// Prints the manual page or a shell's completion, from the very commands and flags of `rowhouse`.
#include <iostream>
#include <string_view>
#include <vector>

#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/package/completion.h"
#include "tools/package/manual_page.h"

int main(int argc, char** argv) {
  rowhouse::SetSettingPrefix("--");
  const std::string_view form = argc == 2 ? argv[1] : "";
  const std::vector<rowhouse::Command> commands = rowhouse::AllCommands();
  if (form == "man") {
    std::cout << rowhouse::ManualPage(commands);
  } else if (form == "bash") {
    std::cout << rowhouse::BashCompletion(commands);
  } else if (form == "zsh") {
    std::cout << rowhouse::ZshCompletion(commands);
  } else {
    std::cerr << "Usage: describe man|bash|zsh\n";
    return 2;
  }
  return std::cout.flush() ? 0 : 1;
}
