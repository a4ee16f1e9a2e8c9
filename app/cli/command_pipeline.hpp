#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "app/cli/command.hpp"
#include "app/model/command_run.hpp"
#include "core/sinks/listen_address.hpp"
#include "core/sinks/outputs.hpp"

namespace rangeline {

namespace ui {
class Session;
}

/// The option --serve. `into` must outlive it.
Option serve_option(std::optional<ListenAddress>& into);

/// Whether the default CSV is to be left out, because it would scroll the page's address off the
/// terminal.
bool rows_would_hide_address(const std::optional<ListenAddress>& serve);

/// The pipeline of `scan` or `measure`, which Ctrl-C stops. With --serve it also has the web page,
/// whose Session is attached to the command's run. Without, the methods for the page do nothing.
///
/// Call serve(), then show() for each result, then end_ranging(), and last finish().
class CommandPipeline {
 public:
  /// Takes the page's port, and then opens the source. `written` are the command's output files.
  /// Snapshots and recordings from the page go beside the first of them. The page saves to
  /// `saved_rig`, or else to the file of --rig. Throws Error.
  CommandPipeline(PipelineOptions options, const std::optional<ListenAddress>& serve,
                  const std::vector<std::filesystem::path>& written,
                  const std::optional<std::filesystem::path>& saved_rig = std::nullopt);
  CommandPipeline(const CommandPipeline&) = delete;
  CommandPipeline& operator=(const CommandPipeline&) = delete;
  ~CommandPipeline();

  [[nodiscard]] Pipeline& pipeline() const { return *source_.pipeline; }
  /// These name no rig file if the file is yet to be made from the page.
  [[nodiscard]] const PipelineOptions& options() const { return options_; }
  [[nodiscard]] bool is_served() const { return page_ != nullptr; }
  /// Whether the simulator stands in for a camera, and so runs in real time and never ends.
  [[nodiscard]] bool simulates_camera() const;
  /// Returns the page's session, or null. See ui::Session for what the command may use of it.
  [[nodiscard]] ui::Session* session() const;
  /// Returns empty outputs whose messages go to standard error and to the page.
  [[nodiscard]] Outputs make_outputs() const;

  /// Starts to answer requests, and prints the address. It fills in the run's source, folder and
  /// rig file. `measuring` goes into every result's rig.
  void serve(ui::CommandRun run, const std::optional<Measuring>& measuring = std::nullopt);
  void show(Result result) const;
  /// Makes the page blank its ranges.
  void end_ranging() const;
  /// If a file has been ranged to its end, this lets the page play it again until Ctrl-C.
  void replay_until_interrupted() const;
  /// Closes the page, completes its recording, and says if edits have not been saved. Returns false
  /// if a recording failed. The destructor calls it too.
  bool finish();

 private:
  struct Page;

  PipelineOptions options_;
  std::unique_ptr<Page> page_;
  ui::OpenedSource source_;
  std::optional<std::stop_callback<std::function<void()>>> on_interrupt_;
};

}  // namespace rangeline
