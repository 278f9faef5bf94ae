"""Find the longest term at each place, and the terms nested in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.terminology.words import Words
from notes2clusters.text import Pos, Readings

# Columns of a match.
START, LENGTH, TERM, STATUS, NESTED = range(5)
CONTENT = (Pos.NOUN, Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.VERB, Pos.ADVERB)


@dataclass(frozen=True)
class Trie:
    """The terms' lemmas as a tree. Node `1 + w` is reached by the first word `w`.

    Node `n` leads by `edge_words[e]` to `edge_nodes[e]`, for `e` in `edges[n]:edges[n + 1]`.
    """

    words: dict[str, int]
    edges: np.ndarray
    edge_words: np.ndarray
    edge_nodes: np.ndarray
    node_terms: np.ndarray
    listed: np.ndarray

    @classmethod
    def of(cls, keys: Sequence[str], listed: np.ndarray) -> "Trie":
        """`listed` marks the terms of a lexicon, which a mined term may not cut in two."""
        split = [key.split(" ") for key in keys]
        words = {word: at for at, word in enumerate(dict.fromkeys(w for key in split for w in key))}
        children: dict[tuple[int, int], int] = {}
        ends = []
        for first, *rest in split:
            node = 1 + words[first]
            for word in rest:
                node = children.setdefault((node, words[word]), 1 + len(words) + len(children))
            ends.append(node)
        node_terms = np.full(1 + len(words) + len(children), -1, np.int32)
        node_terms[ends] = np.arange(len(ends))
        links = np.array([(*edge, node) for edge, node in sorted(children.items())], np.int32)
        parents, edge_words, edge_nodes = links.reshape(-1, 3).T.copy()
        edges = np.searchsorted(parents, np.arange(len(node_terms) + 1))
        return cls(words, edges, edge_words, edge_nodes, node_terms, np.array(listed, bool))

    def numbers(self, readings: Readings) -> np.ndarray:
        """Each reading's word in the tree, or -1."""
        return np.array([self.words.get(lemma, -1) for lemma in readings.lemma], np.int32)

    def match(self, words: Words, numbers: np.ndarray, pos: np.ndarray) -> np.ndarray:
        """The rows of all matches, in text order; nested ones follow their longest match."""
        word = np.where(words.barred, np.int32(-1), numbers[words.reading])
        is_content = np.isin(pos, CONTENT)[words.reading] & ~words.is_cue
        capacity = 2 * len(word)
        while True:
            matches = np.empty((capacity, 5), np.int32)
            tree = self.edges, self.edge_words, self.edge_nodes, self.node_terms
            text = word, words.opens_sentence, is_content, words.is_cue, words.status
            count = _match(*text, *tree, self.listed, matches, np.empty((_REACH, _REACH), np.int32))
            if count <= capacity:
                return matches[:count]
            capacity = count


_REACH = 32  # a power of two, above the words of any term and of one that overlaps it
MOST_WORDS = _REACH // 2 - 1


@kernel()
def _match(
    word: np.ndarray,
    opens_sentence: np.ndarray,
    is_content: np.ndarray,
    is_cue: np.ndarray,
    status: np.ndarray,
    edges: np.ndarray,
    edge_words: np.ndarray,
    edge_nodes: np.ndarray,
    node_terms: np.ndarray,
    listed: np.ndarray,
    matches: np.ndarray,
    ahead: np.ndarray,
) -> int:
    """`ahead[p % _REACH]` holds the longest length at place `p`, then the term of each length."""
    count, start, known = 0, 0, 0
    while start < len(word):
        while known < min(len(word), start + MOST_WORDS):
            found = ahead[known % _REACH]
            found[0], node, length, has_content = 0, word[known] + 1, 1, False
            while node > 0:
                has_content |= is_content[known + length - 1]
                found[length] = node_terms[node] if has_content else -1
                if found[length] >= 0:
                    found[0] = length
                if known + length == len(word) or opens_sentence[known + length]:
                    break
                low, high = edges[node], edges[node + 1]
                wanted, node = word[known + length], 0
                while low < high and not node:
                    middle = (low + high) // 2
                    if edge_words[middle] == wanted:
                        node = edge_nodes[middle]
                    elif edge_words[middle] < wanted:
                        low = middle + 1
                    else:
                        high = middle
                length += 1
            known += 1

        own = ahead[start % _REACH]
        longest = own[0]
        if longest > 1 and not listed[own[longest]]:
            for inner in range(1, longest):
                other = ahead[(start + inner) % _REACH]
                if inner + other[0] > longest and listed[other[other[0]]]:
                    longest = inner
                    break
            while longest and own[longest] < 0:
                longest -= 1
        for first in range(start, start + longest):
            found = ahead[first % _REACH]
            for length in range(min(found[0], start + longest - first), 0, -1):
                if found[length] < 0:
                    continue
                # "Brak apetytu" holds its own cue, and has the status that the cue's word has.
                value, of_cue = 0, -1
                for at in range(first, first + length):
                    value = max(value, status[at])
                    if is_cue[at]:
                        of_cue = status[at]
                if count < len(matches):
                    row = matches[count]
                    row[START], row[LENGTH], row[TERM] = first, length, found[length]
                    row[STATUS], row[NESTED] = value if of_cue < 0 else of_cue, length < longest
                count += 1
        start += max(longest, 1)
    return count
