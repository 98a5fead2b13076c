#include "tools/package/manual_page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "tools/cli/flags.h"
#include "tools/cli/help.h"
#include "tools/cli/version.h"

namespace rowhouse {
namespace {

constexpr std::string_view kBeginning = R"roff(.SH NAME
rowhouse \- a sharded parameter server, and the trainers that use it
.SH SYNOPSIS
.B rowhouse
.RI [ COMMAND "] [" FLAGS ]
.br
.B rowhouse help
.RI [ COMMAND ]
.br
.B rowhouse \-\-version
.SH DESCRIPTION
Rowhouse's servers hold dense and sparse tables, which trainers pull and push.
It trains text taggers and small networks, on one core, across machines, or federated.
.PP
A flag is written
.BI \-\- name = value
or
.BI \-\- "name " value\fR,
and a switch needs no value.
Each is shown below with its default.
Results go to standard output, and logs to standard error.
)roff";

constexpr std::string_view kEnd = R"roff(.SH EXIT STATUS
0 when done, 2 for wrong flags or input, and 1 for any other failure.
.SH ENVIRONMENT
.TP
.B ROWHOUSE_ALLOW_INSECURE
1 has the effect of \fB\-\-allow_insecure\fR.
.TP
.B TMPDIR
The folder for temporary files.
.TP
.B WNSEARCHDIR
Where \fBdemo\fR finds WordNet, if not in \fI/usr/share/wordnet\fR.
.SH SEE ALSO
The manual, which starts at \fI/usr/share/doc/rowhouse/README.md\fR.
)roff";

// Text that roff shows as it is, even at the start of a line, and that can be pasted into a shell.
std::string Literal(std::string_view text) {
  std::string roff = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        roff += "\\e";
        break;
      case '-':
        roff += "\\-";
        break;
      case '\'':
        roff += "\\(aq";
        break;
      case '"':
        roff += "\\(dq";
        break;
      case '`':
        roff += "\\(ga";
        break;
      case '^':
        roff += "\\(ha";
        break;
      case '~':
        roff += "\\(ti";
        break;
      case '\n':
        roff += ' ';
        break;
      default:
        roff += letter;
    }
  }
  return roff;
}

// Flags that an earlier command has `described` are only named: several take all those of train.
std::string Section(const Command& command, std::set<std::string_view>& described) {
  std::string text =
      fmt::format(".SS {}\n{}.\n.PP\n\\fB{}\\fR\n", command.name, Literal(command.summary),
                  Literal(CommandLine(command, command.usage)));
  const CommandFlags defaults;
  std::vector<std::string> repeated;
  for (const std::string_view name : command.flags) {
    if (described.insert(name).second) {
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", Literal(FlagWithDefault(defaults.every[name])),
                          Literal(defaults.every[name].help()));
    } else {
      repeated.push_back(fmt::format("\\fB\\-\\-{}\\fR", name));
    }
  }
  if (!repeated.empty()) {
    text += fmt::format(".PP\nAs described above:\n{}.\n", fmt::join(repeated, ",\n"));
  }
  return text +
         fmt::format(".PP\nExample:\n.IP\n{}\n", Literal(CommandLine(command, command.example)));
}

}  // namespace

std::string ManualPage(std::span<const Command> commands) {
  // No date, so that equal sources give equal bytes; and no hyphens put into flags.
  std::string page = fmt::format(
      ".TH ROWHOUSE 1 \"\" \"Rowhouse {}\" \"User Commands\"\n.nh\n.ad l\n{}"
      ".SH COMMANDS\nThe default is \\fB{}\\fR.\n",
      kVersion, kBeginning, commands.front().name);
  std::set<std::string_view> described;
  for (const Command& command : commands) page += Section(command, described);
  return page.append(kEnd);
}

}  // namespace rowhouse
