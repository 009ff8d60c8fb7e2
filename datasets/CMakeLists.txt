file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(brood_datasets STATIC ${sources})
target_link_libraries(brood_datasets
  PUBLIC brood_common
  PRIVATE Boost::url GIF::GIF ICU::uc libjpeg-turbo::jpeg PNG::PNG pugixml::pugixml TIFF::TIFF
    WebP::webp WebP::webpdemux yaml-cpp::yaml-cpp ZLIB::ZLIB)
