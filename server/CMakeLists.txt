find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(resolvent_server STATIC ${sources})
resolvent_share_headers(resolvent_server resolvent_server <format> <boost/asio/co_spawn.hpp>
  <boost/asio/io_context.hpp> <boost/asio/post.hpp> <boost/asio/steady_timer.hpp>
  <boost/asio/use_awaitable.hpp> <boost/intrusive/list.hpp>)
resolvent_batch_sources(resolvent_server)
target_compile_definitions(resolvent_server PRIVATE RESOLVENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(resolvent_server
  PUBLIC resolvent_protocol resolvent_solver
  PRIVATE Boost::headers CLI11::CLI11 OpenSSL::SSL PostgreSQL::PostgreSQL
          spdlog::spdlog SQLite3::SQLite3)
resolvent_embed(resolvent_server protocol_file ${PROJECT_SOURCE_DIR}/protocol openapi.json)
resolvent_embed(resolvent_server web_file ${PROJECT_SOURCE_DIR}/clients/web
                *.html *.js *.css *.svg *.pl)
# GCC reports both wrongly for coroutines: a frame that holds a lambda, in a unity batch; and Asio's
# frame allocator, once it is inlined.
target_compile_options(resolvent_server PRIVATE -Wno-subobject-linkage -Wno-mismatched-new-delete)
