#include "tools/predictor/example_decoder.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "models/export/text_model.h"
#include "ps/base/fail.h"
#include "worker/data/click/json_cells.h"
#include "worker/data/click/row_coder.h"
#include "worker/data/click/sparse_lines.h"
#include "worker/data/number_line.h"

namespace rowhouse {
namespace {

[[noreturn]] void FailAtItem(const Place& place, std::string_view wanted,
                             const ExampleDecoder& decoder) {
  Fail<InputError>("{}:{}: this model takes {}, as in {}", place.file, place.line, wanted,
                   decoder.ExampleRequest());
}

// Writing a value out recurses, so its depth must be bounded first.
bool IsWithinDepth(const nlohmann::json& value, int depth) {
  if (!value.is_structured()) return true;
  return depth > 0 && std::all_of(value.begin(), value.end(), [&](const nlohmann::json& inner) {
           return IsWithinDepth(inner, depth - 1);
         });
}

class TextDecoder final : public ExampleDecoder {
 public:
  explicit TextDecoder(const TextNames& names) : finder_(names) {}

  Example Decode(const nlohmann::json& item, const Place& place) override {
    if (!item.is_string()) FailAtItem(place, "strings", *this);
    return finder_.Find(item.get_ref<const std::string&>());
  }
  std::string_view ExampleRequest() const override { return R"({"texts": ["some words"]})"; }

 private:
  WordFinder finder_;
};

class NumberDecoder final : public ExampleDecoder {
 public:
  explicit NumberDecoder(const InputShape& shape) : parser_(shape) {}

  // An image may come as lists of lists.
  Example Decode(const nlohmann::json& item, const Place& place) override {
    if (item.is_string()) return parser_.Parse(item.get_ref<const std::string&>(), place);
    if (!item.is_array() || item.empty() || !IsWithinDepth(item, 3))
      FailAtItem(place, "lists of numbers", *this);
    std::string line = item.dump();
    std::erase_if(line, [](char c) { return c == '[' || c == ']'; });
    return parser_.Parse(line, place);
  }
  std::string_view ExampleRequest() const override { return R"({"rows": [[0.5, 3, 1]]})"; }

 private:
  NumberLineParser parser_;
};

class ClickDecoder final : public ExampleDecoder {
 public:
  explicit ClickDecoder(ClickColumns columns)
      : columns_(std::move(columns)),
        cells_(ClickUse::kPredicting, columns_.all),
        coder_(columns_) {}

  Example Decode(const nlohmann::json& item, const Place& place) override {
    constexpr int kDeepest = 16;
    if (columns_.layout != ClickLayout::kTable) {
      if (!item.is_string()) FailAtItem(place, "lines like those that it was trained on", *this);
      SplitSparseLine(item.get_ref<const std::string&>(), row_);
    } else {
      if (!item.is_structured() || !IsWithinDepth(item, kDeepest))
        FailAtItem(place, "objects with a field for each column", *this);
      cells_.Read(item.is_array() ? ByName(item, place).dump() : item.dump(), place, row_);
    }
    return coder_.Code(row_.cells, place);
  }

  std::string_view ExampleRequest() const override {
    if (columns_.layout == ClickLayout::kTable) return R"({"rows": [{"user": "7", "price": 2.5}]})";
    return columns_.layout == ClickLayout::kLibsvm ? R"({"rows": ["7:1 12:0.5"]})"
                                                   : R"({"rows": ["0:7:1 1:12:0.5"]})";
  }

 private:
  // A list has the training data's order, without the label.
  nlohmann::json ByName(const nlohmann::json& cells, const Place& place) const {
    if (cells.size() + 1 != columns_.all.size())
      FailAtItem(place, fmt::format("lists of {} cells, or objects", columns_.all.size() - 1),
                 *this);
    nlohmann::json object;
    for (size_t i = 0; const Column& column : columns_.all) {
      if (column.kind != ColumnKind::kLabel) object[column.name] = cells[i++];
    }
    return object;
  }

  ClickColumns columns_;
  ObjectCells cells_;
  RowCoder coder_;
  CellRow row_;
};

}  // namespace

std::unique_ptr<ExampleDecoder> DecoderFor(const SavedModel& model, const Path& folder) {
  if (const auto columns = model.columns()) return std::make_unique<ClickDecoder>(*columns);
  if (const std::optional<InputShape> input = model.shape().input)
    return std::make_unique<NumberDecoder>(*input);
  CheckReadsText(model.names(), folder);
  return std::make_unique<TextDecoder>(*model.names());
}

}  // namespace rowhouse
