#include "frontend/syntax/Tree.h"
#include "frontend/Limits.h"

#include <ranges>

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
  explicit Builder(const Source &source) : source(source) {}

  Function function(P::FunctionContext *context) {
    Function result{.range = rangeOf(context),
                    .name = indexOf(context->CONSTRUCTOR()),
                    .isConstructor = context->CONSTRUCTOR() != nullptr,
                    .isConst = context->TRAILER() != nullptr};
    antlr4::Token *star = context->star;
    if (!result.isConstructor) {
      result.specifiers = specifiers(context->specifiers());
      result.name = name(context->name(), result.path);
    }
    if (P::TrailingResultContext *trailing = context->trailingResult()) {
      result.trailingResult = specifiers(trailing->specifiers());
      star = trailing->star;
    }
    (isStar(star) ? result.pointer : result.reference) = indexOf(star);
    for (P::TemplateHeadContext *head : context->templateHead())
      result.templateParameters = templateHead(head);
    for (P::AttributeContext *attribute : context->attribute()) {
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
      else if (parameter->expression())
        added.declarators.push_back({added.range});
      if (parameter->expression())
        added.declarators[0].initializer = expression(parameter->expression());
    }
    if (context->memberInitializers())
      for (P::InitDeclaratorContext *each : context->memberInitializers()->initDeclarator())
        result.memberInitializers.push_back(initDeclarator(each));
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
    for (P::InitDeclaratorContext *each : context->initDeclarator())
      result.declarators.push_back(initDeclarator(each));
    return result;
  }

  std::vector<TemplateParameter> templateHead(P::TemplateHeadContext *context) {
    std::vector<TemplateParameter> parameters;
    for (P::TemplateParameterContext *each : context->templateParameter())
      parameters.push_back(
          {indexOf(each->NAME()), boxed(each->specifiers()), argument(each->argument())});
    return parameters;
  }

  Expression expression(P::ExpressionContext *context) {
    if (!context)
      return {};
    if (++depth > limits::syntaxDepth)
      throw TooDeep{indexOf(context->start)};
    auto [kind, token] = headOf(context);
    Expression result{kind, rangeOf(context), token};
    for (antlr4::tree::ParseTree *child : context->children)
      if (!child->children.empty())
        addPart(result, static_cast<antlr4::ParserRuleContext *>(child));
    if (kind == E::IndexOf && result.operands.empty())
      result.operands.push_back({E::Name, at(result.range.last), result.range.last});
    --depth;
    return kind == E::List ? std::move(result.operands[0]) : std::move(result);
  }

