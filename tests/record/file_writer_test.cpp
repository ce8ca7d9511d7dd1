#include "record/file_writer.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <future>

#include "support/scratch.hpp"

namespace wattline::test {
namespace {

TEST(FileWriter, TakesBytesWhileTheFileSystemHangs) {
  const Scratch scratch;
  const auto path = scratch.write("file", "");
  std::promise<void> recovered;
  FileWriter writer([&] {
    recovered.get_future().wait();
    return UniqueFd(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  });
  writer.append("one ");
  writer.append("two");
  EXPECT_EQ(writer.backlog_bytes(), 7U);
  recovered.set_value();
  writer.close();
  EXPECT_EQ(writer.failure(), std::nullopt);
  EXPECT_EQ(read_file(path), "one two");
}

}  // namespace
}  // namespace wattline::test
