#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace rangeline {

/// Converts text to UTF-8 with "\n" line endings, as decode_text() does, but takes it in pieces:
/// from a pipe, or from a file that is too large to hold in memory.
class LineDecoder {
 public:
  /// `origin` names the text in messages.
  explicit LineDecoder(std::string origin) : origin_(std::move(origin)) {}

  /// Takes the next bytes, and returns the lines that they complete, each with its "\n". Throws
  /// Error for binary data, and for a line of over a megabyte.
  std::string add(std::string_view bytes);
  /// Call this at the end of the text. It returns whatever add() has not returned yet, whose last
  /// line may lack its "\n".
  std::string finish();

 private:
  void convert(bool is_last);

  std::string origin_;
  std::shared_ptr<UConverter> converter_;  ///< Null until the encoding is known.
  std::string bytes_;                      ///< Not yet converted.
  std::string text_;                       ///< In UTF-8, and not yet returned.
  bool follows_carriage_return_ = false;
};

}  // namespace rangeline
