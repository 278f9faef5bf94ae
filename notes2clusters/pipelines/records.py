"""A run's visits in the form that profiles count."""

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters.pipelines.stages import Embedded, Extracted
from notes2clusters.profiles.privacy import PrivacyFilter
from notes2clusters.profiles.records import Records
from notes2clusters.settings import Settings


def records_of(extracted: Extracted, embedded: Embedded, settings: Settings) -> Records:
    """All visits. Codes become three-character categories, and doctors get their aliases."""
    visits, visit = extracted.visits, extracted.codes["visit"].to_numpy()
    code, categories = pd.factorize(extracted.codes["code"].str[:3], sort=True)
    shape = len(visits), len(categories)
    codes = sparse.csr_array((np.ones(len(code), bool), (visit, code)), shape)
    first_code = np.full(len(visits), -1)
    first_code[visit[::-1]] = code[::-1]
    doctor_names = doctor_key(extracted)["doctor_id" if settings.show_doctor_ids else "alias"]
    return Records(
        privacy=PrivacyFilter(visits["patient"].to_numpy(), settings.min_patients),
        has_patients=bool((visits["patient"] >= 0).any()),
        ids=visits["visit_id"],
        dates=visits["date"].to_numpy(),
        doctors=extracted.doctors,
        templates=embedded.templates,
        diagnosis=first_code,
        vectors=embedded.vectors,
        codes=codes.astype(np.int32),
        mentions=extracted.mentions,
        terms=extracted.extractor.terms_,
        code_names=list(categories),
        doctor_names=doctor_names.tolist(),
    )


def doctor_key(extracted: Extracted) -> pd.DataFrame:
    """Each doctor's alias. Aliases go by the number of visits, so they hide the ids' order."""
    ids = extracted.visits["doctor_id"]
    visits = ids[ids != ""].value_counts().sort_index()
    aliases = [f"dr {rank:.0f}" for rank in visits.rank(method="first", ascending=False)]
    return pd.DataFrame({"alias": aliases, "doctor_id": visits.index})
