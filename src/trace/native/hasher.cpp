#include "trace/native/hasher.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gpusim {

struct Hasher::State {
  XXH3_state_t xxh;
};

Fingerprint fingerprint_of(ByteView bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Hasher::Hasher() : state_(std::make_unique<State>()) {
  XXH3_128bits_reset(&state_->xxh);
}

Hasher::~Hasher() = default;

void Hasher::add(ByteView bytes) {
  XXH3_128bits_update(&state_->xxh, bytes.data(), bytes.size());
}

Fingerprint Hasher::take() {
  const XXH128_hash_t hash = XXH3_128bits_digest(&state_->xxh);
  XXH3_128bits_reset(&state_->xxh);
  return {hash.low64, hash.high64};
}

}  // namespace gpusim
