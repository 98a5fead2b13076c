// The names in a table's header, and those that tag and text columns commonly have.
#ifndef WORKER_DATA_COLUMN_NAMES_H_
#define WORKER_DATA_COLUMN_NAMES_H_

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

inline constexpr auto kUsualTagNames =
    std::to_array<std::string_view>({"label", "labels", "tag", "tags", "class", "classindex",
                                     "category", "topic", "sentiment", "target", "intent"});
// In the order in which their texts are joined.
inline constexpr auto kUsualTextNames = std::to_array<std::string_view>(
    {"title", "headline", "subject", "question", "text", "sentence", "description", "abstract",
     "body", "content", "review", "message", "comment", "tweet", "document", "utterance"});

// Names match whatever their case, spaces, underscores and hyphens.
std::string PlainName(std::string_view name);

// Whether the name's plain form is among `names`.
bool IsNameAmong(std::span<const std::string_view> names, std::string_view name);

// The columns of exactly that name, or else those whose plain names match it.
std::vector<size_t> FindColumns(std::span<const std::string> header, std::string_view name);

// The names in "a,b,c", unless the header has one that is spelt so.
std::vector<std::string> ListedColumns(const std::string& given,
                                       std::span<const std::string> header);

}  // namespace rowhouse

#endif  // WORKER_DATA_COLUMN_NAMES_H_
