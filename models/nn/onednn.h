// What the layers on oneDNN share. Its header is heavy, so only they include this one.
#ifndef MODELS_NN_ONEDNN_H_
#define MODELS_NN_ONEDNN_H_

#include <initializer_list>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <tuple>

#include "models/nn/architecture.h"
#include "models/nn/layer.h"

namespace rowhouse {

namespace onednn {

using Layout = dnnl::memory::desc;

// The calling thread's.
const dnnl::engine& Engine();

// For all that the calling thread makes or runs from now on.
void UseThreads(uint32_t threads);

// For every primitive, so that Run can lend it working memory.
dnnl::primitive_attr Attributes();

// The description of a primitive, which oneDNN 2 and 3 take in different orders. A backward pass
// also needs that of its `forward` one. With `may_fail`, one that oneDNN lacks comes back empty.
template <typename Primitive>
auto Describe(const auto& arguments, bool may_fail, const auto&... forward) {
  using Description = typename Primitive::primitive_desc;
  return std::apply(
      [&](const auto&... each) {
#if DNNL_VERSION_MAJOR >= 3
        return Description(Engine(), each..., forward..., Attributes(), may_fail);
#else
        return Description(typename Primitive::desc(each...), Attributes(), Engine(), forward...,
                           may_fail);
#endif
      },
      arguments);
}

Layout FloatLayout(const dnnl::memory::dims& sizes, dnnl::memory::format_tag order);

// That of values between layers.
Layout ImageLayout(size_t rows, const Extent& extent);

// A primitive, and what it takes to call it.
class Operation {
 public:
  struct Argument {
    int role;  // DNNL_ARG_...
    const Layout& layout;
    const void* values;
  };

  Operation() = default;
  explicit Operation(const dnnl::primitive_desc_base& description);

  void Run(std::initializer_list<Argument> arguments) const;

 private:
  dnnl::primitive primitive_;
  Layout scratch_;
};

// Copies values from one layout to another.
class Reorder {
 public:
  Reorder(const Layout& from, const Layout& to);

  void Run(const void* from, void* to) const;

 private:
  Layout from_;
  Layout to_;
  Operation operation_;
};

// The thread's Plan(spec, slice), to be run before another is asked for. Making one compiles code,
// which takes milliseconds, so it is kept; slices have few sizes.
template <typename Plan>
const Plan& PlanFor(const LayerSpec& spec, const Slice& slice) {
  Engine();  // first, so that it outlives the plans
  UseThreads(slice.threads);
  const std::tuple key(slice.rows, slice.training, slice.threads, spec.kind, spec.input,
                       spec.output, spec.window, spec.stride, spec.has_bias, spec.rectifies);
  thread_local std::map<std::remove_const_t<decltype(key)>, Plan> plans;
  return plans.try_emplace(key, spec, slice).first->second;
}

}  // namespace onednn

}  // namespace rowhouse

#endif  // MODELS_NN_ONEDNN_H_
