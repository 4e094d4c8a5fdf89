// Kernels, and the functions and declarations that they use. Clang's preprocessor makes the tokens,
// and frontend/syntax/Classify.cpp sorts them: most of Brook's keywords, and all of C++'s, are also
// legal names, and only a name's declaration tells `a<b>(c)` from two comparisons.
//
// The grammar takes more than the language has (pointers, goto, a missing type), so that semantic
// analysis can say what is wrong and how to mend it.
grammar Brook;

tokens { NUMBER, CHARACTER, STRING, OTHER,
         // frontend/syntax/WordClasses.def says what these are.
         NAME, TYPE, QUALIFIER, VOUT, ATTRIBUTE, INDEXOF, NAME_PATH, TYPE_PATH, PART, OPEN, CLOSE,
         KEYWORD, TEMPLATE, DECLTYPE, STATIC_CAST, CONSTRUCTOR, TRAILER, RETURNS, INITIALIZERS, LIST,
         METHOD, APPLY, ARRAY_REFERENCE, RANGE_FOR, PRELUDE, END_OF_TYPE, BINDINGS }

function
    : (attribute | templateHead)* (specifiers star=('*' | '&' | '&&')? name | CONSTRUCTOR)
      '(' (parameter (',' parameter)*)? ')' TRAILER? trailingResult? memberInitializers?
      (block | ';') EOF
    ;

attribute : ATTRIBUTE '[' NAME '(' expression (',' expression)* ')' ']' ;

parameter : (specifiers declarator? | declarator) ('=' expression)? ;

trailingResult : RETURNS specifiers star=('*' | '&')? END_OF_TYPE ;

memberInitializers : INITIALIZERS initDeclarator (',' initDeclarator)* ;

templateHead : TEMPLATE OPEN (templateParameter (',' templateParameter)*)? CLOSE ;

templateParameter : (KEYWORD | specifiers) NAME? ('=' argument)? ;

name : NAME | NAME_PATH path ;

path : global='::'? part ('::' part)* ;

part : PART (OPEN (argument (',' argument)*)? CLOSE)? ;

argument : specifiers | expression ;

fileDeclaration : templateHead? declaration EOF ;

loneExpression : expression ';' EOF ;

declaration
    : specifiers (initDeclarator (',' initDeclarator)*)? ';'
    | 'using' NAME '=' specifiers ';'
    ;

specifiers : specifier+ ;

specifier
    : QUALIFIER | TYPE | TYPE_PATH path | model | VOUT ('[' expression? ']')?
    | record | enumeration
    ;

model : DECLTYPE '(' sequence ')' ;

record : keyword=('struct' | 'union' | KEYWORD) (name members? | members) ;

members : '{' declaration* '}' ;

enumeration : 'enum' KEYWORD? (NAME enumerators? | enumerators) ;

enumerators : (INITIALIZERS specifiers END_OF_TYPE)? '{' (enumerator (',' enumerator)* ','?)? '}' ;

enumerator : NAME ('=' expression)? ;

initDeclarator : declarator ('=' expression | list | values)? ;

declarator
    : pointer+=('*' | '&' | '&&')* name streamMark? dimension*
    | pointer+=('&' | '&&')? BINDINGS NAME (',' NAME)* ']'
    | ARRAY_REFERENCE pointer+='&' name ')' dimension+
    ;

streamMark : '<' (NUMBER | NAME | ',')* '>' ;

dimension : '[' expression? ']' ;

list : LIST (listed (',' listed)* ','?)? '}' ;

listed : ('.' NAME '=')? expression ;

values : APPLY (expression (',' expression)*)? ')' ;

block : '{' item* '}' ;

// Recovery from a syntax error resumes after the item that holds it.
item : declaration | statement ;

statement
    : block                                                                       # Compound
    | 'if' KEYWORD? '(' (PRELUDE specifiers initDeclarator | (PRELUDE declaration)? sequence) ')'
      statement ('else' statement)?                                               # If
    | 'while' '(' sequence ')' statement                                          # While
    | 'do' statement 'while' '(' sequence ')' ';'                                 # Do
    | 'for' '(' (declaration | first=sequence? ';') test=sequence? ';' step=sequence? ')' statement # For
    | RANGE_FOR '(' specifiers declarator ':' sequence ')' statement              # RangeFor
    | 'switch' '(' sequence ')' statement                                         # Switch
    | ('case' expression | 'default' | NAME) ':'                                  # Label
    | ('break' | 'continue' | 'goto' NAME | 'return' sequence?) ';'               # Jump
    | sequence? ';'                                                               # Simple
    ;

sequence : expression (',' expression)* ;

expression
    : expression '[' sequence ']'                                                 # Index
    | expression op=('.' | '->') NAME                                             # Member
    | expression METHOD name '(' (expression (',' expression)*)? ')'              # Method
    | expression values                                                           # Apply
    | expression op=('++' | '--')                                                 # Postfix
    | op=('++' | '--' | '+' | '-' | '!' | '~' | '*' | '&') expression             # Prefix
    | '(' specifiers star='*'? ')' expression                                     # Cast
    | 'sizeof' '(' specifiers ')'                                                 # SizeOfType
    | op='sizeof' expression                                                      # Prefix
    | expression op=('*' | '/' | '%') expression                                  # Binary
    | expression op=('+' | '-') expression                                        # Binary
    | expression op=('<<' | '>>') expression                                      # Binary
    | expression op=('<' | '<=' | '>' | '>=') expression                          # Binary
    | expression op=('==' | '!=') expression                                      # Binary
    | expression op='&' expression                                                # Binary
    | expression op='^' expression                                                # Binary
    | expression op='|' expression                                                # Binary
    | expression op='&&' expression                                               # Binary
    | expression op='||' expression                                               # Binary
    | <assoc=right> expression '?' sequence ':' expression                        # Conditional
    | <assoc=right> expression
      op=('=' | '+=' | '-=' | '*=' | '/=' | '%=' | '<<=' | '>>=' | '&=' | '^=' | '|=') expression # Assign
    | (NAME | TYPE | (NAME_PATH | TYPE_PATH) path) '(' (expression (',' expression)*)? ')' # Call
    | (TYPE | TYPE_PATH path) list                                                # Braced
    | model (values | list)                                                       # Modelled
    | STATIC_CAST OPEN specifiers star=('*' | '&')? CLOSE '(' sequence ')'        # NamedCast
    | NAME_PATH path                                                              # Qualified
    | list                                                                        # InBraces
    | INDEXOF (NAME | '(' sequence ')')                                           # IndexOf
    | '(' sequence ')'                                                            # Group
    | (NAME | NUMBER | CHARACTER | STRING+)                                       # Atom
    ;
