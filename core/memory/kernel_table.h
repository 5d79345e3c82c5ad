#pragma once

#include <cstdint>
#include <string_view>

#include "ir/graph.h"

namespace passlens::memory {

/// A set of element types, one bit each.
using TypeSet = std::uint64_t;

constexpr TypeSet type_bit(DataType type) {
  return TypeSet{1} << static_cast<unsigned>(type);
}

/// The size of a C struct in the 64-bit build, and how many of its fields shrink with the pointers.
struct Record {
  int host_bytes = 0;
  int pointers = 0;

  int bytes(int pointer_bytes) const { return host_bytes - pointers * (8 - pointer_bytes); }
};

/// One of TFLite Micro's kernels.
struct Kernel {
  Kind kind = Kind::Custom;
  /// Its method of MicroMutableOpResolver, less "Add".
  std::string_view method;
  /// The types that the operand `typed_input` may have.
  TypeSet types = 0;
  /// The parsed options, and what the kernel allocates when it is initialised.
  Record options{};
  Record state{};
  int typed_input = 0;
};

/// Null if the runtime has none.
const Kernel* find_kernel(Kind kind);
const Kernel* find_kernel(const Operator& op);

/// Whether the kernel may write its result over that input, starting at the same address.
bool may_overwrite(const Graph& graph, const Operator& op, TensorId input);

}  // namespace passlens::memory
