#include <gtest/gtest.h>

TEST(Elements, NeedGstreamer) { GTEST_SKIP() << "this build has no GStreamer, and so no plugin"; }
