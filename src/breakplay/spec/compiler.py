"""Checked expression trees to straight-line Python, one assignment a node.

There are no loops and no short cuts, so a step's cost is bounded by the spec's size and the
functions over time see every step. Users' text enters the code only through `repr`.
"""

from __future__ import annotations

import ast
from itertools import pairwise
from typing import Literal, NamedTuple

from breakplay.spec import runtime
from breakplay.spec.syntax import OVER_TIME, UNLESS_REPORTED

_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_COMPARISONS: dict[type, str] = {
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.In: "in", ast.NotIn: "not in"},
}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_ALMOST = 1e-6  # A strict comparison of equal values is false, so its distance is above zero.


class Term(NamedTuple):
    """A variable or literal of the generated code. A "truth" is True, False or NaN."""

    code: str
    type: Literal["number", "truth", "any"]


class Compiler:
    """Collects the lines that compute expressions from `state` and `memory`."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, str]] = []
        """Each line of code with the spec key that it serves."""
        self.key = ""
        self.memory: list[object] = []
        """What the functions over time hold before a run."""
        self.signals: list[str] = []
        """Numbers that mark progress and that the game's state does not show."""
        self.reads_action = False
        self._terms: dict[ast.AST, Term] = {}
        self._watch: dict[str, ast.expr] = {}
        self._distances: dict[tuple[ast.AST, bool], str] = {}
        self._conversions: dict[tuple[str, str], str] = {}
        self._present = {"step", "done"}
        """The variables and literals that are never missing, and so need no test for it."""
        self._names = {
            "step": Term("step", "number"),
            "reward": Term("reward", "number"),
            "done": Term("done", "truth"),
        }

    def define(self, name: str, tree: ast.expr) -> Term:
        term = self.value(tree)
        # A variable, so that two names for equal numbers are two of the monitor's numbers.
        self._names[name] = term if term.code.isidentifier() else self._emit(*term)
        self._watch[name] = tree
        return self._names[name]

    def value(self, node: ast.expr) -> Term:
        if node not in self._terms:
            self._terms[node] = self._translate(node)
        return self._terms[node]

    def number(self, node: ast.expr) -> str:
        code, kind = self.value(node)
        return code if kind == "number" else self._convert(code, "float", "number")

    def truth(self, node: ast.expr) -> str:
        code, kind = self.value(node)
        return code if kind == "truth" else self._convert(code, "bool", "truth")

    def _convert(self, code: str, cls: str, function: str) -> str:
        if (code, cls) not in self._conversions:
            term = self._emit(f"{code} if {code}.__class__ is {cls} else {function}({code})")
            self._conversions[code, cls] = term.code
        return self._conversions[code, cls]

    def distance(self, node: ast.expr, wanted: bool = True, depth: int = 0) -> str:
        """How far a condition is from being `wanted`: 0 when it is, and else above 0."""
        if (node, wanted) not in self._distances:
            self._distances[node, wanted] = self._distance(node, wanted, depth + 1)
        return self._distances[node, wanted]

    def _distance(self, node: ast.expr, wanted: bool, depth: int) -> str:
        met = f"{self.truth(node)} is {wanted}"
        match node:
            case _ if depth > 50:  # A long chain of [watch] names.
                apart = "1.0"
            case ast.Name(id=name) if name in self._watch:
                return self.distance(self._watch[name], wanted, depth)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self.distance(operand, not wanted, depth)
            case ast.Call(func=ast.Name(id="ever"), args=[inner]) if wanted:
                apart = self.distance(inner, True, depth)
            case ast.BoolOp(op=op, values=values):
                parts = [self.distance(value, wanted, depth) for value in values]
                self.signals += parts
                apart = self._join(parts, every=isinstance(op, ast.And) == wanted)
            case ast.Compare(left=left, ops=ops, comparators=rest):
                sides = pairwise(self.value(side) for side in (left, *rest))
                parts = [self._gap(op, *pair, wanted) for op, pair in zip(ops, sides, strict=True)]
                apart = self._join(parts, every=wanted)
            case _:
                apart = "1.0"
        if apart == "1.0":
            return self._emit(f"0.0 if {met} else 1.0").code
        if not apart.isidentifier():
            apart = self._emit(apart).code
        above_zero = f"{apart} if {apart} > 0.0 else {_ALMOST} if {apart} <= 0.0 else FAR"
        return self._emit(f"0.0 if {met} else {above_zero}").code

    def _gap(self, op: ast.cmpop, left: Term, right: Term, wanted: bool) -> str:
        symbol, a, b = _COMPARISONS[type(op)], left.code, right.code
        symbol = symbol if wanted else _OPPOSITE.get(symbol, "")
        if symbol not in ("<", "<=", ">", ">=", "=="):
            return "1.0"
        gap = {"<": f"{a} - {b}", ">": f"{b} - {a}", "=": f"abs({a} - {b})"}[symbol[0]]
        return self._emit(
            f"(0.0 if {a} {symbol} {b} else {gap}) if {_floats(left, right)} else 1.0"
        ).code

    @staticmethod
    def _join(parts: list[str], every: bool) -> str:
        if len(parts) == 1:
            return parts[0]
        # A product, so that a clause in large units does not drown one in small units.
        product = " * ".join(f"(1.0 + {part})" for part in parts)
        return f"{product} - 1.0" if every else f"min({', '.join(parts)})"

    def _emit(self, code: str, kind: Literal["number", "truth", "any"] = "any") -> Term:
        name = f"v{len(self.lines)}"
        self.lines.append((f"{name} = {code}", self.key))
        return Term(name, kind)

    def _strict(self, code: str, kind: Literal["number", "truth"], *operands: str) -> Term:
        """`code`, which is missing exactly if an operand is."""
        term = self._emit(self._unless_missing(code, *operands), kind)
        if self._present.issuperset(operands):
            self._present.add(term.code)
        return term

    def _unless_missing(self, code: str, *operands: str) -> str:
        known = " and ".join(f"{a} == {a}" for a in operands if a not in self._present)
        return f"{code} if {known} else NAN" if known else code

    def _translate(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=bool() as flag):
                return self._emit(repr(flag), "truth")
            case ast.Constant(value=str() as text):
                return self._emit(repr(text))
            case ast.Constant(value=int() | float() as number):
                literal = repr(float(number))
                self._present.add(literal)
                return Term(literal, "number")
            case ast.Name(id=name):
                return self.name(name)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                a = self.truth(operand)
                return self._strict(f"(not {a})", "truth", a)
            case ast.UnaryOp(op=op, operand=operand):
                sign = "-" if isinstance(op, ast.USub) else ""
                return self._emit(f"{sign}{self.number(operand)}", "number")
            case ast.BinOp(left=left, op=op, right=right):
                a, b = self.number(left), self.number(right)
                if type(op) in _ARITHMETIC:
                    return self._emit(f"{a} {_ARITHMETIC[type(op)]} {b}", "number")
                return self._emit(f"f_{type(op).__name__}({a}, {b})", "number")
            case ast.BoolOp(op=op, values=values):
                operands = [(self.value(value), self.truth(value)) for value in values]
                return self._logic(operands, decisive=isinstance(op, ast.Or))
            case ast.Compare(left=left, ops=ops, comparators=rest):
                sides = pairwise([self.value(side) for side in (left, *rest)])
                links = [self._compare(op, *pair) for op, pair in zip(ops, sides, strict=True)]
                return self._logic([(link, link.code) for link in links], decisive=False)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                c, yes, no = self.truth(test), self.value(body), self.value(orelse)
                code = f"{yes.code} if {c} is True else {no.code} if {c} is False else NAN"
                return self._emit(code, yes.type if yes.type == no.type else "any")
            case ast.Subscript(value=value, slice=key):
                return self._emit(f"index({self.value(value).code}, {self.value(key).code})")
            case ast.Slice(lower=lower, upper=upper, step=step):
                ends = (self.number(end) if end else "None" for end in (lower, upper, step))
                return self._emit(f"slice({', '.join(ends)})")
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                codes = [self.value(item).code for item in items]
                return self._emit(f"flat({', '.join(codes)})")
            case ast.Call(func=ast.Name(id=name), args=args):
                return self._call(name, args)
        raise AssertionError(f"unchecked syntax: {ast.dump(node)}")

    def name(self, name: str) -> Term:
        if name not in self._names:
            otherwise = "score" if name == "score" else "NAN"
            if name in UNLESS_REPORTED:
                # Once the game has reported it, a step without it has none.
                self._emit(f"{name!r} in state and reported.add({name!r})")
                otherwise = f"NAN if {name!r} in reported else {name}"
                self.reads_action |= name == "action"
            v = self._emit(f"state.get({name!r}, {otherwise})").code
            self._names[name] = self._emit(
                f"{v} if (c := {v}.__class__) is float or c is bool "
                f"else float({v}) if c is int and abs({v}) < 1e300 else load({v})"
            )
        return self._names[name]

    def _compare(self, op: ast.cmpop, left: Term, right: Term) -> Term:
        symbol, a, b = _COMPARISONS[type(op)], left.code, right.code
        code = f"compare({symbol!r}, {a}, {b})"
        if symbol in _OPPOSITE:
            quick = self._unless_missing(f"{a} {symbol} {b}", a, b)
            code = f"({quick}) if {_floats(left, right)} else {code}"
        return self._emit(code, "truth")

    def _logic(self, operands: list[tuple[Term, str]], decisive: bool) -> Term:
        """Python's `and` or `or`, where a missing operand matters only if no other decides."""
        if len(operands) == 1:
            return operands[0][0]
        code = "".join(f"{term.code} if {t} is {decisive} else " for term, t in operands)
        all_truths = all(term.type == "truth" for term, _ in operands)
        code += self._unless_missing(operands[-1][0].code, *(t for _, t in operands))
        return self._emit(code, "truth" if all_truths else "any")

    def _call(self, name: str, args: list[ast.expr]) -> Term:
        if name in OVER_TIME:
            return self._over_time(name, args[0])
        if name in runtime.ON_NUMBERS:
            return self._emit(f"f_{name}({', '.join([self.number(a) for a in args])})", "number")
        if name in ("min", "max", "hypot") and len(args) > 1:
            return self._of_numbers(name, [self.number(arg) for arg in args])
        code = f"f_{name}({', '.join([self.value(arg).code for arg in args])})"
        return self._emit(code, "truth" if name in ("any", "all", "bool", "missing") else "number")

    def _of_numbers(self, name: str, numbers: list[str]) -> Term:
        """The usual case, inline: ten times as fast as the function that also takes a list."""
        if name == "hypot":
            total = "0.0"
            for a in numbers:
                total = self._emit(f"{total} + {a} * {a}").code
            return self._emit(f"sqrt({total})", "number")
        return self._strict(f"{name}({', '.join(numbers)})", "number", *numbers)

    def _over_time(self, name: str, arg: ast.expr) -> Term:
        now = self.value(arg)
        a = now.code if name in ("prev", "start") else self.truth(arg)
        slot = f"memory[{len(self.memory)}]"
        self.memory.append({"ever": False, "count": 0.0, "streak": 0.0}.get(name, runtime.NAN))
        kept = f"{a} if {a}.__class__ is float else keep({a})" if now.type == "any" else a
        if name == "prev":
            before = self._emit(slot, now.type)
            self._emit(f"{slot} = {kept}")
            return before
        if name == "start":
            return self._emit(f"{slot} = ({kept}) if f_missing({slot}) else {slot}", now.type)
        update = {
            "ever": f"{slot} or {a} is True",
            "count": f"{slot} + 1.0 if step and {a} is True else {slot}",
            "streak": f"{slot} + 1.0 if step and {a} is True else 0.0",
        }[name]
        term = self._emit(f"{slot} = {update}", "truth" if name == "ever" else "number")
        self.signals.append(term.code)
        self._present.add(term.code)
        return term


def _floats(*terms: Term) -> str:
    """Code that tests whether all of these are floats."""
    unsure = [f"{term.code}.__class__ is float" for term in terms if term.type != "number"]
    return " and ".join(unsure) or "True"
