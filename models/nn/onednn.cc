#include "models/nn/onednn.h"

#include <unordered_map>

#include "models/nn/scratch.h"

// From <omp.h>, which only the compiler that owns the runtime can find.
extern "C" void omp_set_num_threads(int threads);  // NOLINT(readability-identifier-naming)

namespace rowhouse::onednn {
namespace {

struct Context {
  // Debian's oneDNN would start an OpenMP thread for each core, and its sums would depend on their
  // number. The setting is the calling thread's own.
  Context() { omp_set_num_threads(1); }

  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
};

Context& ThreadContext() {
  thread_local Context context;
  return context;
}

}  // namespace

const dnnl::engine& Engine() { return ThreadContext().engine; }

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
                     dnnl::memory::format_tag::nhwc);
}

Operation::Operation(const dnnl::primitive_desc_base& description)
    : primitive_(description.get()), scratch_(description.scratchpad_desc()) {}

void Operation::Run(std::initializer_list<Argument> arguments) const {
  Context& context = ThreadContext();
  Scratch scratch;
  std::unordered_map<int, dnnl::memory> memories;
  const auto add = [&](const Argument& argument) {
    if (argument.layout.is_zero()) return;
    memories.try_emplace(argument.role, argument.layout, context.engine,
                         const_cast<void*>(argument.values));
  };
  for (const Argument& argument : arguments) add(argument);
  add({DNNL_ARG_SCRATCHPAD, scratch_, scratch.Take<std::byte>(scratch_.get_size())});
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
