"""Which node of one capture is which of the other. Nodes have no ids, so they go by content and look."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from spot_diff_bench.diff.elements.tree import Node

_MOST_COMPARISONS = 40_000


def match(before: Node, after: Node) -> set[Node]:
    """Sets each node's twin. Returns the nodes after that left their place in the order."""
    reordered: set[Node] = set()
    _pair(before, after, reordered)
    # What is left on both sides went to another parent, or gained or lost a wrapper.
    for key in (_content, _shape_with_text):
        old, new = ([node for node in _left_over(root) if node.words] for root in (before, after))
        for was, now in _unique_pairs(old, new, key):
            if not (was.twin or now.twin) and _overlap(was, now) >= 0.6:
                _pair(was, now, reordered)
                if _home(was).twin is not _home(now):
                    reordered.add(now)
    return reordered


def _pair(was: Node, now: Node, reordered: set[Node]) -> None:
    was.twin, now.twin = now, was
    if was.unread or now.unread:
        return
    old, new = ([child for child in node.children if not child.twin] for node in (was, now))
    sure = _sure_pairs(old, new)
    ranks = {node: rank for rank, node in enumerate(old)} | {node: rank for rank, node in enumerate(new)}
    order = sorted(sure, key=lambda node: ranks[sure[node]])
    blocks = SequenceMatcher(None, list(sure), order, autojunk=False).get_matching_blocks()
    stayed = [node for _, start, length in blocks for node in order[start : start + length]]
    reordered.update(sure[node] for node in sure.keys() - stayed)

    pairs, taken = list(sure.items()), {*sure, *sure.values()}
    fences = [(-1, -1), *((ranks[node], ranks[sure[node]]) for node in stayed), (len(old), len(new))]
    for (old_start, new_start), (old_end, new_end) in pairwise(fences):
        between = old[old_start + 1 : old_end], new[new_start + 1 : new_end]
        pairs += _aligned(*([node for node in side if node not in taken] for side in between))
    # What is gone from one place and new in another, with the same content, has only moved.
    taken.update(node for pair in pairs for node in pair)
    spare = defaultdict(list)
    for node in (node for node in old if node not in taken and node.shows):
        spare[_content(node)].append(node)
    for node in new:
        if node not in taken and node.shows and spare[_content(node)]:
            pairs.append((spare[_content(node)].pop(0), node))
            reordered.add(node)
    for pair in pairs:
        _pair(*pair, reordered)


def _sure_pairs(old: list[Node], new: list[Node]) -> dict[Node, Node]:
    """Siblings that nothing else resembles, in their order before."""
    in_place = [(was, now) for was, now in zip(old, new, strict=False) if _content(was) == _content(now)]
    shuffled = Counter(map(_content, old)) == Counter(map(_content, new))
    if len(old) == len(new) <= len(in_place) + 2 and not shuffled:
        # A cell that takes its neighbour's old value has not taken its neighbour's place.
        return dict(in_place)
    pairs = dict(_unique_pairs(old, new, lambda node: (_content(node), node.look)))
    pairs = {was: now for was, now in pairs.items() if was.shows and not was.words and len(pairs) > 1}
    # Blank siblings that swap their looks may be stripes, unless nothing else happened.
    if Counter(node.look for node in old) != Counter(node.look for node in new):
        pairs = {}
    pairs |= {was: now for was, now in _unique_pairs(old, new, _content) if was.words}
    return {node: pairs[node] for node in old if node in pairs}


def _aligned(old: list[Node], new: list[Node]) -> list[tuple[Node, Node]]:
    """The pairs, in order, that are most alike in sum."""
    pairs = []
    for end in (0, -1):
        while old and new and (_content(old[end]), old[end].look) == (_content(new[end]), new[end].look):
            pairs.append((old.pop(end), new.pop(end)))
    if len(old) * len(new) > _MOST_COMPARISONS:
        for node in (node for root in (*old, *new) for node in root.walk()):
            node.unseen, node.text, node.style = True, "", {}
        return pairs
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i, was in enumerate(old):
        for j, now in enumerate(new):
            best[i + 1][j + 1] = max(best[i][j + 1], best[i + 1][j], best[i][j] + _likeness(was, now))
    i, j = len(old), len(new)
    while i and j:
        if best[i][j] == best[i - 1][j]:
            i -= 1
        elif best[i][j] == best[i][j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((old[i], new[j]))
    return pairs


def _likeness(was: Node, now: Node) -> float:
    """0 if they cannot be the same node."""
    if was.tag != now.tag:
        return float(bool(was.words) and was.words == now.words and _inside(was) == _inside(now))
    if was.shape != now.shape and (_wraps(was, now) or _wraps(now, was)):
        return 0
    signs = was.shape == now.shape, was.style == now.style, was.size == now.size, was.box[:2] == now.box[:2]
    overlap = _overlap(was, now)
    if overlap < 0.3 and not any(signs[:3]) and was.tag not in ("html", "body"):
        return 0
    # Something seen is said to be gone only if nothing unseen could be it.
    return 0.2 + 2 * overlap + 0.3 * sum(signs) + 1.5 * (was.seen or now.seen)


def _wraps(outer: Node, inner: Node) -> bool:
    return any(child.shape == inner.shape and _overlap(child, inner) >= 0.6 for child in outer.children)


def _overlap(was: Node, now: Node) -> float:
    """The share of their words that both have."""
    shared = (Counter(was.words) & Counter(now.words)).total()
    return 2 * shared / (len(was.words) + len(now.words) or 1)


def _unique_pairs(
    old: Iterable[Node], new: Iterable[Node], key: Callable[[Node], Hashable]
) -> list[tuple[Node, Node]]:
    groups: dict[Hashable, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
    for side, nodes in enumerate((old, new)):
        for node in nodes:
            groups[key(node)][side].append(node)
    return [(was[0], now[0]) for was, now in groups.values() if len(was) == len(now) == 1]


def _left_over(root: Node) -> Iterator[Node]:
    return (node for node in root.walk() if not node.twin)


def _home(node: Node) -> Node:
    return next(ancestor for ancestor in node.ancestors() if ancestor.twin)


def _content(node: Node) -> Hashable:
    return node.shape, node.words


def _shape_with_text(node: Node) -> Hashable:
    return node.shape if node.children else node


def _inside(node: Node) -> list[int]:
    return [child.shape for child in node.children]
