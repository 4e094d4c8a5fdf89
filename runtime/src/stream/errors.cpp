#include "stream/errors.h"

#include "base/error.h"

#include <algorithm>

namespace brook::detail {

Failure::~Failure() {
  if (!seen)
    say("error: " + message);
}

void ErrorState::add(BRerror code, const std::shared_ptr<Failure> &failure) {
  const std::lock_guard lock(mutex_);
  if (code_ == BR_NO_ERROR)
    code_ = code;
  // A loop repeats its errors.
  const auto same = std::ranges::find(failures_, failure->message, &Failure::message);
  if (same == failures_.end())
    failures_.push_back(failure);
  else if (*same != failure)
    failure->seen = true;
  if (log_.find(failure->message + '\n') == std::string::npos)
    log_ += failure->message + '\n';
}

std::vector<std::shared_ptr<Failure>> ErrorState::pendingFailures() const {
  const std::lock_guard lock(mutex_);
  return failures_;
}

BRerror ErrorState::take() {
  const std::lock_guard lock(mutex_);
  for (const auto &failure : failures_)
    failure->seen = true;
  failures_.clear();
  return code_.exchange(BR_NO_ERROR);
}

const char *ErrorState::log() {
  const std::lock_guard lock(mutex_);
  for (const auto &failure : failures_)
    failure->seen = true;
  return log_.c_str();
}

} // namespace brook::detail
