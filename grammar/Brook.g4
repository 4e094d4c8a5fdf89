// Kernels, and the file-scope declarations that they use. Clang's preprocessor makes the tokens, and
// frontend/syntax/Classify.cpp sorts the words, since most of Brook's keywords are also legal names.
//
// The grammar takes more than the language has (pointers, goto, a missing type), so that semantic
// analysis can say what is wrong and how to mend it.
grammar Brook;

tokens { NAME, TYPE, QUALIFIER, VOUT, ATTRIBUTE, INDEXOF, NUMBER, CHARACTER, STRING, OTHER }

function
    : attribute? specifiers star='*'? NAME '(' (parameter (',' parameter)*)? ')' (block | ';') EOF
    ;

attribute : ATTRIBUTE '[' NAME '(' expression (',' expression)* ')' ']' ;

parameter : specifiers declarator? | declarator ;

fileDeclaration : declaration EOF ;

declaration
    : specifiers (initDeclarator (',' initDeclarator)*)? ';'
    | 'using' NAME '=' specifiers ';'
    ;

specifiers : specifier+ ;

specifier : QUALIFIER | TYPE | VOUT ('[' expression? ']')? | record | enumeration ;

record : keyword=('struct' | 'union') (NAME members? | members) ;

members : '{' declaration* '}' ;

enumeration : 'enum' (NAME enumerators? | enumerators) ;

enumerators : '{' enumerator (',' enumerator)* ','? '}' ;

enumerator : NAME ('=' expression)? ;

initDeclarator : declarator ('=' initializer)? ;

declarator : pointer+=('*' | '&')* NAME streamMark? dimension* ;

streamMark : '<' (NUMBER | NAME | ',')* '>' ;

dimension : '[' expression? ']' ;

initializer : expression | '{' (initializer (',' initializer)* ','?)? '}' ;

block : '{' item* '}' ;

// Recovery from a syntax error resumes after the item that holds it.
item : declaration | statement ;

statement
    : block                                                                       # Compound
    | 'if' '(' sequence ')' statement ('else' statement)?                         # If
    | 'while' '(' sequence ')' statement                                          # While
    | 'do' statement 'while' '(' sequence ')' ';'                                 # Do
    | 'for' '(' (declaration | first=sequence? ';') test=sequence? ';' step=sequence? ')' statement # For
    | 'switch' '(' sequence ')' statement                                         # Switch
    | ('case' expression | 'default' | NAME) ':'                                  # Label
    | ('break' | 'continue' | 'goto' NAME | 'return' sequence?) ';'               # Jump
    | sequence? ';'                                                               # Simple
    ;

sequence : expression (',' expression)* ;

expression
    : expression '[' sequence ']'                                                 # Index
    | expression op=('.' | '->') NAME                                             # Member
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
    | (NAME | TYPE) '(' (expression (',' expression)*)? ')'                       # Call
    | INDEXOF (NAME | '(' sequence ')')                                           # IndexOf
    | '(' sequence ')'                                                            # Group
    | (NAME | NUMBER | CHARACTER | STRING+)                                       # Atom
    ;
