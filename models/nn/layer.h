// A layer takes a slice of a batch forward, and then its gradient back. Values pass between layers
// as a row for each example. A layer owns no large memory: it borrows from the slice's scratch, and
// remembers only where things are. So a layer is cheap to make, and may be made of other layers.
#ifndef MODELS_NN_LAYER_H_
#define MODELS_NN_LAYER_H_

#include <cstddef>
#include <memory>
#include <span>

#include "models/model.h"
#include "models/nn/architecture.h"
#include "models/nn/scratch.h"

namespace rowhouse {

// Examples that go through the layers together.
struct Slice {
  size_t rows = 0;
  // All of the network's tables.
  std::span<const TableView> parameters{};
  // Whether Backward may follow.
  bool training = false;
  Scratch& scratch;
  // For oneDNN.
  uint32_t threads = 1;
  // The slice's fraction of the batch's examples.
  float share = 1;

  // The same, with memory that is given back sooner.
  Slice With(Scratch& other) const { return {rows, parameters, training, other, threads, share}; }
};

// What Backward is to work out. A span is empty if it is not wanted.
struct Wanted {
  // By table. The layer overwrites its own with the sum over the slice.
  std::span<Gradient> gradients{};
  // Whether those may leave out rows of zeros, and list the others in their keys.
  bool names_rows = false;
  // By example. The layer adds the squared length of that example's gradient for its tables.
  std::span<double> squares{};
  bool input_gradient = true;
};

// Makes room for the gradient of a whole table.
inline float* Whole(Gradient& gradient, size_t size) {
  gradient.keys.clear();
  gradient.values.resize(size);
  return gradient.values.data();
}

class Layer {
 public:
  virtual ~Layer() = default;

  // Returns the output. It may be `input` itself, overwritten, and the next layer may do the same.
  virtual float* Forward(const Slice& slice, float* input) = 0;

  // Takes the gradient of the last Forward's output, which it may overwrite, and returns that of
  // its input, if wanted. It may be called more than once.
  virtual float* Backward(const Slice& slice, float* gradient, const Wanted& wanted) = 0;
};

// The spec must outlive the layer.
//
// A dense layer skips inputs that are zero, and gives them a gradient of zero. That is right for
// the first layer, and after a ReLU or its average, and it may stand nowhere else.
std::unique_ptr<Layer> NewDense(const LayerSpec& spec);
std::unique_ptr<Layer> NewRelu(const LayerSpec& spec);
std::unique_ptr<Layer> NewConvolution(const LayerSpec& spec);
std::unique_ptr<Layer> NewPool(const LayerSpec& spec);
// In training it normalises by the slice's own statistics, and gives the running ones the slice's
// share of (running - own) for a gradient. It cannot give an example's square.
std::unique_ptr<Layer> NewBatchNorm(const LayerSpec& spec);
std::unique_ptr<Layer> NewResidual(const LayerSpec& spec);

// The layers one after another.
std::unique_ptr<Layer> NewSequence(std::span<const LayerSpec> specs);

}  // namespace rowhouse

#endif  // MODELS_NN_LAYER_H_
