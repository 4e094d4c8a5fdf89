// Fills in the skeletons of reduce.cl.
#include "codegen/opencl/Entries.h"
#include "ir/Analysis.h"

#include <algorithm>

namespace brcc::opencl {
namespace {

using ir::Role;

constexpr std::string_view skeletons =
#include "reduce.cl.inc"
    ;

/// The name in a call such as `name()`; empty if the text is empty.
std::string calleeOf(const std::string &call) { return call.substr(0, call.find('(')); }

} // namespace

std::string EntryWriter::extraParameters() {
  std::string text = slots.size() > 2 ? ", " + blockType(false) : "";
  for (const Slot &slot : slots)
    if (slot.variable.isIndexed())
      text += ", " + bufferOf(slot);
  return text;
}

std::string EntryWriter::extraArguments() const {
  std::string text = slots.size() > 2 ? ", args" : "";
  for (const Slot &slot : slots)
    if (slot.variable.isIndexed())
      text += ", " + slot.name;
  return text;
}

EntryWriter::Values EntryWriter::foldValues(const ir::Function &body, Values values) {
  const Slot &input = slotOf(kernel.function->find(Role::Input)),
             &result = slotOf(kernel.function->find(Role::Reduce));
  const ir::Type &type = input.variable.type;
  bool logs = body.effects.reports;
  std::string step = cat("brook_step_", program.names.of(body));
  std::string extra = extraArguments() + (logs ? ", reports" : "");
  program.need(step, [&] {
    std::string value = program.typeName(type), callee = program.functionName(body);
    std::vector<std::string> passed;
    passed.reserve(slots.size() + 1);
    for (const Slot &slot : slots)
      passed.push_back(&slot == &input    ? slot.value
                       : &slot == &result ? '&' + slot.value
                                          : uniformArgument(slot));
    if (logs)
      passed.emplace_back("reports");
    Printer out;
    out.open("static ", value, ' ', step, '(', value, " brook_left, ", value, ' ', input.value,
             extraParameters(), logs ? ", brook_log reports" : "", ')');
    out.line(value, ' ', result.value, " = brook_left;");
    out.line(callee, '(', join(passed), ");");
    out.line("return ", result.value, ';');
    out.close('\n');
    return out.text();
  });
  values.insert(values.end(), {{"step", step},
                               {"extra", extra},
                               {"T", program.typeName(type)},
                               {"M", program.elementName(type)},
                               {"load", calleeOf(program.unpack(type, "", true))},
                               {"store", calleeOf(program.pack(type, "", true))},
                               {"input", input.name},
                               {"results", result.name}});
  return values;
}

Entry EntryWriter::fold(const char *kind, const std::string &section, const ir::Function &body,
                        const std::function<Values()> &more) {
  bool logs = body.effects.reports;
  std::string suffix = section == "any" ? kind : section;
  suffix[0] = std::tolower(suffix[0]);
  return entry(kind, suffix, logs, [&](const std::string &name) {
    Values values = foldValues(body, more());
    if (section.ends_with("columns")) {
      std::string opening = fill(sectionOf(skeletons, "columns_opening"), values);
      values.emplace_back("opening", opening.substr(0, opening.size() - 1));
    }
    values.emplace_back("signature", signature(name, true, logs, section == "any"));
    return fill(sectionOf(skeletons, section), values) + '\n';
  });
}

Entry EntryWriter::foldAny(const char *kind, const ir::Function &body) {
  return fold(kind, "any", body, [&]() -> Values {
    program.needSection("offset");
    return {{"reports",
             !body.effects.reports
                 ? ""
                 : "\n    brook_log reports = {log_words, at[0] + fold.input.extent[0] * (at[1] + "
                   "fold.input.extent[1] * (at[2] + fold.input.extent[2] * at[3]))};"}};
  });
}

Entry EntryWriter::foldRows(const ir::Function &body) {
  const ir::Type &type = kernel.function->find(Role::Input)->type;
  unsigned count = batchSize(64);
  unsigned columns = count * (isSmall(body) ? std::clamp<uint64_t>(128 / (count * type.size()), 1,
                                                                   std::max(32 / count, 1U))
                                            : 1);
  // A pass must shrink its input even with a team of one.
  columns = std::max(columns, 2U);
  bool ordered = !ir::classifyOperator(*kernel.function).commutative;
  // A run of about 32 bytes keeps a warp's loads within few cache lines.
  unsigned runs = ordered && columns % (4 * count) == 0 && type.size() <= 16 ? 4 : 1;
  Entry result = fold("Rows", "rows", body, [&]() -> Values {
    return {{"ordered", ordered ? "true" : "false"},
            {"runs", cat(runs)},
            {"zero", program.zeroOf(type)},
            {"columns", cat(columns)},
            {"count", cat(count)},
            {"batch", batchType(type, count)}};
  });
  result.columns = columns;
  return result;
}

Entry EntryWriter::foldColumns(const ir::Function &body) {
  unsigned count = isSmall(body) ? batchSize(64) : 1;
  Entry result = fold("Columns", "columns", body, [&]() -> Values {
    return {{"count", cat(count)},
            {"columns", cat(count)},
            {"unroll", isSmall(body) ? "8" : "1"},
            {"batch", batchType(kernel.function->find(Role::Input)->type, count)}};
  });
  result.columns = count;
  return result;
}

} // namespace brcc::opencl
