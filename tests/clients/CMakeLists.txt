# `./dev test` installs the dependencies of these tests: Debian's Python packages and node_modules.
set(RESOLVENT_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with httpx, websockets and pytest")

function(add_client_test name)
  add_test(NAME Clients.${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Clients.${name} PROPERTIES
    ENVIRONMENT RESOLVENT_EXECUTABLE=$<TARGET_FILE:resolvent> TIMEOUT 300)
endfunction()

set(pytest ${RESOLVENT_PYTHON} -m pytest)
add_client_test(CommandLine ${pytest} cli)
add_client_test(Python ${pytest} python)
add_client_test(Contract ${pytest} test_contract.py)
add_client_test(GeneratedTypes ${pytest} test_generated_types.py)
add_client_test(Docs ${pytest} test_docs.py)
add_client_test(Packages ${pytest} test_packages.py)
add_client_test(CompileTypeScript
  ${PROJECT_SOURCE_DIR}/node_modules/.bin/tsc --project ${PROJECT_SOURCE_DIR}/clients/typescript)
add_client_test(TypeScript node --test --test-timeout=120000 "typescript/*.test.js")
add_client_test(Playground node ../web/index.js)

set_tests_properties(Clients.CompileTypeScript PROPERTIES FIXTURES_SETUP typescript_client)
set_tests_properties(Clients.TypeScript Clients.Docs Clients.Playground
  PROPERTIES FIXTURES_REQUIRED typescript_client)
