"""Python's own syntax tree, in ours. The program is parsed, and never run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Sequence

from helmholtz.reading.programs.syntax import Fault, Syntax, made

_SIGNS = {
    ast.Add: ".+",
    ast.Sub: ".-",
    ast.Mult: ".*",
    ast.Div: "./",
    ast.Pow: ".^",
    ast.MatMult: "*",
    ast.FloorDiv: "//",
}
_HARMLESS = re.compile(
    r"(\w+\.)*(n?jit|staticmethod|dataclass|property$|partial\((jax\.)?jit).*", re.DOTALL
)  # decorators
_OTHER_OPERATOR = "only + - * / ** and @ are read, and % jumps like a branch"
_RECORDS = ("NamedTuple", "object")
_MAGIC = re.compile(r"^(?:%%?|!)[a-z]+\b(?: [^=()\n]*(?:==\S*)?)?$", re.MULTILINE)  # a notebook's


def parse(text: str) -> Syntax:
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes in the labels of a plot
            tree = ast.parse(textwrap.dedent(_MAGIC.sub(_unmagic, text.replace("\N{NO-BREAK SPACE}", " "))))
    except SyntaxError as error:
        raise Fault(f"this is not valid Python: {error.msg}").at(error.lineno or 1) from None
    except (ValueError, MemoryError):
        raise Fault("this is not valid Python").at(1) from None
    return _block(tree.body, 1)


def _unmagic(line: re.Match[str]) -> str:
    return "exec()" if line[0].startswith("%run") else ""


def _block(body: Sequence[ast.stmt], line: int) -> Syntax:
    return made("block", line, *map(_statement, body))


def _statement(node: ast.stmt) -> Syntax:
    line = node.lineno
    match node:
        case ast.Assign(targets=[first, *others]):
            copies = (made("assign", line, _value(other), _value(first)) for other in others)
            return made("block", line, made("assign", line, _value(first), _value(node.value)), *copies)
        case ast.AnnAssign(value=ast.expr() as value):
            return made("assign", line, _value(node.target), _value(value))
        case ast.AugAssign() if type(node.op) in _SIGNS:
            return made("update", line, _value(node.target), _value(node.value), text=_SIGNS[type(node.op)])
        case ast.AugAssign():
            operand = made("opaque", line, _value(node.value), text="this operator is not read")
            return made("update", line, _value(node.target), operand, text=".+")
        case ast.Expr():
            return _value(node.value)
        case ast.Return():
            return made("return", line, _value(node.value, line))
        case ast.FunctionDef() | ast.ClassDef():
            return _definition(node)
        case ast.Import() | ast.ImportFrom():
            return made("block", line, *(_import(node, name) for name in node.names))
        case ast.Global() | ast.Nonlocal():
            names = (made("name", line, text=name) for name in node.names)
            return made("global", line, *names, text=type(node).__name__.lower())
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            return _block(node.body, line)
        case ast.With():
            return made("block", line, *(_value(item.context_expr) for item in node.items), _block(node.body, line))
        case ast.If():
            return made(
                "branch", line, _value(node.test), _block(node.body, line), _block(node.orelse, line), text="if"
            )
        case ast.Try():
            bodies = [[*node.body, *node.orelse], *(handler.body for handler in node.handlers), node.finalbody]
            return made("branch", line, *(_block(body, line) for body in bodies), text="try")
        case ast.Match():
            return made("branch", line, *(_block(case.body, line) for case in node.cases), text="match")
        case ast.For():
            body = _block([*node.body, *node.orelse], line)
            return made("loop", line, _value(node.target), body, _value(node.iter), text="for")
        case ast.While():
            body = made("block", line, _value(node.test), _block([*node.body, *node.orelse], line))
            return made("loop", line, made("nothing", line), body, text="while")
        case ast.Delete() if parts := [_value(x) for x in node.targets if not isinstance(x, ast.Name)]:
            return made("refused", line, *parts, text="`del` is not read")
        case ast.Pass() | ast.Assert() | ast.AnnAssign() | ast.Delete():
            return made("nothing", line)
    return made("refused", line, text=f"`{type(node).__name__.lower()}` is not read")


def _import(node: ast.Import | ast.ImportFrom, name: ast.alias) -> Syntax:
    path = name.name if name.asname else name.name.partition(".")[0]
    whole = f"{node.module}.{path}" if isinstance(node, ast.ImportFrom) else path
    return made("import", node.lineno, made("name", node.lineno, text=name.asname or path), text=whole)


def _definition(node: ast.FunctionDef | ast.ClassDef) -> Syntax:
    line, decorators = node.lineno, list(map(ast.unparse, node.decorator_list))
    if cause := _why_unread(node, decorators):  # a call of it may still do what its functions do
        functions = (_function(f, "") for f in ast.walk(node) if isinstance(f, ast.FunctionDef))
        return made("assign", line, made("name", line, text=node.name), made("opaque", line, *functions, text=cause))
    if isinstance(node, ast.FunctionDef):
        return _function(node, node.name, "property" in decorators)
    has_fields = any("dataclass" in x or "NamedTuple" in x for x in (*decorators, *map(ast.unparse, node.bases)))
    members = (
        made("field", line, *map(_default, filter(None, [s.value])), text=ast.unparse(s.target))
        if has_fields and isinstance(s, ast.AnnAssign)
        else _statement(s)
        for s in node.body
    )
    return made("class", line, *members, text=node.name)


def _why_unread(node: ast.FunctionDef | ast.ClassDef, decorators: list[str]) -> str | None:
    if not all(map(_HARMLESS.fullmatch, decorators)):
        return f"a decorator may change what {node.name} does"
    if isinstance(node, ast.ClassDef):
        inherits = not all(ast.unparse(base).endswith(_RECORDS) for base in node.bases)
        return f"{node.name} inherits from another class" if inherits else None
    is_generator = any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in ast.walk(node))
    return f"{node.name} is a generator" if is_generator else None


def _function(node: ast.FunctionDef, name: str, is_property: bool = False) -> Syntax:
    line = node.lineno
    results = made("tuple", line, text="property" * is_property)
    return made("function", line, _parameters(node.args, line), results, _block(node.body, line), text=name)


def _default(node: ast.expr) -> Syntax:
    """Of a field of a dataclass."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("field", "dataclasses.field"):
        given = {k.arg: _value(k.value) for k in node.keywords}
        if "init" not in given and "default" in given:
            return given["default"]
        if "init" not in given and "default_factory" in given:
            return made("call", node.lineno, given["default_factory"])
    return _value(node)


