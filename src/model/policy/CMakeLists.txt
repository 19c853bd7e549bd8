gpusim_add_module(policy USES base)

# Each header in a subfolder is a policy. table.cpp sees them all, so a new one needs no line here.
file(GLOB policies CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/model */*.hpp)
list(TRANSFORM policies REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${policies})
file(CONFIGURE OUTPUT generated/every_policy.hpp CONTENT "${includes}")
target_include_directories(gpusim_policy PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
