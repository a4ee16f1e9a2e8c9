#include "rangeline/opencv.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

namespace rangeline {
namespace {

TEST(FrameFromMat, SharesThePixelsOfARegionAndKeepsThemAlive) {
  cv::Mat whole(20, 30, CV_8UC3, cv::Scalar(1, 2, 3));
  const std::uint8_t* const corner = whole.ptr(5, 4);
  const Frame frame = frame_from_mat(whole(cv::Rect(4, 5, 11, 15)));
  EXPECT_EQ(whole.u->refcount, 2);
  whole.release();
  EXPECT_EQ(frame.bytes().data(), corner);
  EXPECT_EQ(frame.layout(), FrameLayout::packed(PixelFormat::bgr, {11, 15}, 90));
  EXPECT_EQ(frame.bytes().back(), 3);
}

TEST(FrameFromMat, TellsTheFormatByTheType) {
  const auto format_of = [](int type) {
    return frame_from_mat(cv::Mat(2, 4, type)).layout().format;
  };
  EXPECT_EQ(format_of(CV_8UC1), PixelFormat::grey8);
  EXPECT_EQ(format_of(CV_8UC2), PixelFormat::yuyv);
  EXPECT_EQ(format_of(CV_16UC1), PixelFormat::grey16);
  for (const int type : {CV_8UC4, CV_16UC3, CV_32FC1, CV_8SC1})
    EXPECT_THROW(format_of(type), Error);
  EXPECT_THROW(frame_from_mat(cv::Mat()), Error);
}

}  // namespace
}  // namespace rangeline