def _parameters(node: ast.arguments, line: int) -> Syntax:
    """Those that only a keyword can give are `field`s."""
    placed = [*node.posonlyargs, *node.args]
    defaults: list[ast.expr | None] = [None] * (len(placed) - len(node.defaults))
    found = [
        made("keyword", line, _value(default), text=p.arg) if default else made("name", line, text=p.arg)
        for p, default in zip(placed, [*defaults, *node.defaults])
    ]
    found += [made("starred", line, text=node.vararg.arg)] if node.vararg else []
    found += [made("record", line, text=node.kwarg.arg)] if node.kwarg else []
    for p, default in zip(node.kwonlyargs, node.kw_defaults):
        found.append(made("field", line, *map(_value, filter(None, [default])), text=p.arg))
    return made("parameters", line, *found)


def _value(node: ast.expr | None, line: int = 0) -> Syntax:
    line = node.lineno if node else line
    match node:
        case None | ast.Constant(value=None):
            return made("nothing", line)
        case ast.Constant(value=bool() | int() | float() as number) if abs(number) < 1e300:
            return made("number", line, text=repr(number))
        case ast.Constant(value=str() as text):
            return made("string", line, text=text)
        case ast.Constant():
            return made("refused", line, text="this is no real number of a size that is read")
        case ast.Name():
            return made("name", line, text=node.id)
        case ast.BinOp():
            return _operation(node)
        case ast.UnaryOp(op=ast.USub()):
            return made("negative", line, _value(node.operand))
        case ast.UnaryOp(op=ast.UAdd()):
            return made("operator", line, made("number", line, text="1"), _value(node.operand), text=".*")  # a copy
        case ast.Tuple() | ast.List():
            return made(type(node).__name__.lower(), line, *map(_value, node.elts))
        case ast.Starred():
            return made("starred", line, _value(node.value))
        case ast.Attribute():
            return made("attribute", line, _value(node.value), text=node.attr)
        case ast.Subscript():
            indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return made("index", line, _value(node.value), *map(_value, indices))
        case ast.Slice():
            return made("slice", line, *(_value(end, line) for end in (node.lower, node.upper, node.step)))
        case ast.Call():
            keywords = (made("keyword", line, _value(k.value), text=k.arg or "") for k in node.keywords)
            return made("call", line, _value(node.func), *map(_value, node.args), *keywords)
        case ast.Dict() if all(key is None or isinstance(getattr(key, "value", 0), str) for key in node.keys):
            pairs = zip(node.keys, node.values)
            return made(
                "record", line, *(made("keyword", line, _value(v), text=getattr(k, "value", "")) for k, v in pairs)
            )
        case ast.Lambda():
            return made("function", line, _parameters(node.args, line), made("tuple", line), _value(node.body))
        case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
            found = _value(node.value if isinstance(node, ast.DictComp) else node.elt)
            for part in reversed(node.generators):
                found = made("loop", line, _value(part.target), found, _value(part.iter), text="for")
            scope = made("function", line, made("parameters", line), made("tuple", line), found)  # of its variables
            return made("call", line, scope)
        case ast.IfExp() | ast.Compare() | ast.BoolOp():
            written = "if" if isinstance(node, ast.IfExp) else ast.unparse(node)[:40]
            return made("branch", line, *_operands(node), text=written)
        case ast.JoinedStr():  # a text, and so none of the containers that it shows
            shown = (_value(part.value) for part in node.values if isinstance(part, ast.FormattedValue))
            return made("block", line, *shown, made("refused", line, text="a formatted text is not read"))
        case ast.NamedExpr():
            return made("assign", line, _value(node.target), _value(node.value))
    return made("opaque", line, *_operands(node), text="this kind of expression is not read")


def _operands(node: ast.expr) -> list[Syntax]:
    return [_value(inner) for inner in ast.iter_child_nodes(node) if isinstance(inner, ast.expr)]


def _operation(node: ast.expr) -> Syntax:
    chain = []
    while isinstance(node, ast.BinOp):  # a long sum is nested deeply
        chain.append(node)
        node = node.left
    result = _value(node)
    for link in reversed(chain):
        if type(link.op) in _SIGNS:
            result = made("operator", link.right.lineno, result, _value(link.right), text=_SIGNS[type(link.op)])
        else:
            is_power = isinstance(link.op, ast.BitXor)
            cause = "^ is no power in Python; write **" if is_power else _OTHER_OPERATOR
            result = made("opaque", link.lineno, result, _value(link.right), text=cause)
    return result
