"""How likely two readings are side by side in Polish."""

from notes2clusters.text import language
from notes2clusters.text.tagged import Pos

_NOMINAL = [Pos.NOUN, Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.DETERMINER, Pos.PRONOUN, Pos.NUMBER]
_MODIFIERS = [Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.DETERMINER]
_VERBS = [Pos.VERB, Pos.AUXILIARY]
CONTEXT = language.context_scores(
    [
        (language.AGREE, [Pos.PREPOSITION], _NOMINAL, 2.0),
        (language.DISAGREE, [Pos.PREPOSITION], _NOMINAL, -3.0),
        (language.ALWAYS, [Pos.PREPOSITION], [*_VERBS, Pos.CONJUNCTION, Pos.PUNCTUATION], -4.0),
        (language.AGREE, _MODIFIERS, [Pos.NOUN], 2.5),
        (language.DISAGREE, _MODIFIERS, [Pos.NOUN], -0.5),
        (language.AGREE, _MODIFIERS, _MODIFIERS, 1.2),
        (language.AGREE, [Pos.NOUN], [Pos.ADJECTIVE, Pos.PARTICIPLE], 2.8),
        (language.DISAGREE, [Pos.NOUN], _MODIFIERS, -0.5),
        # A modifier that no noun follows or precedes is more likely a noun or pronoun itself.
        (language.ALWAYS, _MODIFIERS, [pos for pos in Pos if pos not in _NOMINAL], -1.3),
        (language.GENITIVE_NEXT, [Pos.NOUN, Pos.NUMBER, Pos.UNIT], [Pos.NOUN], 1.5),
        (language.GENITIVE_NEXT, [Pos.NOUN, Pos.NUMBER], _MODIFIERS, 0.7),
        (language.GENITIVE_NEXT, _MODIFIERS, [Pos.NOUN], 0.5),
        (language.ALWAYS, [Pos.NOUN], [Pos.NOUN], -0.7),
        (language.NOMINATIVE_NEXT, [Pos.PUNCTUATION, Pos.CONJUNCTION], _NOMINAL, 1.0),
        (language.OBJECT_NEXT, _VERBS, _NOMINAL, 0.8),
        (
            language.LOCATIVE_NEXT,
            [p for p in Pos if p not in (Pos.PREPOSITION, *_MODIFIERS)],
            [Pos.NOUN],
            -2.0,
        ),
        (language.ALWAYS, [Pos.VERB], [Pos.VERB], -1.0),
        (language.ALWAYS, [Pos.PARTICLE, Pos.PRONOUN], _VERBS, 1.0),
        (language.ALWAYS, [Pos.ADVERB], [*_VERBS, Pos.ADJECTIVE, Pos.PARTICIPLE], 0.7),
    ]
)
