#include "models/tagspace/config.h"

#include <string_view>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

void CheckSize(std::string_view flag, uint32_t size, uint32_t most) {
  if (size < 1 || size > most) Fail<InputError>("${}={}: must be from 1 to {}", flag, size, most);
}

}  // namespace

void TagSpaceConfig::Validate() const {
  if (words < 1) Fail<InputError>("the vocabulary has no words; check $vocab_text_path");
  if (tags < 2) {
    Fail<InputError>("{}: a tagger needs two tags or more; check the data and $vocab_tag_path",
                     tags == 1 ? "there is only one tag" : "there are no tags");
  }
  if (has_axes() && (tags > kMostEmbDim || emb_dim != tags)) {
    Fail<InputError>(
        "this $loss gives each tag an axis, and so takes {} tags at most; for {}, train from "
        "nothing with $loss=hardest",
        kMostEmbDim, tags);
  }
  if (is_weighted() && encoder != Encoder::kBag)
    Fail<InputError>(
        "$subwords, $idf and the losses with an axis for each tag are for $encoder=bag");
  CheckSize("emb_dim", emb_dim, kMostEmbDim);
  CheckSize("hid_dim", hid_dim, kMostHidDim);
  CheckSize("win_size", win_size, kMostWinSize);
  if (uint64_t{win_size} * emb_dim * hid_dim > kMostConvWeights) {
    Fail<InputError>("$win_size={} $emb_dim={} $hid_dim={}: their product must be at most {}",
                     win_size, emb_dim, hid_dim, kMostConvWeights);
  }
  CheckSize("ngrams", ngrams, kMostNgrams);
  if (ngrams > 1 && encoder != Encoder::kBag) {
    Fail<InputError>("$ngrams={}: that is for $encoder=bag; the convolution has $win_size", ngrams);
  }
  if (neg_size < 1) Fail<InputError>("$neg_size={}: must be at least 1", neg_size);
  // Two cosines differ by 2 at most. NaN fails both of these tests.
  const bool margin_fits = margin >= 0 && margin <= 2;
  if (!margin_fits) Fail<InputError>("$margin={}: must be from 0 to 2", margin);
  const bool dropout_fits = word_dropout >= 0 && word_dropout < 1;
  if (!dropout_fits) {
    Fail<InputError>("$word_dropout={}: must be at least 0 and below 1", word_dropout);
  }
}

}  // namespace rowhouse
