#include "sweep/digest.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <vector>

namespace gpusim::sweep {

using boost::uuids::name_generator_sha1;

std::string digest_of(std::string_view text) {
  return to_string(name_generator_sha1(boost::uuids::uuid{})(text.data(), text.size()));
}

std::string digest_of(const File& file) {
  std::vector<std::uint8_t> piece(std::size_t{1} << 20);
  boost::uuids::uuid so_far{};
  for (std::uint64_t offset = 0; offset < file.size(); offset += piece.size()) {
    so_far = name_generator_sha1(so_far)(piece.data(), file.read_at(offset, piece));
  }
  return to_string(so_far);
}

bool is_digest(std::string_view text) {
  return text.size() == digest_of("").size() &&
         text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

}  // namespace gpusim::sweep
