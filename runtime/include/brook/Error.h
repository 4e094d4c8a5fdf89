// Failures as exceptions.
#ifndef BROOK_ERROR_H
#define BROOK_ERROR_H

#include <exception>

namespace brook {

class Error : public std::exception {
public:
  explicit Error(const char *message);

  const char *what() const noexcept override;

private:
  /// Shares the text among copies, so that this header needs neither <string> nor <memory>.
  std::exception_ptr owner_;
  const char *message_;
};

/// Makes every failure, in all threads, throw an Error. Otherwise it ends the program, or waits in
/// a Stream's error(). Returns the setting before.
bool throwErrors(bool throws = true) noexcept;

} // namespace brook

#endif
