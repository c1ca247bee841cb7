"""Gives each token of a run the terminal that says what it is for, so that an LALR(1) grammar can parse it."""

from __future__ import annotations

from ..errors import Unparsed
from ..guesses.names import is_macro
from ..preprocess.operators import ALTERNATIVE_SPELLINGS, ASSIGNMENTS, PRECEDENCE
from ..preprocess.tokens import BROKEN, is_word
from . import folded_operands, keywords, tree
from .extents import skip_hints, statement_end
from .lookahead import POINTERS, Kind, Lookahead, Oracle
from .stream import Run
from .terminals import Terminal
from .type_definitions import read_type_definition

_FIXED = {
    ",": "_COMMA",
    ";": "_SEMICOLON",
    ":": "_COLON",
    "?": "_QUESTION",
    "=": "EQUALS",
    "...": "ELLIPSIS",
} | dict.fromkeys(ASSIGNMENTS - {"="}, "ASSIGN")
_PREFIXES = frozenset({"+", "-", "*", "&", "!", "~", "throw", "delete"})
_PLAIN_BINARY = frozenset(PRECEDENCE) - {">"}
_MAY_CONTINUE_NAME = frozenset({"<", "::"})
_ONLY_AFTER_VALUES = frozenset({".", "->", "+", "-", "/", "%", "==", "!=", "?"})
_NO_PLAIN_NAMES = keywords.RESERVED | {"requires"}
_FOLDERS = {"[": folded_operands.lambda_, "new": folded_operands.allocation, "requires": folded_operands.requirements}
_LITERAL_WORDS = frozenset({"true", "false", "nullptr", "this"})


