#include "worker/data/tag_warnings.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "models/text/unicode.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Such tags may be meant, as hashtags are, so they are not merged. The first pair is shown.
void WarnOfLookalikeTags(const Path& input, const Vocabulary& tags) {
  Vocabulary forms;
  std::string form;
  for (uint32_t id = 0; id < tags.size(); ++id) {
    Fold(tags.Name(id), form);
    if (form.ends_with('.')) form.pop_back();
    const uint32_t first = forms.Add(form);
    if (first == id) continue;
    LOG(WARNING) << fmt::format(
        "{}: {} and {} count as two tags; if they are one, spell them alike", input.string(),
        Quote(tags.Name(first)), Quote(tags.Name(id)));
    return;
  }
}

// A tag such as "a|b", beside the tags "a" and "b", is most likely two. The first is shown.
void WarnOfJoinedTags(const Path& input, const Vocabulary& tags) {
  for (uint32_t id = 0; id < tags.size(); ++id) {
    const std::string_view tag = tags.Name(id);
    const size_t at = tag.find_first_of("|,; ");
    if (at == std::string_view::npos || !tags.Find(tag.substr(0, at)) ||
        !tags.Find(Strip(tag.substr(at + 1)))) {
      continue;
    }
    LOG(WARNING) << Spell("{}: {} counts as one tag; if it is two, give $tag_separator='{}'",
                          input.string(), Quote(tag), tag[at]);
    return;
  }
}

// As {a,b}, <a><b> or a dictionary. The first is shown.
void WarnOfUnreadLists(const Path& input, const Vocabulary& tags) {
  for (uint32_t id = 0; id < tags.size(); ++id) {
    const std::string_view tag = tags.Name(id);
    const bool has_items =
        (tag.starts_with('{') || tag.starts_with('[')) && tag.find(',') != std::string_view::npos;
    if (!has_items && tag.find("><") == std::string_view::npos) continue;
    LOG(WARNING) << fmt::format(
        "{}: {} counts as one tag; if it is several, write them as [\"a\", \"b\"]", input.string(),
        Quote(tag));
    return;
  }
}

}  // namespace

void WarnOfSuspectTags(const Path& input, const Vocabulary& tags) {
  WarnOfLookalikeTags(input, tags);
  WarnOfJoinedTags(input, tags);
  WarnOfUnreadLists(input, tags);
}

}  // namespace rowhouse
