"""Which part of Python an expression may use."""

from __future__ import annotations

import ast
import keyword
import warnings

from breakplay.errors import suggest

MAX_LENGTH = 2000
MAX_DEPTH = 40

BUILT_IN = ("reward", "score", "step", "done")
UNLESS_REPORTED = ("action", "terminated", "truncated")
"""Built in, unless the game or [watch] has a value of that name."""
OVER_TIME = ("prev", "start", "ever", "count", "streak")
# The fewest and the most arguments.
FUNCTIONS = {
    **dict.fromkeys(OVER_TIME, (1, 1)),
    **dict.fromkeys(("abs", "sqrt", "floor", "ceil", "int", "float", "bool", "missing"), (1, 1)),
    **dict.fromkeys(("len", "sum", "any", "all"), (1, 1)),
    "round": (1, 2),
    **dict.fromkeys(("min", "max", "hypot"), (1, MAX_LENGTH)),
}
_ALLOWED = (
    *(ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Slice, ast.Tuple, ast.List, ast.Set),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp),
    *(ast.Load, ast.boolop, ast.operator, ast.unaryop, ast.cmpop),
)
_REFUSED: dict[type, str] = {
    ast.Attribute: 'attributes are not allowed. For a value in a dict, write name["key"].',
    ast.Is: '"is" is not allowed. Use == or missing(x).',
    ast.IsNot: '"is not" is not allowed. Use != or not missing(x).',
    ast.Invert: '"~" is not allowed. Use "not".',
    ast.MatMult: '"@" is not allowed. Use "*".',
    ast.keyword: "functions take no named arguments. Pass them by position.",
}


def parse(text: str) -> ast.expr:
    """The checked tree of an expression. Raises ValueError with a message for the user."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"over {MAX_LENGTH} characters long. Move parts of it to [watch].")
    if not text.strip():
        raise ValueError('the expression is empty. Write one, such as "score >= 1".')
    try:
        with warnings.catch_warnings(action="ignore"):
            # The brackets let an expression span lines; the second kind stops "a) + (b".
            tree = ast.parse(f"(\n{text}\n)", mode="eval").body
            ast.parse(f"[\n{text}\n]", mode="eval")
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r:.100}: {_syntax_hint(text, error)}") from None
    except (RecursionError, MemoryError):
        raise ValueError(_TOO_DEEP) from None
    _check(tree, 1)
    return tree


def parse_condition(text: str) -> ast.expr:
    """As `parse`. A list or a piece of text would hold at every step, and prove a false finding."""
    tree = parse(text)
    if isinstance(tree, ast.Tuple | ast.List | ast.Set):
        raise ValueError('this is a list, not a condition. Join conditions with "and" or "or".')
    if isinstance(tree, ast.Constant) and isinstance(tree.value, str):
        raise ValueError("this is text, not a condition. Remove the inner quotes.")
    return tree


def names(tree: ast.expr) -> list[str]:
    """The values that an expression reads."""
    called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    found = (n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and id(n) not in called)
    return list(dict.fromkeys(found))


def is_free(name: str) -> bool:
    """Whether a game's value may be given this name. Its own `score` stands for the built-in."""
    return is_readable(name) and (name == "score" or name not in BUILT_IN)


def is_readable(name: str) -> bool:
    """Of a game's value. Python reads some letters as others, and built-in names hide it."""
    if not name.isidentifier() or keyword.iskeyword(name) or len(name) > 60:
        return False
    return (name not in BUILT_IN or name == "score") and names(parse(name)) == [name]


_TOO_DEEP = f"nested over {MAX_DEPTH} levels deep. Move parts of it to [watch]."


def _syntax_hint(text: str, error: SyntaxError) -> str:
    for wrong, right in (("&&", "and"), ("||", "or"), ("=>", ">="), ("=<", "<="), (" = ", "==")):
        if wrong in text:
            return f'write "{right}" for "{wrong.strip()}".'
    reason = "the brackets do not match" if "parenthesis" in error.msg else error.msg.rstrip(".?")
    return f'{reason}. Expressions are written as in Python, like "hp <= 0".'


def _check(node: ast.AST, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    if type(node) in _REFUSED:
        raise ValueError(_REFUSED[type(node)])
    if not isinstance(node, _ALLOWED):
        raise ValueError(
            f"{ast.unparse(node)!r:.80} is not allowed. Use names, numbers, text, operators, "
            f"indexing and the functions {', '.join(FUNCTIONS)}."
        )
    if isinstance(node, ast.Constant):
        if not isinstance(node.value, int | float | str):
            raise ValueError(f"{node.value!r:.40} is not allowed. To test a value, use missing(x).")
        if isinstance(node.value, int) and abs(node.value) > 1e300:
            raise ValueError("a number is too large. The limit is 1e300.")
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name not in FUNCTIONS:
            raise ValueError(f'there is no function "{name:.60}".{suggest(name, FUNCTIONS)}')
        fewest, most = FUNCTIONS[name]
        if not fewest <= len(node.args) <= most and not node.keywords:
            wanted = {1: "one argument", 2: "one or two arguments"}.get(most, "arguments")
            raise ValueError(f"{name}() takes {wanted}, not {len(node.args)}.")
    for child in ast.iter_child_nodes(node):
        _check(child, depth + 1)