class Classifier(Lookahead):
    def __init__(self, run: Run, oracle: Oracle) -> None:
        super().__init__(run, oracle)
        self.tokens = run.stream.tokens
        self.terminals: list[Terminal] = []

    def emit(self, terminal: str, at: int, payload: object = None) -> int:
        self.terminals.append(Terminal(terminal, self.tokens[at if at < self.end else self.end - 1], payload))
        return at + 1

    def fail(self, at: int) -> Unparsed:
        token = self.stream.tokens[min(at, self.end - 1)]
        explains = token.text.startswith(BROKEN) and token.text != BROKEN
        return Unparsed(token.text[1:] if explains else f"a syntax error at '{token.text[:40]}'", token.span)

    def statement(self, at: int, end: int) -> None:
        stream, texts = self.stream, self.texts
        word = texts[at]
        if word == "__extension__":
            self.statement(at + 1, end)
        elif word in ("{", "try"):
            self.body(at + (word == "try"), end)
        elif word in ("if", "for", "while", "switch"):
            at = self.emit(word.upper(), at)
            if texts[at] == "constexpr" or (is_macro(texts[at]) and texts[at + 1] == "("):  # a macro for the word
                at = self.emit("CONSTEXPR", at)
            at = self.body(self.header(at), end)
            if at < end:
                self.body(self.emit("_ELSE", at), end)
        elif word == "do":
            at = self.body(self.emit("DO", at), end)
            if texts[at] != "while":
                raise self.fail(at)
            self.expression(self.header(self.emit("WHILE", at)), end)
        elif word in ("return", "break", "continue", "goto"):
            self.expression(self.emit("JUMP", at), end)
        elif word in keywords.ASM:
            self.emit("ASM", at)
            opener = stream.find("(", at, end)
            if opener == end:
                raise self.fail(at)
            self.asm_sections(self.emit("LPAR", opener), stream.partner[opener])
            self.expression(self.emit("RPAR", stream.partner[opener]), end)
        else:
            self.clauses(at, end)
            if is_macro(word) and (at + 1 == end or (texts[at + 1] == "(" and stream.skip(at + 1) == end)):
                self.emit("_SEMICOLON", end)  # a macro from a missing header may bring its own

    def body(self, at: int, end: int) -> int:
        if at >= end:
            raise self.fail(at)
        at = skip_hints(self.stream, at, end)
        after = statement_end(self.stream, at, end)
        tokens = self.stream.inside(at) if self.texts[at] == "{" else Run(self.stream, at, after)
        self.emit("BODY", at, tokens)
        return after

    def header(self, opener: int) -> int:
        if self.texts[opener] != "(":
            raise self.fail(opener)
        closer = self.stream.partner[opener]
        self.clauses(self.emit("LPAR", opener, self.stream.inside(opener)), closer)
        return self.emit("RPAR", closer)

    def clauses(self, at: int, end: int) -> None:
        while at < end:
            after = self.stream.find(";", at, end)
            if self.is_declaration(at) and (after < end or self.declares_in_condition(at, end)):
                self.emit("_DECL", at)
                self.declaration(at, after)
            else:
                self.expression(at, after)
            at = self.emit("_SEMICOLON", after) if after < end else end

    def declares_in_condition(self, at: int, end: int) -> bool:
        """Whether a condition declares a variable.

        `if (A & b)` tests, while `if (A* b = c)` and `for (A& b : c)` declare.
        """
        return any(self.stream.find(sign, at, end) < end for sign in ("=", ":", "{"))

    def asm_sections(self, at: int, end: int) -> None:
        texts = self.texts
        operands = min(self.stream.find(sign, at, end) for sign in (":", "::"))
        while at < end:
            word = texts[at]
            if word in (":", "::", ","):
                for sign in word:
                    self.emit(_FIXED[sign], at)
                at += 1
            elif word in ("(", "["):
                at = self.group(at, *(("LPAR", "RPAR") if word == "(" else ("_LBRACKET", "RBRACKET")))
            elif word.endswith('"'):
                at = self.emit("STRING", at)
            elif at > operands and self.stream.is_name(at) and texts[at + 1] == "(":
                at = self.emit("STRING", at, '"+r"')  # a constraint from a missing header
            else:
                raise self.fail(at)

    def declaration(self, at: int, end: int) -> None:
        """Classifies a declaration.

        Specifiers, then declarators with their initialisers. A type or a parameter is a declaration too.
        """
        at = self.specifiers(at, end)
        while at < end:
            at = self.declarator(at, end)
            after = self.item_end(at, end)
            self.expression(at, after, follows_operand=True)
            at = self.emit("_COMMA", after) if after < end else end

    def item_end(self, at: int, end: int) -> int:
        texts = self.texts
        choices = 0  # a comma between a `?` and its `:` is an operator
        while at < end and (texts[at] != "," or choices > 0):
            choices += (texts[at] == "?") - (texts[at] == ":")
            if texts[at + 1] not in _MAY_CONTINUE_NAME and texts[at] not in ("[", "operator", "::", "decltype"):
                at = self.stream.skip(at)
            elif self.starts_name(at):
                at = self.name_end(at, is_member=texts[at - 1] in (".", "->"))[0]
            elif texts[at] in keywords.CASTS and texts[at + 1] == "<":
                at = (self.angle_end(at + 1, Kind.TYPE_TEMPLATE) or at) + 1
            elif (
                texts[at] == "["
                and texts[at - 1] in ("=", ",", "(")
                and (found := folded_operands.lambda_(self, at, end))
            ):
                at = found[1]  # its template parameters and its result type may hold commas
            else:
                at = self.stream.skip(at)
        return min(at, end)

    def specifiers(self, at: int, end: int, has_declarator: bool = True) -> int:
        stream, texts = self.stream, self.texts
        has_type = False
        while (at := stream.skip_attributes(at)) < end:
            word = texts[at]
            if word in keywords.SPECIFIERS:
                at = self.emit("SPECIFIER", at)
            elif word in keywords.BUILTIN_TYPES:
                at, has_type = self.emit("BUILTIN", at), True
            elif (definition := read_type_definition(stream, at, self.end)) and texts[definition[1] - 1] == "}":
                self.emit("DEFINITION", at, definition[0])
                at, has_type = definition[1], True
            elif word in keywords.TYPE_PREFIXES or word == "template" or word.startswith('"'):
                at += 1
            elif after := self.stray_macro_end(at, end, has_type, has_declarator):
                at = after
            elif not has_type and self.starts_name(at):
                at, has_type = self.name(at), True
            else:
                break
        return min(at, end)

    def stray_macro_end(self, at: int, end: int, has_type: bool, has_declarator: bool) -> int | None:
        """Passes over an attribute macro from a missing header: a name where the type and the declarator need none."""
        stream, texts = self.stream, self.texts
        if not stream.is_name(at) or texts[at + 1] in ("::", "<"):
            return None
        has_arguments = texts[at + 1] == "(" and is_macro(texts[at]) and texts[at + 2] not in POINTERS
        after = scan = stream.skip(at + 1) if has_arguments else at + 1
        while texts[scan := stream.skip_attributes(scan)] in keywords.SPECIFIERS and scan < end:
            scan += 1
        if scan >= end:
            return after if has_type and not has_declarator else None
        if texts[scan] in keywords.BUILTIN_TYPES or texts[scan] in keywords.TYPE_PREFIXES:
            return after
        if not stream.is_name(scan) or self.oracle([texts[at]]) is not Kind.UNKNOWN:
            return None
        if has_type or has_arguments or not has_declarator:
            return after
        rest = self.name_end(scan)[0]
        rest += texts[rest] in keywords.CV
        return after if rest < end and (stream.is_name(rest) or texts[rest] in POINTERS) else None

    def declarator(self, at: int, end: int, takes_arguments: bool = True) -> int:
        stream, texts = self.stream, self.texts
        while (at := stream.skip_attributes(at)) < end:
            if texts[at] in POINTERS or texts[at] in keywords.CV or texts[at] == "...":
                at = self.emit("POINTER" if texts[at] in POINTERS else _FIXED.get(texts[at], "SPECIFIER"), at)
            elif star := self.member_star(at):
                at = self.emit("POINTER", star, Run(stream, at, star - 1))
            elif stream.is_name(at) and stream.is_name(at + 1) and at + 1 < end:
                at += 1  # a spelling of `restrict` from a missing header
            else:
                break
        if at >= end:
            return end
        if texts[at] == "(" and takes_arguments and stream.is_name(at + 1) and texts[at + 2] == ")":
            at = self.emit("ID", at + 1) + 1  # macros like to put a name in parentheses
        elif texts[at] == "(" and (texts[at + 1] in POINTERS or self.member_star(at + 1)):
            self.descend(at)
            self.declarator(self.emit("_NESTED_LPAR", at), stream.partner[at])
            at, takes_arguments = self.emit("RPAR", stream.partner[at]), False
            self.depth -= 1
        elif texts[at] == "[" and "auto" in texts[max(at - 3, 0) : at]:
            self.emit("BINDINGS", at, tuple(stream.inside(at).texts[::2]) or ("",))
            at = stream.skip(at)
        elif stream.is_name(at):
            at = self.emit("ID", at)
            if texts[at] == "<" and at < end:
                at = stream.skip_angles(at, end)  # a variable template's specialisation
        else:
            takes_arguments = False
        while (at := stream.skip_attributes(at)) < end:
            if texts[at] == "[":
                at = self.group(at, "_LBRACKET", "RBRACKET")
            elif texts[at] == "(" and not takes_arguments:
                self.emit("PARAMETERS", at, stream.inside(at))
                at = stream.skip(at)
                while texts[at] in ("const", "noexcept"):
                    at += 1
            else:
                break
        return min(at, end)

    def type(self, at: int, end: int, has_declarator: bool = False) -> int:
        return self.declarator(self.specifiers(at, end, has_declarator), end, takes_arguments=False)

    def name(self, at: int, is_member: bool = False) -> int:
        texts = self.texts
        if texts[at + 1] not in _MAY_CONTINUE_NAME and self.stream.is_name(at):
            token = self.tokens[at]
            return self.emit("NAME", at, tree.Name((tree.Segment(token.text),), False, token.span))
        end = self.name_end(at, is_member)[0]
        while at < end:
            word = texts[at]
            if word == "<":
                if not (closer := self.angles.get(at)):
                    raise self.fail(at)
                self.arguments(self.emit("_LANGLE", at), closer)
                at = self.emit("RANGLE", closer)
            elif word in keywords.DECLTYPES and texts[at + 1] == "(":
                at = self.group(self.emit("DECLTYPE", at), "LPAR", "RPAR")
            elif word in ("operator", "~"):
                after = self.operator_end(at) if word == "operator" else at + 2
                is_conversion = word == "operator" and is_word(texts[at + 1]) and texts[at + 1] not in ("new", "delete")
                self.emit("ID", at, (" " if is_conversion else "").join(texts[at:after]))
                at = after
            elif word == "template":
                at += 1
            elif word == "::" or is_word(word):
                at = self.emit("SCOPE" if word == "::" else "ID", at)
            else:
                raise self.fail(at)
        return end

    def arguments(self, at: int, end: int) -> None:
        """Classifies arguments. A list in which a type may stand for an expression."""
        self.descend(at - 1)
        while at < end:
            after = self.item_end(at, end)
            if self.is_type_argument(at, after):
                self.emit("_TYPE", at)
                self.type(at, after)
            else:
                self.expression(at, after)
            at = self.emit("_COMMA", after) if after < end else end
        self.depth -= 1

    def is_type_argument(self, at: int, end: int) -> bool:
        """A lone name is left to the lowering, which knows more."""
        if self.starts_name(at):
            if end == at + 1 or self.texts[at + 1] in _ONLY_AFTER_VALUES:
                return False
            if self.name_end(at)[0] >= end - (self.texts[end - 1] == "..."):
                return False
        return self.type_kind(at, end) is Kind.TYPE

    def group(self, opener: int, left: str, right: str) -> int:
        self.descend(opener)
        closer = self.stream.partner[opener]
        self.expression(self.emit(left, opener), closer)
        self.depth -= 1
        return self.emit(right, closer)

    def expression(self, at: int, end: int, follows_operand: bool = False) -> None:
        stream, texts = self.stream, self.texts
        while at < end:
            word = texts[at]
            if word in _FIXED:
                at, follows_operand = self.emit(_FIXED[word], at), False
            elif texts[at + 1] not in _MAY_CONTINUE_NAME and word.isidentifier() and word not in _NO_PLAIN_NAMES:
                if follows_operand and texts[at - 1].endswith('"') and stream.touches(at - 1):
                    at += 1  # the suffix of a string literal
                    continue
                token = stream.tokens[at]
                self.terminals.append(Terminal("FOLDED", token, tree.Name((tree.Segment(word),), False, token.span)))
                at, follows_operand = at + 1, True
            elif follows_operand and word in _PLAIN_BINARY:
                at, follows_operand = self.emit("BINARY", at), False
            elif follows_operand and word in ("(", "["):
                at, follows_operand = self.infix(at, end)
            elif not follows_operand and word[0].isdigit():
                at, follows_operand = self.emit("LITERAL", at), True
            elif word == "." and texts[at + 1] == "*":
                at, follows_operand = self.emit("BINARY", at, ".*") + 1, False
            elif word == "::" and texts[at + 1] in ("new", "delete"):
                at += 1
            elif word == "requires" and not follows_operand and folded_operands.requirements(self, at, end):
                at, follows_operand = self.operand(at, end)
            elif (is_word(word) and word not in keywords.RESERVED) or self.starts_name(at):
                at, follows_operand = self.name(at), True
            elif word in ("++", "--"):
                at = self.emit("STEP", at)
            elif word in (".", "->"):
                at = self.emit("ACCESS", at)
                at, follows_operand = self.name(at, is_member=True) if at < end else at, True
            elif word == "{" and (table := folded_operands.numbers(stream.inside(at))):
                self.emit("FOLDED", self.emit("LBRACE", at), table)
                at, follows_operand = self.emit("RBRACE", stream.partner[at]), True
            elif word == "{":
                at, follows_operand = self.group(at, "LBRACE", "RBRACE"), True
            elif follows_operand and word[-1] != '"':
                at, follows_operand = self.infix(at, end)
            elif (after := stream.skip_attributes(at)) > at:
                at = after
            else:
                at, follows_operand = self.operand(at, end)

    def infix(self, at: int, end: int) -> tuple[int, bool]:
        """What follows an operand. Gives the next index, and whether an operand has just ended."""
        stream, texts = self.stream, self.texts
        word = ALTERNATIVE_SPELLINGS.get(texts[at], texts[at])
        if word == "(":
            self.arguments(self.emit("LPAR", at), stream.partner[at])
            return self.emit("RPAR", stream.partner[at]), True
        if word == "[":
            return self.group(at, "_LBRACKET", "RBRACKET"), True
        if word == "->*":
            return self.emit("BINARY", at), False
        if word == "<<<":
            start = closer = at + 1
            while closer < end and texts[closer : closer + 4] != [">", ">", ">", "("]:
                closer = stream.skip(closer)
            if closer >= end:
                raise self.fail(at)
            self.emit("_LAUNCH", at)
            outer_end, self.end = self.end, closer
            self.arguments(start, closer)
            self.end = outer_end
            return self.emit("_END_LAUNCH", closer) + 2, True
        after = at + 1
        while word in (">", ">>") and word + texts[after] in (">>", ">=", ">>=") and stream.touches(after - 1):
            word, after = word + texts[after], after + 1
        if word not in PRECEDENCE and word not in ASSIGNMENTS:
            raise self.fail(at)
        self.emit("BINARY" if word in PRECEDENCE else "ASSIGN", at, word)
        return after, False

    def operand(self, at: int, end: int) -> tuple[int, bool]:
        """What starts an operand, other than a name."""
        texts = self.texts
        word = ALTERNATIVE_SPELLINGS.get(texts[at], texts[at])
        if word[0].isdigit() or word in _LITERAL_WORDS or (len(word) > 1 and (word[0] == "." or word[-1] == "'")):
            return self.emit("LITERAL", at), True
        if word == "(":
            return self.parenthesis(at)
        if word in _PREFIXES:
            self.emit("UNARY", at, word)
            if word == "throw" and texts[at + 1] == ";":
                return self.emit("LITERAL", at, "0"), True
            return at + (3 if word == "delete" and texts[at + 1] == "[" else 1), False
        if len(word) > 1 and word[-1] == '"':
            return self.emit("STRING", at), True
        if word in keywords.BUILTIN_TYPES:
            after = next(
                each for each in range(at, end + 1) if each == end or texts[each] not in keywords.BUILTIN_TYPES
            )
            self.emit("BUILTIN", at, " ".join(texts[at:after]))  # some compilers take `unsigned int(x)`
            return after, True
        if word == "noexcept" and texts[at + 1] == "(":
            return self.group(self.emit("MEASURE", at), "LPAR", "RPAR"), True
        if word in keywords.CASTS and texts[at + 1] == "<" and (closer := self.angle_end(at + 1, Kind.TYPE_TEMPLATE)):
            self.arguments(self.emit("_LANGLE", self.emit("CAST", at)), closer)
            if texts[closer + 1] != "(":
                raise self.fail(closer)
            return self.group(self.emit("RANGLE", closer), "LPAR", "RPAR"), True
        if word in keywords.MEASURES:
            return self.measure(at)
        if word in _FOLDERS and (folded := _FOLDERS[word](self, at, end)):
            self.emit("FOLDED", at, folded[0])
            return folded[1], True
        if word == "typename":
            return at + 1, False
        raise self.fail(at)

    def measure(self, at: int) -> tuple[int, bool]:
        counts_pack = self.texts[at + 1] == "..."
        opener = self.emit("MEASURE", at, keywords.MEASURES[self.texts[at]] + "..." * counts_pack) + counts_pack
        if self.texts[opener] != "(":
            return opener, False
        closer = self.stream.partner[opener]
        if counts_pack or self.type_kind(opener + 1, closer) is not Kind.TYPE:
            return self.group(opener, "LPAR", "RPAR"), True
        self.emit("_TYPE", self.emit("CAST_LPAR", opener))
        self.type(opener + 1, closer)
        return self.emit("RPAR", closer), True

    def parenthesis(self, opener: int) -> tuple[int, bool]:
        stream, texts = self.stream, self.texts
        closer = stream.partner[opener]
        if texts[opener + 1] == "{" and stream.skip(opener + 1) == closer and texts[closer - 2] in (";", "}"):
            span = Run(stream, opener, closer + 1).span
            self.emit("FOLDED", opener, tree.StatementExpression(stream.inside(opener + 1), span))
            return closer + 1, True
        if self.is_cast(opener):
            self.type(self.emit("CAST_LPAR", opener), closer)
            return self.emit("RPAR", closer), False
        dots = stream.find("...", opener + 1, closer)
        before = ALTERNATIVE_SPELLINGS.get(texts[dots - 1], texts[dots - 1])
        if dots == closer or not (dots == opener + 1 or before in PRECEDENCE or before == ","):
            return self.group(opener, "LPAR", "RPAR"), True
        self.emit("_FOLD", self.emit("LPAR", opener))
        self.expression(opener + 1, dots - 1)
        symbol = texts[dots + 1 if dots == opener + 1 else dots - 1]
        self.emit("ELLIPSIS", dots, ALTERNATIVE_SPELLINGS.get(symbol, symbol))
        self.expression(dots + 2, closer)
        return self.emit("RPAR", closer), True
