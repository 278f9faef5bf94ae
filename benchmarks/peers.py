"""Peers that several benchmarks measure against."""

from collections.abc import Sequence

from benchmarks.harness import timed

SAMPLE_WORDS = 300_000


def lemmatiser_words_per_second(texts: Sequence[str]) -> float:
    """The rate of spaCy's Polish tokenizer plus Morfeusz on every token, on the first texts."""
    import morfeusz2
    import spacy

    tokenizer, morfeusz = spacy.blank("pl"), morfeusz2.Morfeusz(generate=False, praet="composite")
    sample, words = [], 0
    for text in texts:
        sample.append(text)
        words += len(text.split())
        if words >= SAMPLE_WORDS:
            break

    def lemmatise() -> list[list[str]]:
        return [
            [morfeusz.analyse(token.text)[0][2][1] for token in document if not token.is_space]
            for document in tokenizer.pipe(sample)
        ]

    return words / timed(lemmatise)[1]
