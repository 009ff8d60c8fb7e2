file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(brood_datasets STATIC ${sources})
target_link_libraries(brood_datasets
  PUBLIC brood_common
  PRIVATE Boost::url Freetype::Freetype GIF::GIF ICU::uc libjpeg-turbo::jpeg PNG::PNG
    pugixml::pugixml TIFF::TIFF WebP::webp WebP::webpdemux yaml-cpp::yaml-cpp ZLIB::ZLIB)

# The font is embedded, so an installation needs none. Its package puts it beside `include/`.
find_path(font_folder DejaVuSans.ttf HINTS ${FREETYPE_INCLUDE_DIR_ft2build}/../../fonts REQUIRED)
set_source_files_properties(images/lettering.cpp PROPERTIES
  COMPILE_OPTIONS --embed-dir=${font_folder} SKIP_UNITY_BUILD_INCLUSION ON)
