#include "cugrab/internal/passwords.hpp"

#include <gtest/gtest.h>

namespace cugrab::test {
namespace {

using detail::without_passwords;

TEST(Passwords, AreHiddenWhateverTheyHold) {
  for (const std::string password : {"a", "a@b", "a/b", "a:b", "a b", "a%40", "12/?#", "a://b"}) {
    EXPECT_EQ(without_passwords("rtsp://me:" + password + "@host:554/x"),
              "rtsp://me:***@host:554/x");
  }
  EXPECT_EQ(without_passwords("rtsp://host/x?user=me&Password=a&n=1"),
            "rtsp://host/x?user=me&Password=***&n=1");
  EXPECT_EQ(without_passwords("src user-pw = \"a b\" uri=http://me:a@one ! b uri=http://you:c@two"),
            "src user-pw = \"***\" uri=http://me:***@one ! b uri=http://you:***@two");
}

TEST(Passwords, LeaveOtherTextAlone) {
  for (const char* text :
       {"", "sim", "rtsp://host:554/x", "rtsp://me@host:554/x", "x264enc pass=4"}) {
    EXPECT_EQ(without_passwords(text), text);
  }
}

}  // namespace
}  // namespace cugrab::test
