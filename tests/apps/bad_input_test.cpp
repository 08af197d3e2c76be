#include "command.hpp"
#include "cugrab/camera.hpp"

namespace cugrab::test {
namespace {

using BadInput = CommandTest;

TEST_F(BadInput, Usage) {
  expect_bad_input("cugrab", {"name a command", "grab, view, track"});
  expect_bad_input("cugrab shoot", {"shoot", "--help"});
  expect_bad_input("cugrab grab --colour", {"--colour", "cugrab grab --help"});
  expect_bad_input("cugrab grab -c sim -n 0", {"--frames", "'0'"});
  expect_bad_input("cugrab grab -c sim -n -3", {"--frames", "'-3'"});
  expect_bad_input("cugrab grab -c sim --seconds nan", {"--seconds", "'nan'"});
  expect_bad_input("cugrab grab -c sim --queue newest", {"ordered or latest"});
  expect_bad_input("cugrab grab -c sim --memory pinned", {"'pinned'", "mapped"});
  expect_bad_input("cugrab grab -c sim -o - --json", {"standard output"});
}

TEST_F(BadInput, NoSuchCamera) {
  folder_.write("part.png", "");
  expect_bad_input("cugrab grab -c 4711 -o a.png", {"no camera '4711'"});
  expect_bad_input("cugrab grab -c part.png", {"'file:part.png'"});
  expect_bad_input("cugrab grab -c 127.0.0.1", {"no camera answers at 127.0.0.1", "cugrab list"});
}

TEST_F(BadInput, NoCameraNamedAndNoneConnected) {
  if (!list_cameras().empty()) GTEST_SKIP() << "a USB camera is connected";
  expect_bad_input("cugrab grab", {"no camera is connected", "'sim'"});
}

TEST_F(BadInput, ACameraInUse) {
  const FakeGigeCamera simulator;
  const Camera holder = Camera::open("127.0.0.1");
  expect_bad_input("cugrab grab -c 127.0.0.1 -o a.png", {"in use", "Close"});
  EXPECT_EQ(holder.get("Width"), "512");
}

TEST_F(BadInput, Features) {
  expect_bad_input("cugrab grab -c sim --set Width", {"NAME=VALUE"});
  expect_bad_input("cugrab grab -c sim --set Hieght=4", {"'Hieght'", "Height?"});
  expect_bad_input("cugrab grab -c sim --set Gain=49", {"Gain", "from 0 to 48 dB"});
  expect_bad_input("cugrab grab -c sim --set $'\\e[2J\\n=1'", {"'?[2J'"});
}

TEST_F(BadInput, Pipelines) {
  expect_bad_input("cugrab grab -c sim -p sobol", {"'sobol'", "Did you mean 'sobel'?"});
  expect_bad_input("cugrab grab -c sim -p 'sobel |'", {"empty stage"});
  expect_bad_input("cugrab grab -c sim -p 'sobel norm=l3'", {"norm=l3", "l1 or l2"});
  expect_bad_input("cugrab grab -c sim -p 'gray sobel'", {"Join stages"});
}

TEST_F(BadInput, ImageFiles) {
  folder_.write("short.pgm", "P5 10 10 255 abc");
  folder_.write("huge.pgm", "P5 100000 100000 255 abc");
  expect_bad_input("cugrab grab -c file:short.pgm -o out/a.png", {"short.pgm", "cut short"});
  expect_bad_input("cugrab grab -c file:huge.pgm -o out/a.png", {"huge.pgm", "65535"});
}

TEST_F(BadInput, Outputs) {
  folder_.write("file", "");
  expect_bad_input("cugrab grab -c sim -o file/a.png", {"file/a.png", "Not a directory"});
  expect_bad_input("cugrab grab -c sim -o /proc/%d.png", {"cannot write '/proc/0.png'"});
  expect_bad_input("cugrab grab -c sim -o a.gif", {"a.gif", ".png"});
  expect_bad_input("cugrab grab -c sim -o ''", {"cannot write"});
  expect_bad_input("cugrab grab -c sim --set PixelFormat=RGB8 -p none -o a.pgm", {"RGB8", ".ppm"});
}

TEST_F(BadInput, Pools) {
  expect_bad_input("cugrab grab -c sim --buffers 5000", {"1 to 4096"});
  expect_bad_input(
      "cugrab grab -c sim --set Width=16384 --set Height=16384 --set PixelFormat=RGB16 "
      "--buffers 4096 -o out/a.png",
      {"4096 buffers", "MiB free", "fewer"});
}

TEST_F(BadInput, CudaWithoutAGpu) {
  expect_bad_input("CUDA_VISIBLE_DEVICES= cugrab grab -c sim --device cuda", {"'cuda'", "'cpu'"});
}

}  // namespace
}  // namespace cugrab::test
