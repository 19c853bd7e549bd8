// For CUDA programs that check themselves, on gpusim's runtime or on a GPU. The program's arguments
// name the cases to run; with none it runs every CASE, and no LONE_CASE. It ends by printing
// "passed", or with status 1.
#pragma once

#include <stdio.h>
#include <string.h>

struct Case {
  const char* name;
  void (*run)();
  bool is_lone;
};

static Case cases[64];
static int case_count = 0;
static int failures = 0;

#define DEFINE_CASE(name, is_lone)                                                          \
  static void case_##name();                                                                \
  static const Case added_##name = cases[case_count++] = Case{#name, case_##name, is_lone}; \
  static void case_##name()
#define CASE(name) DEFINE_CASE(name, false)
/// One that makes a mistake, prints, or leaves the device unusable.
#define LONE_CASE(name) DEFINE_CASE(name, true)

static void check_equal(long long got, long long wanted, const char* what, int line) {
  if (got != wanted) {
    printf("line %d: %s is %lld, not %lld\n", line, what, got, wanted);
    ++failures;
  }
}

#define EQUAL(got, wanted) check_equal((long long)(got), (long long)(wanted), #got, __LINE__)
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __LINE__)
#define OK(call) check_equal((call), 0, #call, __LINE__)
/// Also checks and clears the thread's last error.
#define FAILS(call, error) \
  (check_equal((call), error, #call, __LINE__), EQUAL(cudaGetLastError(), error))

int main(int count, char** words) {
  int ran = 0;
  for (int each = 0; each < case_count; ++each) {
    bool is_chosen = count == 1 && !cases[each].is_lone;
    for (int word = 1; word < count; ++word) {
      is_chosen = is_chosen || strcmp(words[word], cases[each].name) == 0;
    }
    if (is_chosen) {
      cases[each].run();
      ++ran;
    }
  }
  CHECK(ran > 0 && ran >= count - 1);
  puts(failures == 0 ? "passed" : "failed");
  return failures == 0 ? 0 : 1;
}
