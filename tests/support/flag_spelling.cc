// Linked into every test, so that the library names settings there as it does in the command.
#include "ps/base/fail.h"

namespace {

[[gnu::constructor]] void SpellSettingsAsFlags() { rowhouse::SetSettingPrefix("--"); }

}  // namespace
