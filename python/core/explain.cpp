#include "gpusim/explain.hpp"

#include "job.hpp"

namespace gpusim::python {
namespace {

Outputs outputs_of(const auto& explanation, const Config& config) {
  return {{"json", explanation_as_json(explanation, config)},
          {"txt", explanation_as_text(explanation)},
          {"svg", explanation_as_svg(explanation)},
          {"html", explanation_as_html(explanation)}};
}

Outputs explain_access(const AccessQuestion& question, const Config& config) {
  return outputs_of(explain_code(question, config), config);
}

Outputs explain_traced(Job& job, const Trace& trace, const Config& config, TraceQuestion question) {
  question.on_progress = job.on_progress();
  return outputs_of(explain_trace(trace, config, question), config);
}

Outputs explain_layout(const TileQuestion& question, const Config& config) {
  return outputs_of(explain_tile(question, config), config);
}

Outputs explain_wgmma(const std::string& shape, unsigned warp, const Config& config) {
  return outputs_of(explain_accumulator(shape, warp), config);
}

}  // namespace

void bind_explain(nb::module_& module) {
  nb::class_<AccessQuestion>(module, "AccessQuestion")
      .def(nb::init())
      .def_rw("space", &AccessQuestion::space)
      .def_rw("kind", &AccessQuestion::kind)
      .def_rw("code", &AccessQuestion::code)
      .def_rw("definitions", &AccessQuestion::definitions)
      .def_rw("condition", &AccessQuestion::condition)
      .def_rw("bytes", &AccessQuestion::bytes)
      .def_rw("offset", &AccessQuestion::offset)
      .def_rw("block", &AccessQuestion::block)
      .def_rw("grid", &AccessQuestion::grid)
      .def_rw("block_index", &AccessQuestion::block_index)
      .def_rw("warp", &AccessQuestion::warp)
      .def_rw("lane_indices", &AccessQuestion::lane_indices)
      .def_rw("swizzle", &AccessQuestion::swizzle)
      .def_rw("access", &AccessQuestion::access);
  nb::class_<TraceQuestion>(module, "TraceQuestion")
      .def(nb::init())
      .def_rw("kernels", &TraceQuestion::kernels)
      .def_rw("pc", &TraceQuestion::pc)
      .def_rw("line", &TraceQuestion::line)
      .def_rw("simulates", &TraceQuestion::simulates)
      .def_rw("caches", &TraceQuestion::caches)
      .def_rw("threads", &TraceQuestion::threads);
  nb::class_<TileQuestion>(module, "TileQuestion")
      .def(nb::init())
      .def_rw("code", &TileQuestion::code)
      .def_rw("definitions", &TileQuestion::definitions)
      .def_rw("swizzle", &TileQuestion::swizzle)
      .def_rw("mn_major", &TileQuestion::mn_major)
      .def_rw("offset", &TileQuestion::offset);
  module.def("explain_code", explain_access, WithoutGil());
  module.def("explain_trace", explain_traced, WithoutGil());
  module.def("explain_tile", explain_layout);
  module.def("explain_wgmma", explain_wgmma);
}

}  // namespace gpusim::python
