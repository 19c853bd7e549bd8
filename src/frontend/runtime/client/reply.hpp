// Results of any length, which CUDA returns in memory of its own.
#pragma once

#include <stdlib.h>

#include "client.hpp"

namespace gpusim::client {

/// Valid until this thread next fetches the same thing about the same object. A NUL follows it.
struct Reply {
  const char* operation;
  const void* object;
  char* bytes;
  size_t size;
  size_t room;
  Reply* next;
};

inline Reply& reply_for(const char* operation, const void* object) {
  constexpr size_t kBuckets = 251;
  static thread_local Reply* buckets[kBuckets];
  Reply*& first = buckets[address_of(object) % kBuckets];
  for (Reply* reply = first; reply != nullptr; reply = reply->next) {
    if (reply->object == object && strcmp(reply->operation, operation) == 0) {
      return *reply;
    }
  }
  return *(first = new Reply{operation, object, static_cast<char*>(calloc(1, 1)), 0, 0, first});
}

/// Calls a handler that takes the object and then a Reply.
inline cudaError_t fetch(const char* api, const char* operation, const void* object,
                         Reply*& result) {
  Reply& reply = *(result = &reply_for(operation, object));
  while (true) {
    const cudaError_t error =
        call(api, operation, object, items(reply.bytes, reply.room), out(&reply.size));
    if (error != cudaSuccess) {
      return error;
    }
    if (reply.size <= reply.room) {
      reply.bytes[reply.size] = '\0';
      return cudaSuccess;
    }
    char* const larger = static_cast<char*>(realloc(reply.bytes, reply.size + 1));
    if (larger == nullptr) {
      return fail(api, cudaErrorMemoryAllocation);
    }
    reply.bytes = larger;
    reply.room = reply.size;
  }
}

}  // namespace gpusim::client
