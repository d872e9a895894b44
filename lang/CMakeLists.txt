gatelang_add_layer(gatelang_lang)
target_link_libraries(gatelang_lang PUBLIC gatelang_runtime PRIVATE $<BUILD_INTERFACE:taocpp::pegtl>)
