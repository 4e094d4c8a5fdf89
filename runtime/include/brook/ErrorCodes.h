#ifndef BROOK_ERROR_CODES_H
#define BROOK_ERROR_CODES_H

namespace brook {
/// A namespace of their own lets <brook/brook.h> make just these names global.
inline namespace errors {

enum BRerror {
  BR_NO_ERROR = 0,
  BR_ERROR_DECLARATION,
  BR_ERROR_READ,
  BR_ERROR_WRITE,
  BR_ERROR_KERNEL,
  BR_ERROR_DOMAIN,
  BR_ERROR_ASSIGN,
  BR_ERROR_INVALID_PARAMATER,
  BR_ERROR_NOT_SUPPORTED,
  BR_ERROR_WARNING,
};

} // namespace errors
} // namespace brook

#endif
