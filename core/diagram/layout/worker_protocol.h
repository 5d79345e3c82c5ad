#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// What Passlens and `passlens-layout` say to each other over the socket that is the worker's standard input.
// A message is a count followed by that many 32-bit integers. A request holds the number of nodes, then a
// `WorkerNode` for each, then any number of `WorkerEdge`; the reply holds the x of each node's centre.
namespace passlens::diagram {

using WorkerMessage = std::vector<std::int32_t>;

struct WorkerNode {
  std::int32_t width;
  std::int32_t inputs;
  std::int32_t outputs;
};

struct WorkerEdge {
  std::int32_t from;
  std::int32_t from_port;
  std::int32_t to;
  std::int32_t to_port;
  std::int32_t weight;
};

inline bool send_message(int socket, WorkerMessage message) {
  message.insert(message.begin(), static_cast<std::int32_t>(message.size()));
  for (auto rest = std::as_bytes(std::span(message)); !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest = rest.subspan(sent);
  }
  return true;
}

inline bool receive_integers(int socket, std::span<std::int32_t> integers) {
  for (auto rest = std::as_writable_bytes(integers); !rest.empty();) {
    const ssize_t received = recv(socket, rest.data(), rest.size(), 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) rest = rest.subspan(received);
  }
  return true;
}

/// Nothing if the other side has gone, is too slow for the socket's time limit, or talks nonsense.
inline std::optional<WorkerMessage> receive_message(int socket) {
  constexpr std::int32_t kLongestMessage = 1 << 20;
  std::int32_t count = 0;
  if (!receive_integers(socket, {&count, 1}) || count < 0 || count > kLongestMessage) return std::nullopt;
  WorkerMessage message(count);
  if (!receive_integers(socket, message)) return std::nullopt;
  return message;
}

}  // namespace passlens::diagram
