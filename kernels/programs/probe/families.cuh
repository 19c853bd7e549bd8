#pragma once

namespace programs {

void probe_gaps();
void probe_chains();
void probe_residency();
void probe_copy_overlap();
void probe_placement();
void probe_concurrency();

}  // namespace programs
