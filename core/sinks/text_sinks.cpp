// The files of the three text outputs: CSV, JSON Lines and the summary.
#include "core/files/atomic_file.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sinks/text_formats.hpp"

namespace rangeline {
namespace {

/// Writes one line of text for each scan, to a file that grows in place.
class LinePerScanSink : public Sink {
 public:
  using AddScan = void (*)(TextBuffer&, const Result&);

  LinePerScanSink(const std::filesystem::path& path, AddScan add_scan)
      : file_(path), add_scan_(add_scan) {}

  void write(const Result& result) override {
    add_scan_(text_, result);
    file_.append_records(text_.text());
    text_.clear();
    file_.publish();
  }

  void finish() override { file_.commit(); }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  AtomicFile file_;
  AddScan add_scan_;
  TextBuffer text_;
};

/// Writes the header with the first scan, because that scan shows whether a guard column is needed.
class CsvSink : public Sink {
 public:
  CsvSink(const std::filesystem::path& path, bool grows_in_place)
      : file_(path), grows_in_place_(grows_in_place) {}

  void write(const Result& result) override {
    text_.clear();
    if (!with_guard_) text_.add(csv_header(with_guard_.emplace(result.scan.guard.has_value())));
    add_csv_rows(text_, result.scan, *with_guard_);
    file_.append_records(text_.text());
    if (grows_in_place_) file_.publish();
  }

  void finish() override {
    if (!with_guard_) file_.append_records(csv_header(false));
    file_.commit();
  }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  AtomicFile file_;
  bool grows_in_place_;
  std::optional<bool> with_guard_;  ///< Empty until the header is written.
  TextBuffer text_;
};

}  // namespace

std::unique_ptr<Sink> open_csv_sink(const std::filesystem::path& path, bool grows_in_place) {
  return std::make_unique<CsvSink>(path, grows_in_place);
}

std::unique_ptr<Sink> open_jsonl_sink(const std::filesystem::path& path) {
  return std::make_unique<LinePerScanSink>(path, add_json_line);
}

std::unique_ptr<Sink> open_summary_sink(const std::filesystem::path& path) {
  return std::make_unique<LinePerScanSink>(path, add_summary_line);
}

}  // namespace rangeline
