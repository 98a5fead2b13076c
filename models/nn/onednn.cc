#include "models/nn/onednn.h"

#include <unordered_map>

#include "ps/base/floats.h"

// From <omp.h>, which only the compiler that owns the runtime can find.
extern "C" void omp_set_num_threads(int threads);  // NOLINT(readability-identifier-naming)

namespace rowhouse::onednn {
namespace {

using Tag = dnnl::memory::format_tag;

struct Context {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  // For one primitive at a time. It is not lent by Scratch, where every array that took a turn at
  // this would keep the size of the largest.
  Floats working_memory;
};

Context& ThreadContext() {
  thread_local Context context;
  return context;
}

// Asks what a typical convolution would like, which depends on the width of the vectors.
Tag PreferredBlocks() {
  const dnnl::memory::dims sizes{64, 64, 16, 16};
  const dnnl::memory::dims ones{1, 1};
  const Layout any = FloatLayout(sizes, Tag::any);
  const auto description = Describe<dnnl::convolution_forward>(
      std::tuple(dnnl::prop_kind::forward_training, dnnl::algorithm::convolution_direct, any,
                 FloatLayout({64, 64, 3, 3}, Tag::any), any, ones, ones, ones),
      /*may_fail=*/false);
  for (const Tag tag : {Tag::nChw16c, Tag::nChw8c}) {
    if (description.dst_desc() == FloatLayout(sizes, tag)) return tag;
  }
  return Tag::nchw;
}

Tag TagOf(ValueOrder order) {
  if (order == ValueOrder::kChannelsLast) return Tag::nhwc;
  if (order == ValueOrder::kPlanes) return Tag::nchw;
  static const Tag kBlocks = PreferredBlocks();
  return kBlocks;
}

}  // namespace

const dnnl::engine& Engine() { return ThreadContext().engine; }

// Left alone, oneDNN starts an OpenMP thread for each core, and its sums depend on their
// number.
void UseThreads(uint32_t threads) { omp_set_num_threads(static_cast<int>(threads)); }

dnnl::primitive_attr Attributes() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

Layout FloatLayout(const dnnl::memory::dims& sizes, dnnl::memory::format_tag order) {
  return {sizes, dnnl::memory::data_type::f32, order};
}

Layout ImageLayout(size_t rows, const Extent& extent) {
  return FloatLayout({static_cast<int64_t>(rows), extent.channels, extent.height, extent.width},
                     TagOf(extent.order));
}

Operation::Operation(const dnnl::primitive_desc_base& description)
    : primitive_(description.get()), scratch_(description.scratchpad_desc()) {}

void Operation::Run(std::initializer_list<Argument> arguments) const {
  Context& context = ThreadContext();
  Floats& memory = context.working_memory;
  if (const size_t floats = scratch_.get_size() / sizeof(float) + 1; memory.size() < floats) {
    memory.clear();  // or growing would copy it
    memory.resize(floats);
  }
  std::unordered_map<int, dnnl::memory> memories;
  const auto add = [&](const Argument& argument) {
    if (argument.layout.is_zero()) return;
    memories.try_emplace(argument.role, argument.layout, context.engine,
                         const_cast<void*>(argument.values));
  };
  for (const Argument& argument : arguments) add(argument);
  add({DNNL_ARG_SCRATCHPAD, scratch_, memory.data()});
  primitive_.execute(context.stream, memories);
  context.stream.wait();
}

Reorder::Reorder(const Layout& from, const Layout& to)
    : from_(from),
      to_(to),
      operation_(dnnl::reorder::primitive_desc(Engine(), from, Engine(), to, Attributes())) {}

void Reorder::Run(const void* from, void* to) const {
  operation_.Run({{DNNL_ARG_FROM, from_, from}, {DNNL_ARG_TO, to_, to}});
}

}  // namespace rowhouse::onednn
