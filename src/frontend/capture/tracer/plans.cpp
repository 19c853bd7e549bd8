#include "plans.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "journal.hpp"

namespace gpusim::capture::tracer {
namespace {

constexpr std::chrono::milliseconds kAnswerInterval{2};

std::ifstream ask(const std::string& subject) {
  const std::string answer_file = "answer-" + std::to_string(getpid());
  const std::string question = answer_file + ' ' + subject + '\n';
  append_to_file(kQuestionsFile, question.data(), question.size());
  const std::string path = spool_path(answer_file);
  while (access(path.c_str(), F_OK) != 0) {
    if (!has_listener(kQuestionsFile)) {
      throw std::runtime_error("it came after gpusim capture had stopped recording");
    }
    std::this_thread::sleep_for(kAnswerInterval);
  }
  std::ifstream in(path);
  std::remove(path.c_str());
  return in;
}

}  // namespace

const RecordingPlan& Plans::of(const std::string& module_file, const std::string& kernel) {
  const std::pair key(module_file, kernel);
  if (!known_.contains(key)) {
    std::ifstream answer = ask(module_file + ' ' + kernel);
    known_.emplace(key, read_plan(answer));
  }
  return known_.at(key);
}

std::vector<std::uint64_t> Plans::missing_maps(const std::string& module_file,
                                               const std::string& kernel,
                                               const EndedLaunch& launch) {
  std::ostringstream subject;
  subject << module_file << ' ' << kernel << ' ';
  write_launch(subject, launch);
  std::ifstream answer = ask(subject.str());
  return {std::istream_iterator<std::uint64_t>(answer), {}};
}

}  // namespace gpusim::capture::tracer
