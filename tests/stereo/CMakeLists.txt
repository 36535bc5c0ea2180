gnomon_test(stereo_test SOURCES matcher_test.cpp PRIVATE gnomon_demo gnomon_stereo hwy::hwy opencv_imgproc)
