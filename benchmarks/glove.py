"""Time plain GloVe to the loss that glove-python-binary and text2vec reach in 15 epochs.

The concept sets are synthetic. Every loss is computed here, by one formula, from the vectors and
biases that the trainer returns. Times are of training alone; counting is shown beside them.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import harness
from notes2clusters.embedding import GloVe, cooccurrence
from notes2clusters.parallel import available_cores, workers

DIMENSION, EPOCHS = 20, 15

# Each peer reads the upper triangle, trains, and writes its seconds followed by the rows
# [vector, context vector, bias, context bias]. glove-python ties contexts to vectors.
GLOVE_PYTHON = """
import sys, time, numpy as np, scipy.sparse as sp
from glove import Glove
folder, (size, dimension, epochs, threads) = sys.argv[1], map(int, sys.argv[2:])
i, j, x = np.fromfile(folder + "/pairs").reshape(3, -1)
pairs = sp.coo_matrix((x, (i.astype("i4"), j.astype("i4"))), shape=(size, size))
model = Glove(no_components=dimension, max_count=10, random_state=1)
start = time.perf_counter()
model.fit(pairs, epochs=epochs, no_threads=threads)
seconds = time.perf_counter() - start
w, b = model.word_vectors, model.word_biases
np.append(seconds, np.column_stack([w, w, b, b])).tofile(folder + "/fitted")
"""
TEXT2VEC = """
given <- commandArgs(TRUE); numbers <- as.integer(given[-1]); file <- file.path(given[1], "pairs")
p <- matrix(readBin(file, "double", file.size(file) / 8), ncol = 3)
names <- as.character(seq_len(numbers[1]))
pairs <- Matrix::sparseMatrix(p[, 1] + 1, p[, 2] + 1, x = p[, 3], dims = rep(numbers[1], 2),
                              dimnames = list(names, names), repr = "T")
set.seed(1)
model <- text2vec::GlobalVectors$new(rank = numbers[2], x_max = 10)
seconds <- system.time(w <- model$fit_transform(pairs, n_iter = numbers[3], convergence_tol = -1,
                                                n_threads = numbers[4]))[["elapsed"]]
fitted <- cbind(w, t(model$components), model$bias_i, model$bias_j)
writeBin(c(seconds, t(fitted)), file.path(given[1], "fitted"))
"""


def concept_sets(n_visits: int, n_concepts: int = 3800, topics: int = 60) -> sparse.csr_array:
    """Sets of about nine concepts, as in the paper's interviews: Zipf's law within each topic."""
    random = np.random.default_rng(0)
    visits = np.repeat(np.arange(n_visits), 1 + random.poisson(9, n_visits))
    frequency = 1 / np.arange(3, n_concepts + 3)
    ranks = random.choice(n_concepts, len(visits), p=frequency / frequency.sum())
    orders = np.array([random.permutation(n_concepts) for _ in range(topics + 1)])
    topic = np.where(random.random(len(visits)) < 0.4, topics, visits % topics)
    drawn = sparse.csr_array((np.ones(len(visits)), (visits, orders[topic, ranks])))
    return (drawn > 0).astype(np.float32)


def train_peer(program: Path, script: str, counts: sparse.csr_array) -> tuple[float, float]:
    """A peer's seconds of training and its loss."""
    upper = sparse.triu(counts, format="coo")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.array([upper.row, upper.col, upper.data], np.float64).tofile(folder / "pairs")
        (folder / "script").write_text(script)
        numbers = map(str, (counts.shape[0], DIMENSION, EPOCHS, available_cores()))
        subprocess.run(
            [program, folder / "script", folder, *numbers], check=True, stdout=subprocess.DEVNULL
        )
        written = np.fromfile(folder / "fitted")
    fitted = written[1:].reshape(counts.shape[0], -1)
    model = GloVe(DIMENSION)
    model.vectors_, model.contexts_ = np.hsplit(fitted[:, :-2], 2)
    model.biases_, model.context_biases_ = fitted[:, -2:].T
    return float(written[0]), model.loss(counts)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--visits", type=int, default=100_000)
    parser.add_argument("--peer-python", type=Path, help="a Python with glove-python-binary")
    parser.add_argument("--rscript", type=Path, help="an Rscript with text2vec")
    arguments = parser.parse_args()

    sets = concept_sets(arguments.visits)
    GloVe(DIMENSION, iterations=1).fit(cooccurrence(sets[:100]))  # compiles
    counts, counting = harness.timed(lambda: cooccurrence(sets))
    print(f"{sets.shape[0]:,} synthetic sets of {sets.shape[1]:,} concepts, {counts.nnz:,} pairs")
    print(f"Counting took {counting:.2f} s.\n")

    ours = []
    for iterations in range(1, GloVe().iterations + 1):
        model = GloVe(DIMENSION, iterations=iterations)
        _, seconds = harness.timed(partial(model.fit, counts))
        ours.append({"iterations": iterations, "seconds": seconds, "loss": model.loss(counts)})
    harness.print_table(ours)

    rows = []
    for name, program, script in [
        ("glove-python-binary", arguments.peer_python, GLOVE_PYTHON),
        ("text2vec", arguments.rscript, TEXT2VEC),
    ]:
        if program:
            seconds, loss = train_peer(program, script, counts)
            reached = next((own["seconds"] for own in ours if own["loss"] <= loss), np.inf)
            rows.append(
                {"peer": name, "its loss": loss, "its seconds": seconds}
                | {"our seconds to that loss": reached, "times faster": seconds / reached}
            )
    if rows:
        harness.print_table(rows)


if __name__ == "__main__":
    with workers():
        main()
