#include "frontend/syntax/Tree.h"
#include "frontend/Limits.h"

namespace brcc {
namespace {

using namespace syntax;
using P = BrookParser;
using E = Expression::Kind;
using S = Statement::Kind;

uint32_t indexOf(antlr4::tree::TerminalNode *node) {
  return node ? brcc::indexOf(node->getSymbol()) : 0;
}
using brcc::indexOf;

Range rangeOf(antlr4::ParserRuleContext *context) {
  return {indexOf(context->start), std::max(indexOf(context->start), indexOf(context->stop))};
}

/// The labelled alternatives have no subclasses, so this is a faster dynamic_cast.
template <class Alternative> Alternative *as(antlr4::ParserRuleContext *context) {
  return typeid(*context) == typeid(Alternative) ? static_cast<Alternative *>(context) : nullptr;
}

class Builder {
public:
  Function function(P::FunctionContext *context) {
    Function result{.range = rangeOf(context),
                    .specifiers = specifiers(context->specifiers()),
                    .pointer = indexOf(context->star),
                    .name = indexOf(context->NAME())};
    if (P::AttributeContext *attribute = context->attribute()) {
      result.attribute = indexOf(attribute->NAME());
      for (P::ExpressionContext *argument : attribute->expression())
        result.attributeArguments.push_back(expression(argument));
    }
    for (P::ParameterContext *parameter : context->parameter()) {
      Declaration &added = result.parameters.emplace_back(rangeOf(parameter));
      if (parameter->specifiers())
        added.specifiers = specifiers(parameter->specifiers());
      if (parameter->declarator())
        added.declarators.push_back(declarator(parameter->declarator()));
    }
    if (context->block())
      result.body = block(context->block());
    result.dropped = std::move(dropped);
    return result;
  }

  Declaration declaration(P::DeclarationContext *context) {
    Declaration result{rangeOf(context), specifiers(context->specifiers())};
    if (uint32_t alias = indexOf(context->NAME())) {
      result.alias = true;
      result.declarators.push_back({at(alias), alias});
    }
    for (P::InitDeclaratorContext *each : context->initDeclarator()) {
      result.declarators.push_back(declarator(each->declarator()));
      if (each->initializer())
        result.declarators.back().initializer = initializer(each->initializer());
    }
    return result;
  }

private:
  Specifiers specifiers(P::SpecifiersContext *context) {
    Specifiers result{rangeOf(context)};
    for (P::SpecifierContext *each : context->specifier()) {
      if (each->record())
        result.tagged.push_back(record(each->record()));
      else if (each->enumeration())
        result.tagged.push_back(enumeration(each->enumeration()));
      else
        (each->TYPE() ? result.typeWords : result.qualifiers).push_back(indexOf(each->start));
    }
    return result;
  }

  Tagged record(P::RecordContext *context) {
    Tagged result{indexOf(context->keyword), indexOf(context->NAME()),
                  context->members() != nullptr};
    if (result.defines)
      for (P::DeclarationContext *field : context->members()->declaration())
        result.fields.push_back(declaration(field));
    return result;
  }

  Tagged enumeration(P::EnumerationContext *context) {
    Tagged result{indexOf(context->start), indexOf(context->NAME()),
                  context->enumerators() != nullptr};
    if (result.defines)
      for (P::EnumeratorContext *member : context->enumerators()->enumerator())
        result.enumerators.push_back({.range = rangeOf(member),
                                      .name = indexOf(member->NAME()),
                                      .initializer = expression(member->expression())});
    return result;
  }

  Declarator declarator(P::DeclaratorContext *context) {
    Declarator result{rangeOf(context), indexOf(context->NAME()),
                      context->pointer.empty() ? 0 : indexOf(context->pointer[0])};
    if (context->streamMark())
      result.streamMark = rangeOf(context->streamMark());
    for (P::DimensionContext *dimension : context->dimension())
      result.dimensions.push_back(expression(dimension->expression()));
    return result;
  }

  Expression initializer(P::InitializerContext *context) {
    if (context->expression())
      return expression(context->expression());
    Expression list{E::List, rangeOf(context), indexOf(context->start)};
    for (P::InitializerContext *member : context->initializer())
      list.operands.push_back(initializer(member));
    return list;
  }

  Statement block(P::BlockContext *context) {
    Statement result{S::Compound, rangeOf(context)};
    for (P::ItemContext *item : context->item()) {
      if (item->exception)
        dropped.push_back(rangeOf(item));
      else if (item->declaration())
        result.children.push_back(declaring(item->declaration()));
      else
        result.children.push_back(statement(item->statement()));
    }
    return result;
  }

