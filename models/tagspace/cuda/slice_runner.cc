#include "models/tagspace/cuda/slice_runner.h"

#include <algorithm>

#include "models/tagspace/pooled_loss.h"
#include "ps/table/vector_math.h"

namespace rowhouse::cuda {
namespace {

uint32_t BlocksFor(size_t items, size_t per_block) { return (items + per_block - 1) / per_block; }
uint32_t RoundUp(size_t size, uint32_t step) { return BlocksFor(size, step) * step; }

}  // namespace

SliceRunner::SliceRunner(const Gpu& gpu, const TagSpaceConfig& config, size_t slice_floats)
    : slice_floats_(slice_floats),
      args_(),
      device_parameters_(gpu, Buffer::Kind::kDevice),
      device_(gpu, Buffer::Kind::kDevice),
      pinned_(gpu, Buffer::Kind::kPinned),
      stream_(gpu) {
  args_.emb_dim = config.emb_dim;
  args_.window = config.win_size;
  args_.filters = config.hid_dim;
  args_.padded_filters = RoundUp(config.hid_dim, kConvThreads);
  args_.tag_count = config.tags;
  args_.loss = config.loss;
  args_.margin = config.margin;
  args_.softmax_scale = PooledLoss::kSoftmaxScale;
}

void SliceRunner::Upload(const StagedParameters& parameters) {
  device_parameters_.Reserve(parameters.bytes);
  stream_.Upload(parameters.buffer, device_parameters_, 0, parameters.bytes);
  const auto table = [&](size_t t) { return device_parameters_[parameters.tables[t]]; };
  args_.text_emb = table(TagSpace::kTextEmb);
  args_.tag_emb = table(TagSpace::kTagEmb);
  args_.conv_w = table(TagSpace::kConvW);
  args_.conv_b = table(TagSpace::kConvB);
  args_.fc_w = table(TagSpace::kFcW);
  args_.fc_b = table(TagSpace::kFcB);
}

size_t SliceRunner::Start(const PreparedBatch& batch, size_t first, size_t end) {
  end = Cut(batch, first, end);
  args_.example_weight = 1 / static_cast<float>(batch.texts.size());
  Allocate();
  Stage(batch.texts, first);
  stream_.Upload(pinned_, device_, 0, results_begin_);
  LaunchKernels();
  stream_.Download(device_, pinned_, results_begin_, results_end_);
  return end;
}

size_t SliceRunner::Cut(const PreparedBatch& batch, size_t first, size_t end) {
  texts_.clear();
  tag_slots_.clear();
  longest_text_ = 0;
  size_t places = 0;
  const auto floats = [&] {
    return 3 * texts_.size() * args_.filters + (2 * places + tag_slots_.size()) * args_.emb_dim;
  };
  for (; first < end && floats() < slice_floats_; ++first) {
    Text& text = texts_.emplace_back();
    text.first_place = places;
    text.words = batch.texts[first].size();
    text.first_candidate = tag_slots_.size();
    text.own_tags = batch.loss.AppendCandidates(first, tag_slots_);
    text.candidates = tag_slots_.size() - text.first_candidate;
    places += RoundUp(size_t{text.words} + args_.window - 1, kPlaceAlignment);
    longest_text_ = std::max(longest_text_, text.words);
  }
  args_.text_count = texts_.size();
  args_.place_count = places + kSparePlaces;
  return first;
}

void SliceRunner::Allocate() {
  const size_t emb_dim = args_.emb_dim;
  const size_t filters = args_.filters;
  const size_t texts = args_.text_count;
  const size_t places = args_.place_count;
  const size_t candidates = tag_slots_.size();
  const auto lay_out = [&] {
    Layout layout;
    const auto add = [&]<typename T>(T*& array, size_t count) {
      const Region<T> region = layout.Add<T>(count);
      if (layout.bytes() <= device_.capacity()) array = device_[region];
    };
    add(args_.texts, texts);
    add(args_.word_slots, places);
    add(args_.tag_slots, candidates);
    results_begin_ = layout.bytes();
    add(args_.scores, texts);
    add(args_.slopes, candidates);
    add(args_.tag_gradients, candidates * emb_dim);
    add(args_.word_gradients, places * emb_dim);
    add(args_.conv_w_gradient, filters * args_.window * emb_dim);
    add(args_.conv_b_gradient, filters);
    add(args_.fc_w_gradient, emb_dim * filters);
    add(args_.fc_b_gradient, emb_dim);
    results_end_ = layout.bytes();
    add(args_.inputs, emb_dim * places);
    add(args_.columns, args_.window * emb_dim * args_.padded_filters);
    add(args_.hidden, texts * filters);
    add(args_.winners, texts * filters);
    add(args_.maxima_gradients, texts * filters);
    add(args_.vector_gradients, texts * emb_dim);
    add(args_.cosines, candidates);
    add(args_.inverse_lengths, candidates);
    return layout.bytes();
  };
  if (const size_t bytes = lay_out(); bytes > device_.capacity()) {
    device_.Reserve(bytes);
    lay_out();
  }
  pinned_.Reserve(results_end_);
}

void SliceRunner::Stage(const IdLists& texts, size_t first) {
  std::ranges::copy(texts_, OnHost(args_.texts));
  std::ranges::copy(tag_slots_, OnHost(args_.tag_slots));
  uint32_t* const slots = OnHost(args_.word_slots);
  std::fill_n(slots, args_.place_count, kPadding);
  for (size_t i = 0; i < texts_.size(); ++i) {
    std::ranges::copy(texts[first + i], slots + texts_[i].first_place + args_.window / 2);
  }
}

void SliceRunner::LaunchKernels() {
  // Enough blocks to fill a large GPU; beyond that, each loops.
  constexpr uint32_t kEnoughBlocks = 4096;
  const size_t columns = size_t{args_.window} * args_.emb_dim * args_.padded_filters;
  const uint32_t lay_out_blocks =
      BlocksFor(std::max<size_t>(args_.place_count, columns), kLayOutThreads);
  const uint32_t word_blocks = std::clamp(BlocksFor(longest_text_, kWordThreads / kWarpSize), 1U,
                                          std::max(8U, kEnoughBlocks / args_.text_count));
  stream_.Launch(Kernel::kLayOut, {std::min(lay_out_blocks, kEnoughBlocks)}, args_);
  stream_.Launch(Kernel::kConvMax, {args_.text_count, args_.padded_filters / kConvThreads}, args_);
  stream_.Launch(Kernel::kTextLoss, {args_.text_count}, args_);
  stream_.Launch(Kernel::kWordGradients, {args_.text_count, word_blocks}, args_);
  stream_.Launch(
      Kernel::kDenseGradients,
      {BlocksFor(args_.filters, kWarpSize), args_.emb_dim, BlocksFor(args_.window, kSegmentTaps)},
      args_);
}

void SliceRunner::Finish(const BatchResult& result) {
  stream_.Wait();
  const TextScore* const scores = OnHost(args_.scores);
  bool has_gradient = false;
  for (size_t i = 0; i < texts_.size(); ++i) {
    result.score += {.examples = 1, .loss = scores[i].loss, .correct = scores[i].correct};
    if (scores[i].has_gradient == 0) continue;
    has_gradient = true;
    AddRows(texts_[i], result);
  }
  if (has_gradient) AddDense(result);
}

// As on the CPU, a row that nothing reached is left out, so that no optimiser moves it.
void SliceRunner::AddRows(const Text& text, const BatchResult& result) const {
  const size_t emb_dim = args_.emb_dim;
  const float* const slopes = OnHost(args_.slopes);
  const float* const tag_rows = OnHost(args_.tag_gradients);
  for (size_t i = text.first_candidate; i < text.first_candidate + text.candidates; ++i) {
    if (slopes[i] == 0) continue;
    Accumulate(1, {tag_rows + i * emb_dim, emb_dim}, result.tags.Row(tag_slots_[i]));
  }

  const size_t first = text.first_place + args_.window / 2;
  const uint32_t* const slots = OnHost(args_.word_slots) + first;
  const float* const rows = OnHost(args_.word_gradients) + first * emb_dim;
  const auto is_zero = [&](size_t word) {
    return std::all_of(rows + word * emb_dim, rows + (word + 1) * emb_dim,
                       [](float value) { return value == 0; });
  };
  // A run of neighbouring words at a time.
  for (size_t begin = 0, end = 0; begin < text.words; begin = ++end) {
    while (end < text.words && !is_zero(end)) ++end;
    const auto places = result.words.Places({slots + begin, end - begin});
    AccumulateRows(1, rows + begin * emb_dim, emb_dim, places,
                   result.gradients[TagSpace::kTextEmb].values.data());
  }
}

void SliceRunner::AddDense(const BatchResult& result) const {
  const auto add = [&](size_t table, const float* on_device, size_t size) {
    const float* const values = OnHost(on_device);
    Floats& sum = result.gradients[table].values;
    if (!sum.empty()) return Accumulate(1, {values, size}, sum.data());
    sum.resize(size);
    std::copy_n(values, size, sum.data());
  };
  const size_t emb_dim = args_.emb_dim;
  add(TagSpace::kConvW, args_.conv_w_gradient, emb_dim * args_.window * args_.filters);
  add(TagSpace::kConvB, args_.conv_b_gradient, args_.filters);
  add(TagSpace::kFcW, args_.fc_w_gradient, emb_dim * args_.filters);
  add(TagSpace::kFcB, args_.fc_b_gradient, emb_dim);
}

}  // namespace rowhouse::cuda