private:
  bool isStar(const antlr4::Token *token) const { return source[indexOf(token)] == "*"; }

  void addPart(Expression &whole, antlr4::ParserRuleContext *rule) {
    if (auto *several = as<P::SequenceContext>(rule)) {
      whole.operands.push_back(sequence(several));
    } else if (auto *type = as<P::SpecifiersContext>(rule)) {
      whole.type = boxed(type);
    } else if (auto *model = as<P::ModelContext>(rule)) {
      whole.type = std::make_unique<Specifiers>(rangeOf(model));
      whole.type->typeWords = {whole.token};
      whole.type->model = sequence(model->sequence());
    } else if (auto *qualified = as<P::PathContext>(rule)) {
      whole.token = path(qualified, whole.path);
    } else if (auto *method = as<P::NameContext>(rule)) {
      whole.token = name(method, whole.path);
    } else if (auto *braces = as<P::ListContext>(rule)) {
      whole.operands.push_back(list(braces));
    } else if (auto *first = as<P::ValuesContext>(rule); first && whole.type) {
      whole.operands.push_back(values(first));
    } else if (auto *arguments = as<P::ValuesContext>(rule)) {
      whole.token = indexOf(arguments->start);
      std::ranges::move(values(arguments).operands, std::back_inserter(whole.operands));
    } else {
      whole.operands.push_back(expression(static_cast<P::ExpressionContext *>(rule)));
    }
  }

  /// Returns the name of its last part.
  uint32_t path(P::PathContext *context, std::unique_ptr<Path> &result) {
    result = std::make_unique<Path>(rangeOf(context), context->global != nullptr);
    for (P::PartContext *each : context->part()) {
      Path::Part &part = result->parts.emplace_back(indexOf(each->PART()), each->OPEN() != nullptr);
      for (P::ArgumentContext *given : each->argument())
        part.arguments.push_back(argument(given));
    }
    return result->parts.back().name;
  }

  uint32_t name(P::NameContext *context, std::unique_ptr<Path> &qualified) {
    return !context          ? 0
           : context->path() ? path(context->path(), qualified)
                             : indexOf(context->NAME());
  }

  Expression argument(P::ArgumentContext *context) {
    if (!context || context->expression())
      return expression(context ? context->expression() : nullptr);
    return {.kind = E::TypeName, .range = rangeOf(context), .type = boxed(context->specifiers())};
  }

  std::unique_ptr<Specifiers> boxed(P::SpecifiersContext *context) {
    return context ? std::make_unique<Specifiers>(specifiers(context)) : nullptr;
  }

  Specifiers specifiers(P::SpecifiersContext *context) {
    Specifiers result{rangeOf(context)};
    for (P::SpecifierContext *each : context->specifier()) {
      if (each->record())
        result.tagged.push_back(record(each->record()));
      else if (each->enumeration())
        result.tagged.push_back(enumeration(each->enumeration()));
      else if (each->path())
        result.typeWords.push_back(path(each->path(), result.path));
      else
        (each->TYPE() || each->model() ? result.typeWords : result.qualifiers)
            .push_back(indexOf(each->start));
      if (each->model())
        result.model = sequence(each->model()->sequence());
    }
    return result;
  }

  Tagged record(P::RecordContext *context) {
    Tagged result{.keyword = indexOf(context->keyword), .defines = context->members() != nullptr};
    result.tag = name(context->name(), result.path);
    if (result.defines)
      for (P::DeclarationContext *field : context->members()->declaration())
        result.fields.push_back(declaration(field));
    return result;
  }

  Tagged enumeration(P::EnumerationContext *context) {
    Tagged result{.keyword = indexOf(context->start),
                  .tag = indexOf(context->NAME()),
                  .defines = context->enumerators() != nullptr,
                  .isScoped = context->KEYWORD() != nullptr};
    if (!result.defines)
      return result;
    result.underlying = boxed(context->enumerators()->specifiers());
    for (P::EnumeratorContext *member : context->enumerators()->enumerator())
      result.enumerators.push_back({.range = rangeOf(member),
                                    .name = indexOf(member->NAME()),
                                    .initializer = expression(member->expression())});
    return result;
  }

  Declarator declarator(P::DeclaratorContext *context) {
    Declarator result{rangeOf(context)};
    result.name = name(context->name(), result.path);
    for (antlr4::tree::TerminalNode *each : context->NAME())
      result.bindings.push_back(indexOf(each));
    if (!result.bindings.empty())
      result.name = result.bindings[0];
    for (antlr4::Token *mark : context->pointer | std::views::reverse)
      (isStar(mark) ? result.pointer : result.reference) = indexOf(mark);
    if (context->streamMark())
      result.streamMark = rangeOf(context->streamMark());
    for (P::DimensionContext *dimension : context->dimension())
      result.dimensions.push_back(expression(dimension->expression()));
    return result;
  }

  Declarator initDeclarator(P::InitDeclaratorContext *context) {
    Declarator result = declarator(context->declarator());
    result.isDirect = context->list() || context->values();
    result.initializer = context->list()     ? list(context->list())
                         : context->values() ? values(context->values())
                                             : expression(context->expression());
    return result;
  }

  Expression list(P::ListContext *context) {
    Expression result{E::List, rangeOf(context), indexOf(context->start)};
    for (P::ListedContext *member : context->listed()) {
      Expression *holder = &result;
      if (member->NAME())
        holder =
            &result.operands.emplace_back(E::Designated, rangeOf(member), indexOf(member->NAME()));
      holder->operands.push_back(expression(member->expression()));
    }
    return result;
  }

  Expression values(P::ValuesContext *context) {
    Expression result{E::List, rangeOf(context), indexOf(context->start)};
    for (P::ExpressionContext *each : context->expression())
      result.operands.push_back(expression(each));
    return result;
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
    Statement result{as<P::SimpleContext>(context)     ? S::Simple
                     : as<P::IfContext>(context)       ? S::If
                     : as<P::WhileContext>(context)    ? S::While
                     : as<P::DoContext>(context)       ? S::Do
                     : as<P::ForContext>(context)      ? S::For
                     : as<P::RangeForContext>(context) ? S::RangeFor
                     : as<P::SwitchContext>(context)   ? S::Switch
                     : as<P::LabelContext>(context)    ? S::Label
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
    if (auto *loop = as<P::RangeForContext>(context)) {
      result.declaration =
          std::make_unique<Declaration>(result.range, specifiers(loop->specifiers()));
      result.declaration->declarators.push_back(declarator(loop->declarator()));
    }
    auto *branch = as<P::IfContext>(context);
    result.isConstexpr = branch && branch->KEYWORD();
    if (!branch || !branch->PRELUDE())
      return result;
    Statement scope{S::Compound, result.range};
    if (branch->declaration()) {
      scope.children.push_back(declaring(branch->declaration()));
    } else {
      // The new variable is the condition.
      Declarator tested = initDeclarator(branch->initDeclarator());
      result.value = {E::Name, at(tested.name), tested.name};
      auto made = std::make_unique<Declaration>(tested.range, specifiers(branch->specifiers()));
      made->declarators.push_back(std::move(tested));
      scope.children.push_back(
          {.kind = S::Declaration, .range = made->range, .declaration = std::move(made)});
    }
    scope.children.push_back(std::move(result));
    return scope;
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
    if (auto *cast = as<P::NamedCastContext>(context))
      return {E::Cast, indexOf(cast->star)};
    if (as<P::IndexContext>(context) || as<P::ConditionalContext>(context))
      return {as<P::IndexContext>(context) ? E::Index : E::Conditional,
              indexOf(context->getRuleContext<P::ExpressionContext>(0)->stop) + 1};
    return {as<P::CallContext>(context)        ? E::Call
            : as<P::GroupContext>(context)     ? E::Group
            : as<P::PrefixContext>(context)    ? E::Prefix
            : as<P::IndexOfContext>(context)   ? E::IndexOf
            : as<P::QualifiedContext>(context) ? E::Name
            : as<P::MethodContext>(context)    ? E::Method
            : as<P::ApplyContext>(context)     ? E::Apply
            : as<P::BracedContext>(context)    ? E::Braced
            : as<P::ModelledContext>(context)  ? E::Braced
            : as<P::InBracesContext>(context)  ? E::List
                                               : E::SizeOfType,
            first};
  }

  const Source &source;
  unsigned depth = 0;
  std::vector<Range> dropped;
};

} // namespace

Function buildFunction(const Source &source, P::FunctionContext *context) {
  return Builder(source).function(context);
}

Declaration buildDeclaration(const Source &source, P::FileDeclarationContext *context) {
  Builder builder(source);
  Declaration result = builder.declaration(context->declaration());
  if (context->templateHead())
    result.templateParameters = builder.templateHead(context->templateHead());
  return result;
}

Expression buildExpression(const Source &source, P::ExpressionContext *context) {
  return Builder(source).expression(context);
}

} // namespace brcc
