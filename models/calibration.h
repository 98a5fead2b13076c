// From a model's raw scores to probabilities, and fitting that on rows which it has not seen.

#ifndef MODELS_CALIBRATION_H_
#define MODELS_CALIBRATION_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/id_lists.h"

namespace rowhouse {

// Where every row has one tag, the probabilities are the softmax of scale x score. Otherwise each
// is the sigmoid of scale x score + lead x the text's best score + offset. Both keep the tags'
// order.
struct Calibration {
  bool independent = false;
  float scale = 1;
  float lead = 0;
  float offset = 0;
  // The least probability at which to take a tag: that with the best micro-F1 on held-out rows.
  float threshold = 0.5F;
  // False if no rows were held out, and the fields are only the defaults for the loss.
  bool fitted = false;

  // The six fields in their order, with spaces between; and back, if the text is that.
  std::string ToString() const;
  static std::optional<Calibration> Parse(std::string_view text);

  // Turns one text's scores for all tags into their probabilities.
  void Apply(std::span<float> scores) const;
};

// Collects held-out rows. Of each it keeps a bounded sample of the tags.
class Calibrator {
 public:
  // A row's own tags, and its scores for all.
  void Add(Ids own, std::span<const float> scores);

  size_t rows() const { return rows_.size(); }

  // By maximum likelihood. There must be a row.
  Calibration Fit(bool independent) const;

 private:
  struct Tag {
    float score;
    // How many tags it stands for.
    float count;
    bool own;
  };
  struct Row {
    float best;
    std::vector<Tag> tags;
  };

  float FitSoftmax() const;
  Calibration FitSigmoid() const;
  float BestThreshold(const Calibration& calibration) const;

  std::vector<Row> rows_;
  std::vector<float> ranked_;
};

}  // namespace rowhouse

#endif  // MODELS_CALIBRATION_H_
