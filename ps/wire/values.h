// Rows of floats in messages, where they may travel in 16 bits.
#ifndef PS_WIRE_VALUES_H_
#define PS_WIRE_VALUES_H_

#include <span>

#include "ps/base/floats.h"
#include "ps/table/spec.h"
#include "ps/table/vector_math.h"
#include "ps/wire/codec.h"

namespace rowhouse {

inline size_t BytesOfAValue(Precision precision) {
  return precision == Precision::kFloat32 ? sizeof(float) : sizeof(uint16_t);
}

// fill(floats) writes `size` floats; in 32 bits, straight into the message. Only those can have
// states.
template <typename Filler>
Offset<wire::Values> EncodeValues(Builder& builder, Precision precision, size_t size,
                                  const Filler& fill,
                                  Offset<flatbuffers::Vector<float>> states = {}) {
  if (precision == Precision::kFloat32) {
    float* floats = nullptr;
    const auto vector = builder.CreateUninitializedVector(size, &floats);
    fill(floats);
    return wire::CreateValues(builder, vector, {}, states);
  }
  Floats floats(size);
  fill(floats.data());
  uint16_t* halves = nullptr;
  const auto vector = builder.CreateUninitializedVector(size, &halves);
  Narrow(precision, floats, halves);
  return wire::CreateValues(builder, {}, vector);
}

// The floats: in the message, or else in `widened`.
inline std::span<const float> DecodeValues(const wire::Values& values, Precision precision,
                                           Floats& widened) {
  if (precision == Precision::kFloat32) return Elements(values.floats());
  const std::span<const uint16_t> halves = Elements(values.halves());
  widened.resize(halves.size());
  Widen(precision, halves, widened.data());
  return widened;
}

}  // namespace rowhouse

#endif  // PS_WIRE_VALUES_H_
