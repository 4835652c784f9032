"""Names that are typed in several pieces or with their derivative spelt out, as the one name that they are."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.reading.notation.tree import Node, joined
from helmholtz.reading.roles.glued import Glued
from helmholtz.reading.roles.rates import named_rates
from helmholtz.words import undotted

_DOTTED = re.compile(r"(.+?)_?(d?dot|dotdot)(_\d+)?")
_QUOTIENT = re.compile(r"d(2?)([A-Za-z]\w*?)_?d([tx])\1(_\d+)?")
_DENSITIES = {*"mMrRkKbc", "Lambda", "lambda", "m0", "r0", "k0", "Lambda0"}  # after the Ω of cosmology


class Respelling:
    """Decided on a problem's `statements`, and then the same for every tree in it. `taken` names stay as they are."""

    def __init__(self, statements: Sequence[Node], coordinates: Collection[str], taken: Collection[str]) -> None:
        nodes = [node for statement in statements for node in statement.walk()]
        derived = {node.text for node in nodes if node.order} | {
            n.args[0].text for n in nodes if n.kind == "derivative"
        }
        bare = dict.fromkeys(node.bare for node in nodes)
        derived |= {m[2] + (m[4] or "") for name in bare if (m := _QUOTIENT.fullmatch(name)) and name not in taken}
        dotted = [m for name in bare if (m := _DOTTED.fullmatch(name))]
        # xdot is a derivative if x has others, or if nothing has any. Otherwise mdot is a constant.
        stems = {m[1] + (m[3] or ""): m[2] != "dot" for m in sorted(dotted, key=lambda m: len(m[2]))}
        self._moving = {*coordinates, *(derived or (x for x, is_second in stems.items() if is_second))} or set(stems)
        self._rates = {} if derived or dotted else named_rates(statements, {*taken, *coordinates})
        defined = {side.bare for node in statements if node.kind == "relation" for side in node.args}
        self._taken, self._has_differences = taken, "Delta" not in {*taken, *defined}
        is_cosmology = "Omega" in bare and not {"H0", "H_0", "Lambda", "Lambda0"}.isdisjoint(bare)
        self._has_densities = is_cosmology and "Omega" not in {*taken, *defined, *derived}
        heads = {node.args[0].bare for node in statements if node.kind == "relation"}
        self._glued = Glued(nodes, {*taken, *heads}, self._moving)
        if self._has_densities:
            alone = [node for statement in statements for node in self(statement).walk() if node.bare == "Omega"]
            if 0 < len(alone) < sum(node.bare == "Omega" for node in nodes):
                raise alone[0].error("Ω stands alone here, so a name like Ωm is ambiguous; write Ω*m or Omega_m")

    def __call__(self, tree: Node) -> Node:
        tree = self._glued(tree)
        if tree.exact or not any(name in ("Delta", "Omega") or "d" in name for name in tree.names()):
            return tree
        return tree.mapped(self._changed)

    def _changed(self, node: Node) -> Node:
        if node.kind in ("product", "operator") and not node.token.source.mathematica:
            factors = _with_subscripts(node, self._takes)
            return joined("product", factors) if node.kind == "product" else replace(node, args=tuple(factors))
        if node.kind == "derivative":  # its operand may have become a name
            return (
                replace(node, args=(node.args[0].ungrouped(), *node.args[1:]))
                if node.args[0].ungrouped().text.startswith("Delta_")
                else node
            )
        if not node.bare or node.text in self._taken:
            return node
        if (m := _DOTTED.fullmatch(node.text)) and (name := m[1] + (m[3] or "")) in self._moving:
            return replace(node, text=name, order=1 + (m[2] != "dot"), dotted=True)
        if node.text in self._rates:
            return replace(node, text=self._rates[node.text][0], order=self._rates[node.text][1], dotted=True)
        if m := _QUOTIENT.fullmatch(node.text):
            by = [Node("name", node.token, text=m[3])] * (2 if m[1] else 1)
            return Node(
                "derivative",
                node.token,
                (replace(node, text=m[2] + (m[4] or ""), sign=""), *by),
                "total",
                sign=node.sign,
            )
        return node

    def _takes(self, head: Node, name: Node) -> bool:
        """Δx is one name, Delta_x; and so is the Ωm of cosmology, which has lost its subscript."""
        if head.bare == "Omega":
            return self._has_densities and name.text in _DENSITIES and not (name.token.spaced or name.order)
        return head.bare == "Delta" and self._has_differences


def in_its_names(tree: Node, problem: Problem) -> Node:
    """For what is typed beside a problem whose own names are gone: its p1 as p_q1, and its current as q'."""
    gone = {p.name: (momentum(q).name, 0) for q, p in problem.momenta.items() if p not in problem.coordinates}
    gone |= {i.name: undotted(problem.definitions[i].name) for i in problem.currents}

    def renamed(node: Node) -> Node:
        name, order = gone.get(node.text, (node.text, 0))
        return replace(node, text=name, order=node.order + order)

    return tree if tree.names().isdisjoint(gone) else tree.mapped(renamed)


def _with_subscripts(product: Node, takes: Callable[[Node, Node], bool]) -> list[Node]:
    """With each name that the one before it `takes` as a subscript. In sin Δ θ' the Δ is a whole argument."""
    factors: list[Node] = []
    for factor in product.args:
        last = factors[-1] if factors else factor
        head, base = (
            last.args[0] if last.kind == "over" else last,
            factor.args[0] if factor.kind == "power" else factor,
        )
        is_named = base.kind in ("name", "call") and base.is_juxtaposed and not factor.sign
        if not (factors and is_named and takes(head, base)) or (product.kind == "operator" and base.order):
            factors.append(factor)
            continue
        name = replace(base, text=f"{head.text}_{base.text}", token=head.token, sign=head.sign)
        whole = replace(factor, args=(name, factor.args[1])) if factor.kind == "power" else name
        factors[-1] = replace(last, args=(whole,)) if last.kind == "over" else whole
    return factors
