// What BRT_PROFILE says of one kernel's schedules.
#pragma once

#include "opencl/shape_class.h"

namespace brook::detail {

enum class PlainReason { Asked, Checked, Small, Unpaid, Failed };

class ScheduleReport {
public:
  explicit ScheduleReport(const Kernel &kernel) : kernel_(kernel) {}

  void countPlain(PlainReason reason) { ++plain_[reason]; }
  void count(const DevicePlan &fast) { ++fast_[fast.forms]; }
  /// It did not run after all.
  void retract(const DevicePlan &fast) { --fast_[fast.forms]; }
  void add(const std::vector<brcc::Obstacle> &obstacles);

  /// `failure` is why the last fast form failed.
  std::string print(const std::vector<const ShapeClass *> &classes,
                    const std::string &failure) const;

private:
  std::string printContest(const ShapeClass &shapeClass) const;

  const Kernel &kernel_;
  // The launches of each.
  std::map<PlainReason, Word> plain_;
  std::map<std::vector<DeviceForm *>, Word> fast_;
  /// Each as a line.
  std::set<std::string> obstacles_;
};

} // namespace brook::detail
