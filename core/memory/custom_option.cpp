#include "memory/custom_option.h"

#include <flatbuffers/flexbuffers.h>

#include <cstring>
#include <vector>

namespace passlens::memory {

std::int64_t custom_count(const Operator& op, const char* name) {
  constexpr std::uint64_t kLargestOptions = 1 << 16;
  constexpr std::int64_t kLargestCount = 1 << 20;
  const std::uint64_t size = op.custom_options.size();
  if (size == 0 || size > kLargestOptions) return 0;
  // The copy is aligned, and its zeros end any key that damage has left open.
  std::vector<std::uint8_t> bytes(size + 8);
  std::memcpy(bytes.data(), op.custom_options.bytes().data(), size);
  std::vector<std::uint8_t> visited;
  if (!flexbuffers::VerifyBuffer(bytes.data(), size, &visited)) return 0;
  const flexbuffers::Map map = flexbuffers::GetRoot(bytes.data(), size).AsMap();
  if (map.Keys().size() != map.size()) return 0;
  const flexbuffers::Reference value = map[name];
  const std::int64_t count = value.IsIntOrUint() ? value.AsInt64() : 0;
  return count >= 0 && count <= kLargestCount ? count : 0;
}

}  // namespace passlens::memory
