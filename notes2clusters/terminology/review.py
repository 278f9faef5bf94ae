"""The review sheet. Once edited, it is a lexicon."""

import pandas as pd

from notes2clusters.lexicon.entries import spelling
from notes2clusters.terminology.extractor import TermExtractor


def review_sheet(extractor: TermExtractor) -> pd.DataFrame:
    """The terms that occur, the best first, and every decision that the user has already made."""
    terms = extractor.terms_
    occurs = terms["count"] > 0
    is_variant = terms["canonical"] != terms.index
    variants = terms[occurs & is_variant].groupby("canonical")["term"].agg(" | ".join)
    usual = terms["term"].iloc[terms["canonical"]].set_axis(terms.index)
    sheet = pd.DataFrame(
        {
            "term": terms["term"],
            "label": terms["label"],
            "synonym": usual.where(is_variant, ""),
            "reject": "",
            "private": terms["personal"].map({True: "x", False: ""}),
            "c_value": terms["c_value"].round(2),
            "count": terms["count"],
            "words": terms["words"],
            "variants": variants.reindex(terms.index, fill_value=""),
            "subtype": terms["subtype"],
            "source": terms["source"],
        }
    )[occurs | terms.index.isin(variants.index) | (terms["source"] == "user")]
    sheet = sheet.sort_values(["c_value", "count", "term"], ascending=[False, False, True])
    # One spelling may have two keys. Its row is then the one that the other is a synonym of.
    is_echo = (sheet["term"].map(spelling) == sheet["synonym"].map(spelling)).to_numpy()
    sheet = sheet[~is_echo]
    sheet = sheet[~sheet["term"].map(spelling).duplicated()]
    rejected = pd.DataFrame(
        {"term": extractor.rejected_, "reject": "x", "source": "user"}, dtype="str"
    )
    numbers = {"c_value": 0.0, "count": 0, "words": 0}
    whole = pd.concat([sheet, rejected.assign(**numbers)], ignore_index=True)
    return whole.fillna("")
