#include "store/run_folder.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "support/scratch.hpp"

namespace wattline {
namespace {

TEST(RunFolder, IsNotMadeAmongOtherFiles) {
  const test::Scratch scratch;
  scratch.write("thesis.tex", "text");
  EXPECT_THROW(create_run_folder(scratch.path()), Error);
  EXPECT_THROW(create_run_folder(scratch / "thesis.tex"), Error);
  EXPECT_FALSE(is_run_folder(scratch.path()));
}

TEST(RunFolder, ClearingSparesAUsersFilesAndLeavesItUsable) {
  const test::Scratch scratch;
  create_run_folder(scratch.path());
  const auto node = node_file_path(scratch.path(), "0", "n1");
  create_node_file(node);
  scratch.write(summary_path(node), "{}");
  const auto notes = scratch.write("notes.txt", "mine");

  clear_run_folder(scratch.path());
  EXPECT_TRUE(list_node_files(scratch.path()).empty());
  EXPECT_FALSE(std::filesystem::exists(summary_path(node)));
  EXPECT_EQ(read_file(notes), "mine");
  EXPECT_NO_THROW(create_run_folder(scratch.path()));
}

TEST(RunFolder, NodeFilesNeverCollideOrLeaveTheFolder) {
  const test::Scratch scratch;
  const auto path = node_file_path(scratch.path(), "../a@b", "c");
  EXPECT_EQ(path.parent_path(), scratch.path());
  EXPECT_NE(path, node_file_path(scratch.path(), "../a", "b@c"));
  create_node_file(path);
  EXPECT_THROW(create_node_file(path), Error);
}

}  // namespace
}  // namespace wattline
