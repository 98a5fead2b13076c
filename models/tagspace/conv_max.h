// The convolution and the maximum over positions, as one kernel. Nearly all of the time of training
// and of tagging is spent here.
//
// Goals: few multiplications; no positions x filters matrix; scratch memory that does not grow with
// a text's length; a result that depends on nothing but the text and the weights.
// Non-goals: the last bits of a plain sum of products (they agree to about 1e-6 of the largest
// result), and equal bits on different instruction sets.
//
// It is Winograd's F(4, 5): a tile of 4 neighbouring positions under 5 taps takes 8 products in
// place of 20. Words and filters are each transformed into their values at 8 points, these are
// multiplied point by point and summed over the components, and the 8 sums are transformed into the
// 4 results. A window is filled up with zero taps to whole segments of 5, and further segments
// count as further components; both are called channels.
#ifndef MODELS_TAGSPACE_CONV_MAX_H_
#define MODELS_TAGSPACE_CONV_MAX_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/tagspace/conv_shape.h"
#include "models/text/id_lists.h"
#include "ps/base/floats.h"

namespace rowhouse {

class ConvMax {
 public:
  explicit ConvMax(const ConvShape& shape);

  // A text is one or more indices into `words`, the embeddings. `filters` has a filter to a row.
  // The filters are transformed once a call, so give several texts at a time.
  void Run(const float* filters, std::span<const float* const> words, std::span<const Ids> texts);

  // For a text of the last Run: each filter's largest result, and the position that gave it.
  const float* maxima(size_t text) const { return &maxima_[text * stride_]; }
  const int32_t* winners(size_t text) const { return &winners_[text * stride_]; }

  // Public only so that the kernel's version for each instruction set can use them.
  struct Tile {
    Ids text;
    size_t position;  // the first
    float* maxima;
    int32_t* winners;
  };
  struct Scratch {
    Floats zeros;    // the embedding of padding
    Floats inputs;   // [tile][point][channel]
    Floats columns;  // a block of filters, transposed: [column][filter]
    Floats filters;  // that block, transformed: [point][channel][filter]
  };

 private:
  ConvShape shape_;
  size_t stride_;
  size_t most_tiles_;
  std::vector<Tile> tiles_;
  Scratch scratch_;
  Floats maxima_;
  std::vector<int32_t, CacheLineAllocator<int32_t>> winners_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CONV_MAX_H_
