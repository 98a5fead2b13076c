#include "tools/package/completion.h"

#include <fmt/format.h>

#include "tools/cli/flags.h"

namespace rowhouse {
namespace {

constexpr std::string_view kBash = R"bash(# Completion for rowhouse(1).
_rowhouse() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} choices=
  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    choices='help{names}'
  elif [[ $command == help ]]; then
    ((COMP_CWORD == 2)) && choices='{names}'
  elif [[ $word == -* && ${{COMP_WORDS[COMP_CWORD - 1]}} != = ]]; then
    [[ $command == -* ]] && command={first}
    case $command in
{cases}    esac
    ((COMP_CWORD == 1)) && choices+=' --version'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  if [[ ${{#COMPREPLY[@]}} == 1 && ${{COMPREPLY[0]}} == *= ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}}
complete -o default -F _rowhouse rowhouse
)bash";

constexpr std::string_view kZsh = R"zsh(#compdef rowhouse
local command=$words[2]
local -a commands flags
commands=(
{names})
if ((CURRENT == 2)) && [[ $command != -* ]]; then
  commands+=('help:Show the flags of a command')
  _describe command commands
  return
elif [[ $command == help ]]; then
  ((CURRENT == 3)) && _describe command commands
  return
elif [[ $command == -* ]]; then
  command={first}
  ((CURRENT == 2)) && flags=('--version[show the version]')
else
  shift words
  ((CURRENT--))
fi
case $command in
{cases}esac
_arguments -S $flags '--help[show these flags]' '*:file:_files'
)zsh";

bool IsSwitch(std::string_view flag) { return CommandFlags().every[flag].is_switch(); }

// A description as it must stand in one of zsh's specifications, itself in single quotes.
std::string ZshText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\'') {
      escaped += "'\\''";
      continue;
    }
    if (std::string_view("\\[]:$`").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

std::string BashCompletion(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format(" {}", command.name);
    cases += fmt::format("      {}) choices='--help", command.name);
    for (const std::string_view flag : command.flags) {
      cases += fmt::format(" --{}{}", flag, IsSwitch(flag) ? "" : "=");
    }
    cases += "' ;;\n";
  }
  return fmt::format(kBash, fmt::arg("names", names), fmt::arg("cases", cases),
                     fmt::arg("first", commands.front().name));
}

std::string ZshCompletion(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("  '{}:{}'\n", command.name, ZshText(command.summary));
    cases += fmt::format("  {}) flags+=(\n", command.name);
    for (const std::string_view flag : command.flags) {
      const std::string meaning = ZshText(CommandFlags().every[flag].help());
      cases += IsSwitch(flag) ? fmt::format("    '--{}[{}]'\n", flag, meaning)
                              : fmt::format("    '--{}=[{}]:value:_files'\n", flag, meaning);
    }
    cases += "  ) ;;\n";
  }
  return fmt::format(kZsh, fmt::arg("names", names), fmt::arg("cases", cases),
                     fmt::arg("first", commands.front().name));
}

}  // namespace rowhouse