  Statement declaring(P::DeclarationContext *context) {
    return {.kind = S::Declaration,
            .range = rangeOf(context),
            .declaration = std::make_unique<Declaration>(declaration(context))};
  }

  Statement statement(P::StatementContext *context) {
    if (auto *compound = as<P::CompoundContext>(context))
      return block(compound->block());
    Statement result{as<P::SimpleContext>(context)   ? S::Simple
                     : as<P::IfContext>(context)     ? S::If
                     : as<P::WhileContext>(context)  ? S::While
                     : as<P::DoContext>(context)     ? S::Do
                     : as<P::ForContext>(context)    ? S::For
                     : as<P::SwitchContext>(context) ? S::Switch
                     : as<P::LabelContext>(context)  ? S::Label
                                                     : S::Jump,
                     rangeOf(context)};
    if (auto *loop = as<P::ForContext>(context)) {
      result.children.push_back(loop->declaration()
                                    ? declaring(loop->declaration())
                                    : Statement{S::Simple, result.range, sequence(loop->first)});
      result.value = sequence(loop->test);
      result.step = sequence(loop->step);
    } else if (auto *label = as<P::LabelContext>(context)) {
      result.value = expression(label->expression());
    } else {
      result.value = sequence(context->getRuleContext<P::SequenceContext>(0));
    }
    for (P::StatementContext *child : context->getRuleContexts<P::StatementContext>())
      result.children.push_back(statement(child));
    return result;
  }

  Expression sequence(P::SequenceContext *context) {
    if (!context)
      return {};
    Expression result{E::Sequence, rangeOf(context)};
    for (P::ExpressionContext *each : context->expression())
      result.operands.push_back(expression(each));
    if (result.operands.size() == 1)
      return std::move(result.operands[0]);
    result.token = result.operands[0].range.last + 1;
    return result;
  }

  static std::pair<E, uint32_t> headOf(P::ExpressionContext *context) {
    uint32_t first = indexOf(context->start);
    if (as<P::AtomContext>(context)) {
      size_t type = context->start->getType();
      return {type == P::NAME     ? E::Name
              : type == P::NUMBER ? E::Number
              : type == P::STRING ? E::String
                                  : E::Character,
              first};
    }
    if (auto *binary = as<P::BinaryContext>(context))
      return {E::Binary, indexOf(binary->op)};
    if (auto *assign = as<P::AssignContext>(context))
      return {E::Assign, indexOf(assign->op)};
    if (auto *member = as<P::MemberContext>(context))
      return {E::Member, indexOf(member->NAME())};
    if (auto *postfix = as<P::PostfixContext>(context))
      return {E::Postfix, indexOf(postfix->op)};
    if (auto *cast = as<P::CastContext>(context))
      return {E::Cast, indexOf(cast->star)};
    if (as<P::IndexContext>(context) || as<P::ConditionalContext>(context))
      return {as<P::IndexContext>(context) ? E::Index : E::Conditional,
              indexOf(context->getRuleContext<P::ExpressionContext>(0)->stop) + 1};
    return {as<P::CallContext>(context)      ? E::Call
            : as<P::GroupContext>(context)   ? E::Group
            : as<P::PrefixContext>(context)  ? E::Prefix
            : as<P::IndexOfContext>(context) ? E::IndexOf
                                             : E::SizeOfType,
            first};
  }

  Expression expression(P::ExpressionContext *context) {
    if (!context)
      return {};
    if (++depth > limits::syntaxDepth)
      throw TooDeep{indexOf(context->start)};
    auto [kind, token] = headOf(context);
    Expression result{kind, rangeOf(context), token};
    for (antlr4::tree::ParseTree *child : context->children) {
      if (child->children.empty())
        continue;
      auto *rule = static_cast<antlr4::ParserRuleContext *>(child);
      if (auto *list = as<P::SequenceContext>(rule))
        result.operands.push_back(sequence(list));
      else if (auto *type = as<P::SpecifiersContext>(rule))
        result.type = std::make_unique<Specifiers>(specifiers(type));
      else
        result.operands.push_back(expression(static_cast<P::ExpressionContext *>(rule)));
    }
    if (kind == E::IndexOf && result.operands.empty())
      result.operands.push_back({E::Name, at(result.range.last), result.range.last});
    --depth;
    return result;
  }

  unsigned depth = 0;
  std::vector<Range> dropped;
};

} // namespace

Function buildFunction(P::FunctionContext *context) { return Builder().function(context); }

Declaration buildDeclaration(P::DeclarationContext *context) {
  return Builder().declaration(context);
}

} // namespace brcc
