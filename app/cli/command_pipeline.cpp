#include "app/cli/command_pipeline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>

#include "app/cli/console.hpp"
#include "app/cli/message_relay.hpp"
#include "app/cli/signals.hpp"
#include "app/web/page_server.hpp"
#include "core/pipeline/feed.hpp"

namespace rangeline {
namespace {

namespace fs = std::filesystem;

/// Whether the path is a regular file, or could become one.
bool is_or_will_be_file(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return path != "-" && (!exists(status) || is_regular_file(status));
}

fs::path folder_beside(const std::vector<fs::path>& written) {
  const auto first = std::ranges::find_if(written, [](const fs::path& path) {
    // A name such as /dev/stdout may lead to a file, but is not in a folder of the user's.
    return is_or_will_be_file(path) && !path.string().starts_with("/dev/std") &&
           !path.string().starts_with("/dev/fd/");
  });
  return first == written.end() ? fs::path() : first->parent_path();
}

/// Whether --rig names a file that the page is to make: its folder exists, but the file does not.
bool is_new_rig_file(const fs::path& file) {
  std::error_code ignored;
  return fs::symlink_status(file, ignored).type() == fs::file_type::not_found &&
         is_directory(fs::absolute(file, ignored).parent_path(), ignored);
}

}  // namespace

Option serve_option(std::optional<ListenAddress>& into) {
  return {"--serve", "[HOST:]PORT",
          "Serves a web page for aiming, tuning and calibrating, and prints its address with a "
          "secret token. Without a host, only this computer can connect. The page saves to the "
          "--rig file, which need not exist yet. The simulator then loops in real time, unless "
          "--frames gives an end.",
          store(into, parse_listen_address)};
}

bool rows_would_hide_address(const std::optional<ListenAddress>& serve) {
  return serve && ::isatty(STDOUT_FILENO) == 1;
}

struct CommandPipeline::Page {
  explicit Page(const ListenAddress& address) : server(address) {}

  MessageRelay messages;
  std::optional<fs::path> rig_file;
  fs::path folder;
  std::optional<ui::Session> session;
  web::PageServer server;  ///< It is last, because its thread uses the session.
};

CommandPipeline::CommandPipeline(PipelineOptions options, const std::optional<ListenAddress>& serve,
                                 const std::vector<fs::path>& written,
                                 const std::optional<fs::path>& saved_rig)
    : options_(std::move(options)), page_(serve ? std::make_unique<Page>(*serve) : nullptr) {
  if (page_) {
    page_->folder = folder_beside(written);
    page_->rig_file = saved_rig;
    if (const auto file = options_.rig_file; !saved_rig && file && is_or_will_be_file(*file)) {
      page_->rig_file = file;
      if (std::ranges::any_of(written, std::bind_front(is_same_file, *file)))
        throw UsageError(file->string() + " is the rig: write the output somewhere else");
      if (is_new_rig_file(*file)) {
        print_message(file->string() +
                      " does not exist yet, so the run starts without it. Saving the rig in the "
                      "page creates it.");
        options_.rig_file.reset();
      }
    }
    PipelineOptions served = options_;
    served.endless = true;
    served.warn = page_->messages.sender(ui::Severity::warning);
    source_ = ui::open_pipeline(served, open_frame_source);
    source_.options.warn = print_message;  // The session echoes its notices through this.
  } else {
    source_.pipeline = std::make_shared<Pipeline>(options_);
  }
  on_interrupt_.emplace(catch_interrupts(), [this] { pipeline().stop(); });
}

CommandPipeline::~CommandPipeline() { finish(); }

bool CommandPipeline::simulates_camera() const {
  return page_ && pipeline().source().info().kind == SourceKind::simulator &&
         options_.frames.end == FrameRange{}.end;
}

ui::Session* CommandPipeline::session() const {
  return page_ && page_->session ? &*page_->session : nullptr;
}

Outputs CommandPipeline::make_outputs() const {
  if (!page_) return {print_message, print_message, print_message};
  MessageRelay& messages = page_->messages;
  return {messages.sender(ui::Severity::info), messages.sender(ui::Severity::warning),
          messages.sender(ui::Severity::error)};
}

void CommandPipeline::serve(ui::CommandRun run, const std::optional<Measuring>& measuring) {
  if (!page_) return;
  if (measuring) dynamic_cast<Feed&>(pipeline().source()).set_measuring(*measuring);
  run.source = source_;
  run.folder = page_->folder;
  run.rig_file = page_->rig_file;
  if (!run.rig_file) print_message("the page cannot save its edits, since --rig names no file.");
  ui::Session& session = page_->session.emplace(std::move(run), page_->server.waker());
  page_->messages.connect(&session.notices);
  page_->server.start(session);
  print_with_secrets("the web page is at " + page_->server.url());
}

void CommandPipeline::show(Result result) const {
  if (ui::Session* const shown_in = session()) shown_in->player()->hand_over(std::move(result));
}

void CommandPipeline::end_ranging() const {
  if (session() != nullptr) session()->player()->end_with_command();
}

void CommandPipeline::replay_until_interrupted() const {
  const SourceInfo source = pipeline().source().info();
  const std::stop_token interrupt = catch_interrupts();
  if (session() == nullptr || source.live || options_.frames.end != FrameRange{}.end ||
      interrupt.stop_requested())
    return;
  print_message(source.name + " has been ranged to its end. The page shows it until Ctrl-C.");
  session()->player()->replay();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, interrupt, [] { return false; });
}

bool CommandPipeline::finish() {
  if (session() == nullptr) return true;
  page_->server.stop();
  page_->messages.connect(nullptr);
  const ui::RigDocument& document = session()->document();
  if (document.unsaved()) {
    print_message(fmt::format(
        "these changes from the page were not saved: {}.",
        fmt::join(ui::changes_between(document.saved().value_or(Rig{}), document.rig()), ", ")));
  }
  const bool has_written_all = session()->finish();
  page_->session.reset();
  return has_written_all;
}

}  // namespace rangeline
