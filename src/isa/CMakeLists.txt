gpusim_add_module(isa USES base LIBRARIES fmt::fmt)

# A kernel's results must not depend on whether the host can fuse a multiplication and an addition.
target_compile_options(gpusim_isa PRIVATE -ffp-contract=off)
