#include "base/text.hpp"

#include <gtest/gtest.h>

#include "base/time.hpp"

namespace wattline {
namespace {

TEST(Text, NumbersMustFillTheText) {
  EXPECT_EQ(parse_double(" +1.5e3 "), 1500);
  EXPECT_EQ(parse_integer("-42\n"), -42);
  for (const char* text : {"", "1.5 W", "nan", "inf", "1,5", "+-1"}) EXPECT_FALSE(parse_double(text)) << text;
  for (const char* text : {"", "1.0", "99999999999999999999"}) EXPECT_FALSE(parse_integer(text)) << text;
}

TEST(Text, TerminalEscapesAndBadBytesStayText) {
  EXPECT_EQ(printable("a\x1b[31m\n"), "a\\x1b[31m\\x0a");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(printable("größe \xff\xe2\x82"), "größe \\xff\\xe2\\x82");
  EXPECT_EQ(valid_utf8("a\n\xed\xa0\x80"), "a\n\\xed\\xa0\\x80");
}

TEST(Text, ShellWordsAreQuotedWhereNeeded) {
  EXPECT_EQ(shell_quoted("runs/a-1.wattline"), "runs/a-1.wattline");
  EXPECT_EQ(shell_quoted("it's $HOME"), "'it'\\''s $HOME'");
  EXPECT_EQ(shell_quoted(""), "''");
}

TEST(Time, DurationsTakeUnits) {
  EXPECT_EQ(parse_duration("10ms"), 10 * millisecond);
  EXPECT_EQ(parse_duration("2.5"), 2500 * millisecond);
  EXPECT_EQ(parse_duration("1h30m"), 5400 * second);
  EXPECT_EQ(parse_duration("10 min"), 600 * second);
  for (const char* text : {"", "ms", "-1s", "-1", "1x", "1m30", "1e30"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(Time, IsShownInAFittingUnit) {
  EXPECT_EQ(format_duration(0.05234), "52.3 ms");
  EXPECT_EQ(format_duration(0.99999), "1 s");
  EXPECT_EQ(format_duration(86400), "86400 s");
  EXPECT_EQ(format_utc(1689325966 * second + 483 * millisecond), "2023-07-14T09:12:46.483Z");
}

}  // namespace
}  // namespace wattline
