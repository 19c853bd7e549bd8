#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/parsed_code.hpp"
#include "explain/question.hpp"
#include "explain/warp_access.hpp"

namespace gpusim::explain {

/// A question's code, parsed, and one of its accesses. Every fault is an InputError with a caret
/// under its place.
class Snippet {
 public:
  /// The access, as far as a remedy can rewrite it.
  struct Access {
    Span span;
    const Array* array = nullptr;  ///< Null for a bare index.
    /// Those of the array, or the one of a pointer. None if its address has terms from elsewhere.
    std::vector<Expression> subscripts;
    const Member* member = nullptr;
    bool is_plain = false;  ///< The subscripts are the array's own.
    bool is_recast = false;
    unsigned element_bytes = 0;  ///< What the last subscript counts.
    unsigned bytes = 0;
  };

  struct Matrix {
    std::string declaration;  ///< On one printable line.
    unsigned element_bytes = 0;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
  };

  /// For code whose last array has two dimensions.
  static Matrix last_matrix(const std::string& code, const std::vector<std::string>& definitions);

  /// Parses the code, and chooses none of its accesses yet.
  explicit Snippet(AccessQuestion question);
  // The spans refer to the text of this object's own question.
  Snippet(const Snippet&) = delete;
  Snippet& operator=(const Snippet&) = delete;

  /// The numbers, from 1, of the accesses that the question may mean. There is at least one.
  std::vector<unsigned> candidates() const;
  /// "store tile[y][x]", with its function if the code has several.
  std::string describe(unsigned number) const;
  /// The functions below are about this access.
  void choose(unsigned number);

  /// With its macros expanded, and with the chosen access's number and kind.
  const AccessQuestion& question() const { return question_; }
  const Access& access() const { return access_; }
  /// The bytes of each of the array's rows; 0 if it has one dimension.
  std::int64_t row_bytes() const;
  /// What one warp of the block does.
  WarpAccess run(unsigned warp) const;
  AccessCost block_cost(const Hardware& hardware) const;
  /// The array's declaration, if there is one, and the access, each on one printable line.
  std::vector<std::string> lines_of_code() const;
  /// What had to be assumed or left out, in sentences.
  std::vector<std::string> assumptions() const;

 private:
  const CodeAccess& access_numbered(unsigned number) const;
  void check_known();
  void choose_width();
  std::int64_t index_of(const Step& step, const ThreadValues& thread) const;
  Address address_of(const ThreadValues& thread) const;

  AccessQuestion question_;
  std::string asked_kind_;
  ParsedCode code_;
  const CodeAccess* chosen_ = nullptr;
  std::vector<std::size_t> needed_;
  Access access_;
};

}  // namespace gpusim::explain
