gatelang_add_layer(gatelang_tooling)
target_link_libraries(gatelang_tooling PUBLIC gatelang_internals PRIVATE $<BUILD_INTERFACE:taocpp::pegtl>)
