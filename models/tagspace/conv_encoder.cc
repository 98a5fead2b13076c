#include "models/tagspace/conv_encoder.h"

#include <algorithm>

#include "models/tagspace/dense_math.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

float* ZeroIfEmpty(Floats& gradient, size_t size) {
  if (gradient.empty()) gradient.assign(size, 0);
  return gradient.data();
}

}  // namespace

ConvEncoder::ConvEncoder(const TagSpaceConfig& config)
    : shape_{.emb_dim = config.emb_dim, .window = config.win_size, .filters = config.hid_dim},
      conv_max_(shape_) {}

void ConvEncoder::Forward(const Weights& weights, std::span<const Ids> texts) {
  weights_ = weights;
  texts_ = texts;
  hidden_.resize(texts.size() * shape_.filters);
  vectors_.resize(texts.size() * shape_.emb_dim);
  conv_max_.Run(weights.conv_w, weights.words, texts);
  for (size_t text = 0; text < texts.size(); ++text) {
    float* const hidden = &hidden_[text * shape_.filters];
    float* const vector = &vectors_[text * shape_.emb_dim];
    TanhOfSum(conv_max_.maxima(text), weights.conv_b, shape_.filters, hidden);
    MultiplyMatrix(weights.fc_w, shape_.emb_dim, shape_.filters, hidden, vector);
    Accumulate(1, {weights.fc_b, shape_.emb_dim}, vector);
  }
}

void ConvEncoder::Backward(std::span<const uint32_t> active, const float* vector_gradients,
                           const Gradients& gradients) {
  for (size_t first = 0; first < active.size(); first += kMostUnwound) {
    const size_t count = std::min(kMostUnwound, active.size() - first);
    std::array<ConvTrace, kMostUnwound> traces;
    for (size_t i = 0; i < count; ++i) {
      const size_t text = active[first + i];
      BackwardToMaxima(text, vector_gradients + text * shape_.emb_dim, gradients,
                       unwound_[i].maxima_gradient);
      traces[i] = Unwind(text, unwound_[i]);
      BackwardToWords(traces[i], unwound_[i].slots, gradients.words);
    }
    AddFilterGradient(shape_, std::span(traces).first(count), gradients.conv_w);
  }
}

void ConvEncoder::BackwardToMaxima(size_t text, const float* vector_gradient,
                                   const Gradients& gradients, Floats& maxima_gradient) const {
  const size_t emb_dim = shape_.emb_dim;
  const size_t filters = shape_.filters;
  Accumulate(1, {vector_gradient, emb_dim}, ZeroIfEmpty(gradients.fc_b, emb_dim));
  float* const fc_w = ZeroIfEmpty(gradients.fc_w, emb_dim * filters);
  for (size_t row = 0; row < emb_dim; ++row) {
    Accumulate(vector_gradient[row], {hidden(text), filters}, fc_w + row * filters);
  }
  maxima_gradient.resize(filters);
  CombineRows(weights_.fc_w, emb_dim, filters, vector_gradient, maxima_gradient.data());
  TanhBackward(hidden(text), filters, maxima_gradient.data());
  Accumulate(1, {maxima_gradient.data(), filters}, ZeroIfEmpty(gradients.conv_b, filters));
}

// Lays out the padded text. Of one that is longer than its winning windows together, it lays out
// just those, end to end, so that neither memory nor time grows with the length.
ConvTrace ConvEncoder::Unwind(size_t text, Unwound& unwound) const {
  const Ids words = texts_[text];
  const auto add_places = [&](size_t first, size_t count) {
    for (size_t place = first; place < first + count; ++place) {
      const size_t word = place - shape_.left_padding();  // huge if left of the text
      unwound.slots.push_back(word < words.size() ? words[word] : kPadding);
    }
  };
  unwound.slots.clear();
  const int32_t* winners = conv_max_.winners(text);
  if (words.size() <= shape_.filters * shape_.window) {
    add_places(0, words.size() + shape_.window - 1);
  } else {
    unwound.winners.clear();
    for (size_t filter = 0; filter < shape_.filters; ++filter) {
      unwound.winners.push_back(static_cast<int32_t>(unwound.slots.size()));
      add_places(winners[filter], shape_.window);
    }
    winners = unwound.winners.data();
  }
  unwound.padded.assign(unwound.slots.size() * shape_.emb_dim, 0);
  for (size_t place = 0; place < unwound.slots.size(); ++place) {
    if (unwound.slots[place] == kPadding) continue;
    std::copy_n(weights_.words[unwound.slots[place]], shape_.emb_dim,
                &unwound.padded[place * shape_.emb_dim]);
  }
  return {unwound.padded.data(), unwound.slots.size(), winners, unwound.maxima_gradient.data()};
}

void ConvEncoder::BackwardToWords(const ConvTrace& trace, Ids slots, RowGradients& words) {
  ComputeInputGradient(shape_, weights_.conv_w, trace, scratch_, padded_gradient_);
  for (size_t place = 0; place < slots.size(); ++place) {
    const std::span row(&padded_gradient_[place * shape_.emb_dim], shape_.emb_dim);
    const bool in_no_winner = std::ranges::all_of(row, [](float value) { return value == 0; });
    if (slots[place] == kPadding || in_no_winner) continue;
    Accumulate(1, row, words.Row(slots[place]));
  }
}

}  // namespace rowhouse
