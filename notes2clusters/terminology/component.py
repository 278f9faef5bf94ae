"""The extractor as a spaCy component: `nlp.add_pipe("notes2clusters")`."""

from spacy.language import Language
from spacy.tokens import Doc

from notes2clusters.terminology.annotation import annotate
from notes2clusters.terminology.extractor import TermExtractor


class ConceptComponent:
    """Puts concepts in `doc.spans["concepts"]`, and those of each status under its name too.

    A span's `label_` is the term's label, `kb_id_` the concept and `id_` the status. Set
    `extractor` to a fitted one, such as a run's, to match mined terms as well.
    """

    def __init__(self, extractor: TermExtractor) -> None:
        self.extractor = extractor

    def __call__(self, doc: Doc) -> Doc:
        doc.spans["concepts"] = []
        for found in annotate(self.extractor, [doc.text])[0]["concepts"]:
            span = doc.char_span(
                found["start"],
                found["end"],
                label=found["label"],
                kb_id=found["concept"],
                span_id=found["status"],
                alignment_mode="expand",
            )
            for group in ("concepts", found["status"]):
                doc.spans.setdefault(group).append(span)
        return doc


@Language.factory("notes2clusters", default_config={"lexicons": []})
def make_component(nlp: Language, name: str, lexicons: list[str]) -> ConceptComponent:
    """A component with the bundled lexicons of the pipeline's language, and `lexicons`."""
    return ConceptComponent(TermExtractor(str(nlp.lang), lexicons=lexicons).fit())
