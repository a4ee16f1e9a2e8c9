#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "core/files/atomic_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

namespace fs = std::filesystem;

TEST(AtomicFile, LeavesTheOldFileUntilCommitted) {
  const TempFolder folder;
  const std::string path = folder.write("scan.csv", "old");
  {
    AtomicFile abandoned(path);
    abandoned.write("half");
  }
  AtomicFile file(path);
  file.write("count ?, ");
  file.overwrite(6, "7");
  file.write("rows");
  EXPECT_EQ(content_of(path), "old");
  file.commit();
  EXPECT_EQ(content_of(path), "count 7, rows");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(AtomicFile, KeepsPermissionsAndLinks) {
  const TempFolder folder;
  const std::string real = folder.write("real.yaml", "old");
  fs::permissions(real, static_cast<fs::perms>(0660));
  fs::create_symlink("real.yaml", folder / "link.yaml");
  fs::create_symlink("later.yaml", folder / "dangling.yaml");
  write_file(folder / "link.yaml", "new");
  write_file(folder / "dangling.yaml", "made");
  EXPECT_TRUE(fs::is_symlink(folder / "link.yaml"));
  EXPECT_EQ(content_of(real), "new");
  EXPECT_EQ(fs::status(real).permissions(), static_cast<fs::perms>(0660));
  EXPECT_EQ(content_of(folder / "later.yaml"), "made");
}

TEST(AtomicFile, WritesThroughAFifo) {
  const TempFolder folder;
  const std::string fifo = folder / "fifo.csv";
  ASSERT_EQ(::mkfifo(fifo.c_str(), 0600), 0);
  auto reader = std::async(std::launch::async, [&] { return content_of(fifo); });
  write_file(fifo, "rows");
  EXPECT_EQ(reader.get(), "rows");
  EXPECT_TRUE(fs::is_fifo(fifo));
}

TEST(AtomicFile, AppendsToTheFileBehindADevFdPath) {
  const TempFolder folder;
  const std::string log = folder.write("log", "before ");
  const Descriptor open_log(::open(log.c_str(), O_WRONLY | O_APPEND));
  write_file(fmt::format("/dev/fd/{}", open_log.get()), "after");
  EXPECT_EQ(content_of(log), "before after");
}

TEST(AtomicFile, ReportsAClosedPipeWithItsOwnException) {
  const auto old_handler = std::signal(SIGPIPE, SIG_IGN);
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  const Descriptor writing(ends[1]);
  AtomicFile file(fmt::format("/dev/fd/{}", ends[1]));
  ::close(ends[0]);
  EXPECT_THROW(file.write("row"), ClosedPipe);
  std::signal(SIGPIPE, old_handler);
}

TEST(AtomicFile, NamesTheFileAndTheCause) {
  const TempFolder folder;
  EXPECT_TRUE(mentions(error_of([&] { write_file(folder / "no/a.csv", "x"); }),
                       {"no/a.csv", "folder does not exist"}));
  EXPECT_TRUE(mentions(error_of([&] { write_file(folder.path(), "x"); }), {"Is a directory"}));
  EXPECT_TRUE(mentions(error_of([] { write_file("/dev/full", "x"); }), {"/dev/full", "No space"}));
}

}  // namespace
}  // namespace rangeline::testing
