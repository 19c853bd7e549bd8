// Names that a terminal, a browser, a spreadsheet or a shell would act on.

#include "cli/pitfalls/samples.hpp"

namespace gpusim::samples {
namespace {

/// A formula, markup, a change of the window's title, and a change of writing direction; with the
/// escapes of the text format.
const std::string kOddName = R"(=SUM(1)</script><img src=x>\x1b]0;t\x07\xe2\x80\xae)";

/// The text, with the odd name for each '@'.
std::string with_odd_names(const std::string& text) {
  std::string named;
  for (const char character : text) {
    named += character == '@' ? kOddName : std::string(1, character);
  }
  return named;
}

/// A trace with the odd name wherever one can stand, whose file has one too.
Outcome run_on_odd_trace(const std::string& command) {
  const Workspace workspace;
  workspace.folder().write("=odd\x1b.txt", with_odd_names(R"(recorded gpu="@"
note warning "@"
allocate "@" 0x100 4096
copy h2d 0x100 4096
kernel "@"
source "@"
note warning "@"
load 0x100 stride 128 text "@" line 1
load shared 0 stride 128 opcode "@" line 2 repeat 50
)"));
  workspace.folder().write("other.txt", "kernel other\nload 0x100\nkernel more\ncompute\n");
  workspace.folder().write("counters",
                           "ID,Kernel Name,smsp__inst_executed.sum\n"
                           "0,=SUM(1)</script><img src=x>\x1b]0;t\x07\xe2\x80\xae,7\n1,\x1b,7\n");
  return workspace.run("gpusim " + command + " =odd?.txt");
}

void check_no_formula(const std::string& csv) {
  for (const std::string_view line : split(trim(csv), '\n')) {
    const std::vector<std::string> cells = split_record(line, ',').value();
    for (const std::string& cell : cells) {
      CHECK_FALSE(cell.starts_with('='));
    }
  }
}

TEST_CASE("Names from a trace stay text in the terminal, in HTML and in CSV") {
  const std::string sweep = "sweep --vary sm.count=1,2 --store store";
  const std::string command = GENERATE_COPY(
      as<std::string>(), "run", "run --csv -", "run --instruction-csv -", "run --html -",
      "run --json -", "run --timeline -", "info", "info --json -", "explain", "explain --html -",
      "explain --svg -", "convert -o -", "validate --against counters --each",
      "validate --against counters --html -", "compare --set shared.banks=33", "compare other.txt",
      "compare other.txt --json -", "sensitivity --only sms", "sensitivity --only sms --json -",
      sweep, sweep + " --csv -", sweep + " --workload-csv -", sweep + " --html -",
      sweep + " --json -");
  const Outcome outcome = run_on_odd_trace(command);
  const std::string shown = outcome.out + outcome.err;
  CAPTURE(command);
  CHECK_THAT(shown, contains("SUM") && !contains("error:"));
  CHECK_THAT(shown, !contains("\x1b") && !contains("\x07") && !contains("\xe2\x80\xae"));
  if (command.find("csv") != std::string::npos) {
    CHECK_THAT(outcome.out, contains("'="));
    check_no_formula(outcome.out);
  } else if (command.ends_with("html -") || command.ends_with("svg -")) {
    CHECK_THAT(outcome.out, contains("img src") && !contains("<img"));
  }
}

TEST_CASE("The name of a file stays text in an error") {
  const Workspace workspace;
  workspace.folder().write("bad\x1b.toml", "sm.count = x\n");
  CHECK_THAT(workspace.refusal_of("gpusim config show bad?.toml"), contains("bad\\x1b.toml:1"));
}

TEST_CASE("Names stay text in the script that Slurm is given") {
  const std::string name = R"(it's $(touch ran) `touch ran` "$HOME" %j;touch ran)";
  const Workspace workspace;
  const ScratchFolder& folder = workspace.folder();
  folder.write("name", name);
  folder.write("traces/" + name + "\ntouch ran\n.txt", "kernel $(touch)>ran'\nload 0x100\n");
  // A Slurm that runs the one task at once.
  folder.write("bin/squeue", "#!/bin/sh\n");
  folder.write("bin/scontrol", "#!/bin/sh\n");
  folder.write("bin/sbatch", "#!/bin/bash\nSLURM_ARRAY_TASK_ID=0 sh \"${!#}\" &>log; echo 7\n");
  const Outcome outcome = workspace.run(R"sh(chmod +x bin/*
      PATH=$PWD/bin:$PATH gpusim sweep traces/* --store "$(<name)" --kernel "\$(touch)>ran'" \
          --slurm run --workload-csv -)sh");
  CAPTURE(outcome.err, folder.read("log"));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, contains("submitted job 7"));
  CHECK_THAT(outcome.out, contains(",done,"));
  CHECK(workspace.output_of("find . -name ran").empty());
}

}  // namespace
}  // namespace gpusim::samples
