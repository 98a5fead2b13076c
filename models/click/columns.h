// How the rows of a click log become features. It is recognised in the training data, and saved
// with the model.
#ifndef MODELS_CLICK_COLUMNS_H_
#define MODELS_CLICK_COLUMNS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

enum class ColumnKind : uint8_t {
  kLabel,
  kIgnored,
  kCategory,     // a cell is one hashed value, such as an id
  kList,         // a cell is several hashed values
  kNumber,       // a cell falls into a bin
  kNumberAndId,  // whole numbers that may be either, and so count as both
  kSparse,       // the index:value pairs of libsvm, or of one of libffm's fields
};

struct Column {
  std::string name{};
  ColumnKind kind = ColumnKind::kCategory;
  // Between the items of a list. For numbers it is "," if 1,234 is a thousand and more.
  std::string separator{};
  // Some JSON object of the training data lacked it, so others may too.
  bool may_be_absent = false;
  // They ascend. A number's bin is the count of those below it, and one more bin is for empty
  // cells.
  std::vector<float> edges{};

  // The model has a field for each such column, in their order.
  bool is_field() const { return kind != ColumnKind::kLabel && kind != ColumnKind::kIgnored; }
  bool has_number() const {
    return kind == ColumnKind::kNumber || kind == ColumnKind::kNumberAndId;
  }
  bool has_keys() const { return is_field() && kind != ColumnKind::kNumber; }
  size_t bins() const { return has_number() ? edges.size() + 2 : 0; }
};

enum class ClickLayout : uint8_t { kTable, kLibsvm, kLibffm };

struct ClickColumns {
  static constexpr size_t kMostFields = 1024;
  static constexpr size_t kMostEdges = 127;

  ClickLayout layout = ClickLayout::kTable;
  // As the training data had them. Without a header, their names are their numbers from 1.
  std::vector<Column> all{};
  // The two values of the label.
  std::string negative{};
  std::string positive{};
  // Of the training rows. The model's bias starts from it.
  float positive_share = 0.5F;

  size_t fields() const;
  size_t numbers() const;
  size_t label() const;

  // Equal for data that one model can train on.
  uint64_t Checksum() const;
  // One line, for people.
  std::string Describe() const;

  std::string ToJson() const;
  // Throws InputError, which names `source`, unless the text is a valid one.
  static ClickColumns FromJson(std::string_view text, std::string_view source);
};

}  // namespace rowhouse

#endif  // MODELS_CLICK_COLUMNS_H_
