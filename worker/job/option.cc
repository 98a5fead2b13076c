#include "worker/job/option.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glog/logging.h>
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <sstream>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Each returns what the text must be if it is not, and otherwise null.
const char* ParseInto(const std::string& text, std::string& value) {
  value = text;
  return nullptr;
}

const char* ParseInto(const std::string& text, bool& value) {
  const auto is = [&](const char* word) { return strcasecmp(text.c_str(), word) == 0; };
  value = std::ranges::any_of(std::array{"1", "t", "true", "y", "yes"}, is);
  return value || std::ranges::any_of(std::array{"0", "f", "false", "n", "no"}, is) ? nullptr
                                                                                    : "0 or 1";
}

template <typename Number>
const char* ParseInto(const std::string& text, Number& value) {
  char* end = nullptr;
  errno = 0;
  const int base = text.starts_with("0x") || text.starts_with("0X") ? 16 : 10;
  const auto whole = [&] { return errno == 0 && !text.empty() && *end == 0; };
  if constexpr (std::is_floating_point_v<Number>) {
    value = std::strtod(text.c_str(), &end);
    return whole() && std::isfinite(value) ? nullptr : "a finite number";
  } else if constexpr (std::is_signed_v<Number>) {
    const int64_t wide = std::strtoll(text.c_str(), &end, base);
    value = static_cast<Number>(wide);
    if (whole() && value == wide) return nullptr;
    return sizeof value == 4 ? "a whole number between -2^31 and 2^31"
                             : "a whole number between -2^63 and 2^63";
  } else {
    const uint64_t wide = std::strtoull(text.c_str(), &end, base);
    value = static_cast<Number>(wide);
    if (whole() && value == wide && text.find('-') == std::string::npos) return nullptr;
    return sizeof value == 4 ? "a whole number from 0 to 2^32 - 1"
                             : "a whole number from 0 to 2^64 - 1";
  }
}

}  // namespace

AnyOption::AnyOption(OptionIndex& index, std::string_view name, Value value, uint32_t tags,
                     std::string_view help, const Allowed& allowed)
    : value_(std::move(value)),
      first_default_(value_),
      name_(name),
      help_(help),
      tags_(tags),
      allowed_(allowed) {
  index.Add(*this);
}

template <typename Type>
Option<Type>::Option(OptionIndex& index, const char* name, Literal by_default, uint32_t tags,
                     std::string_view help, const Allowed& allowed)
    : AnyOption(index, name, Type(by_default), tags, help, allowed) {}

template class Option<bool>;
template class Option<int32_t>;
template class Option<uint32_t>;
template class Option<int64_t>;
template class Option<uint64_t>;
template class Option<double>;
template class Option<std::string>;

std::string AnyOption::help() const { return SpellSettings(help_); }

std::string AnyOption::text() const {
  if (is_switch()) return std::get<bool>(value_) ? "1" : "0";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, value_);
}

void AnyOption::Parse(const std::string& text) {
  Value parsed = value_;
  if (const char* kind = std::visit([&](auto& value) { return ParseInto(text, value); }, parsed))
    Fail<InputError>("${}={}: must be {}", name_, Quote(text), kind);
  value_ = std::move(parsed);
  given_ = true;
}

void AnyOption::SetDefault(const std::string& text) {
  if (given_) return;
  Parse(text);
  given_ = has_first_default_ = false;
}

void AnyOption::Refuse(std::string_view problem) const {
  const bool is_text = std::holds_alternative<std::string>(value_);
  Fail<InputError>("${}={}: {}", name_, is_text ? Quote(text()) : text(), problem);
}

void AnyOption::RefuseIfGiven(std::string_view problem) const {
  if (given_) Refuse(problem);
}

void AnyOption::Check() const {
  if (!given_ && has_first_default_) return;
  allowed_.choices.empty() ? Check(allowed_) : static_cast<void>(Choice());
}

void AnyOption::Check(const Allowed& allowed) const {
  if (std::holds_alternative<std::string>(value_)) return;
  const double value = std::strtod(text().c_str(), nullptr);
  const auto [least, most, excludes_least, excludes_most, choices] = allowed;
  if ((excludes_least ? value > least : value >= least) &&
      (excludes_most ? value < most : value <= most))
    return;
  if (excludes_least) Refuse(fmt::format("must be above {} and at most {}", least, most));
  if (excludes_most) Refuse(fmt::format("must be at least {} and below {}", least, most));
  Refuse(fmt::format("must be from {} to {}", least, most));
}

void AnyOption::CheckNotEmpty() const {
  if (text().empty()) Fail<InputError>("${} is needed: {}", name_, help());
}

size_t AnyOption::Choice() const {
  std::istringstream list{std::string(allowed_.choices)};
  std::vector<std::string> choices;
  while (list >> choices.emplace_back()) continue;
  return Choice({choices.begin(), choices.end() - 1});
}

size_t AnyOption::Choice(const std::vector<std::string_view>& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end()) Refuse(fmt::format("must be one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

OptionIndex::OptionIndex(const OptionIndex* base) {
  for (const ptrdiff_t offset : base->offsets_) Add(base->At(offset));
}

void OptionIndex::Add(const AnyOption& option) {
  offsets_.push_back(reinterpret_cast<const char*>(&option) - reinterpret_cast<const char*>(this));
}

const AnyOption& OptionIndex::At(ptrdiff_t offset) const {
  return *std::launder(
      reinterpret_cast<const AnyOption*>(reinterpret_cast<const char*>(this) + offset));
}

const AnyOption& OptionIndex::operator[](std::string_view name) const {
  const auto found = std::ranges::find(offsets_, name, [&](ptrdiff_t at) { return At(at).name(); });
  CHECK(found != offsets_.end()) << name;
  return At(*found);
}

AnyOption& OptionIndex::operator[](std::string_view name) {
  return const_cast<AnyOption&>(std::as_const(*this)[name]);
}

OptionNames OptionIndex::Where(const std::function<bool(const AnyOption&)>& test) const {
  OptionNames names;
  for (const ptrdiff_t offset : offsets_) {
    if (test(At(offset))) names.push_back(At(offset).name());
  }
  return names;
}

OptionNames OptionIndex::Tagged(uint32_t tags) const {
  return Where([=](const AnyOption& option) { return option.HasTag(tags); });
}

Settings OptionIndex::ValuesOf(const OptionNames& names) const {
  Settings settings;
  for (const std::string_view name : names)
    settings.push_back({std::string(name), (*this)[name].text()});
  return settings;
}

Settings OptionIndex::GivenAmong(const OptionNames& names) const {
  return ValuesOf(Without(names, Where(std::not_fn(&AnyOption::given))));
}

void OptionIndex::Check(const OptionNames& names) const {
  for (const std::string_view name : names) (*this)[name].Check();
}

void OptionIndex::RefuseIfGiven(const OptionNames& names, std::string_view problem) const {
  for (const std::string_view name : names) (*this)[name].RefuseIfGiven(problem);
}

OptionNames AllOf(std::initializer_list<OptionNames> lists) {
  OptionNames all;
  for (const OptionNames& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

OptionNames Without(OptionNames names, const OptionNames& others) {
  for (const std::string_view name : others) std::erase(names, name);
  return names;
}

}  // namespace rowhouse
