// A named, typed value with a default, a range and a line of help. Flags, help, job.json, summaries
// and the comparison on resuming are all derived from these.
#ifndef WORKER_JOB_OPTION_H_
#define WORKER_JOB_OPTION_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ps/base/settings.h"

namespace rowhouse {

// What a number may be; or, for a text, the choices with spaces between.
struct Allowed {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  bool excludes_most = false;
  std::string_view choices{};
};

constexpr Allowed Between(double least, double most) { return {least, most}; }
constexpr Allowed Above(double bound, double most) { return {bound, most, true}; }
constexpr Allowed Below(double least, double bound) { return {least, bound, false, true}; }
constexpr Allowed OneOf(std::string_view choices) { return {.choices = choices}; }

class OptionIndex;

// An option of any type. Its checks throw an InputError with its name, its value and what is
// allowed.
class AnyOption {
 public:
  std::string_view name() const { return name_; }
  std::string help() const;
  // Whether it has any of these bits. Their meaning is the owner's.
  bool HasTag(uint32_t tags) const { return (tags_ & tags) != 0; }
  bool is_switch() const { return std::holds_alternative<bool>(value_); }

  // Whether the user has set it, if only to its default.
  bool given() const { return given_; }
  // Whether it differs from the default that it was declared with.
  bool changed() const { return value_ != first_default_; }

  // The value, in the form that Parse takes.
  std::string text() const;

  // Sets it as a user would. Refuses a text that is not of its type, or not finite.
  void Parse(const std::string& text);
  // Changes the value unless it was given.
  void SetDefault(const std::string& text);

  // Throws "name=value: problem".
  [[noreturn]] void Refuse(std::string_view problem) const;
  void RefuseIfGiven(std::string_view problem) const;
  // By its own declaration, which its first default need not meet; or by another range.
  void Check() const;
  void Check(const Allowed& allowed) const;
  void CheckNotEmpty() const;
  // The position of the value among its own choices, or among those given.
  size_t Choice() const;
  size_t Choice(const std::vector<std::string_view>& choices) const;

 protected:
  using Value = std::variant<bool, int32_t, uint32_t, int64_t, uint64_t, double, std::string>;

  AnyOption(OptionIndex& index, std::string_view name, Value value, uint32_t tags,
            std::string_view help, const Allowed& allowed);

  Value value_;
  bool given_ = false;

 private:
  Value first_default_;
  bool has_first_default_ = true;
  std::string_view name_;
  std::string_view help_;
  uint32_t tags_;
  Allowed allowed_;
};

// Declared as a member of a struct, after that struct's index.
template <typename Type>
class Option : public AnyOption {
 public:
  // Texts take their default as a literal, which is cheaper to compile.
  using Literal = std::conditional_t<std::is_same_v<Type, std::string>, const char*, Type>;

  Option(OptionIndex& index, const char* name, Literal by_default, uint32_t tags,
         std::string_view help, const Allowed& allowed = {});

  // What was given, or else the default.
  const Type& operator*() const { return std::get<Type>(value_); }
  const Type* operator->() const { return &**this; }

  Option& operator=(Type value) {
    value_ = std::move(value);
    given_ = true;
    return *this;
  }
};

using OptionNames = std::vector<std::string_view>;

// Finds the options of the struct that it is a member of. It knows them by their distance from
// itself, so it stays right when the whole struct is copied.
class OptionIndex {
 public:
  OptionIndex() = default;
  // For a derived struct: starts with all of the base's.
  explicit OptionIndex(const OptionIndex* base);

  void Add(const AnyOption& option);

  // The option must exist.
  const AnyOption& operator[](std::string_view name) const;
  AnyOption& operator[](std::string_view name);

  // In the order of their declaration: those that have any of the tags, or that pass the test.
  OptionNames Tagged(uint32_t tags) const;
  OptionNames Where(const std::function<bool(const AnyOption&)>& test) const;

  // The values of these options, or only of those of them that were given.
  Settings ValuesOf(const OptionNames& names) const;
  Settings GivenAmong(const OptionNames& names) const;

  void Check(const OptionNames& names) const;
  void RefuseIfGiven(const OptionNames& names, std::string_view problem) const;

 private:
  const AnyOption& At(ptrdiff_t offset) const;

  std::vector<ptrdiff_t> offsets_;
};

// Joins lists of names: AllOf({TextFlags(), {"out", "json"}}).
OptionNames AllOf(std::initializer_list<OptionNames> lists);
OptionNames Without(OptionNames names, const OptionNames& others);

}  // namespace rowhouse

#endif  // WORKER_JOB_OPTION_H_
