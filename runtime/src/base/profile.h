// BRT_PROFILE and BRT_TRACE.
#pragma once

#include <brook/abi.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace brook::detail::profile {

using Clock = std::chrono::steady_clock;

enum class Activity { Kernel, Transfer, Build };

/// A row of the report.
struct Subject {
  Activity activity;
  const char *name;
};

inline constexpr Subject uploads{Activity::Transfer, "host to device"};
inline constexpr Subject downloads{Activity::Transfer, "device to host"};
inline constexpr Subject copies{Activity::Transfer, "copy on device"};
inline constexpr Subject fills{Activity::Transfer, "zero fill"};

void count(Subject subject, abi::Word bytes);
void addTime(Subject subject, Clock::time_point start, Clock::duration duration);
/// Adds lines under the table. They are asked for at exit, and may be none.
void addSection(std::string title, std::function<std::string()> lines);

/// Times a scope on the host, if profiling is on. With `bytes`, it also counts a call.
class Span {
public:
  explicit Span(Subject subject, std::optional<abi::Word> bytes = std::nullopt);
  Span(const Span &) = delete;
  Span &operator=(const Span &) = delete;
  ~Span();

private:
  Subject subject_;
  std::optional<Clock::time_point> start_;
};

} // namespace brook::detail::profile
