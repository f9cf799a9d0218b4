"""Train the paper's NCF with fairpath and with PyTorch: `python benchmarks/ncf.py`.

Speed is measured on simulated likes at the paper's size. Held-out loss is measured on part of MovieLens, where
PyTorch finishes 20 epochs in reasonable time. PyTorch gets fairpath's negative sampler and starting weights.
"""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy import sparse
from threadpoolctl import threadpool_limits
from torch.nn import functional

from fairpath.advice.datasets.synthetic import simulate
from fairpath.core.interests import Likes
from fairpath.core.ncf.network import Network
from fairpath.core.ncf.pairs import Pairs, draw_epoch, known_pairs
from fairpath.core.ncf.runtime import thread_pool
from fairpath.core.ncf.settings import DROPOUT, L2, LEARNING_RATE
from fairpath.core.ncf.training import BATCHES, fit_ncf, train_network

NEGATIVES = 5
EPOCHS = 20
LOSS_PEOPLE = 500
OPTIMISERS = {  # unfused dense Adam does the same work as fused, more slowly
    "fused Adam": partial(torch.optim.Adam, lr=LEARNING_RATE, fused=True),
    "SparseAdam": partial(torch.optim.SparseAdam, lr=LEARNING_RATE),
}


class TorchNcf:
    """The same network and objective, starting from the weights of `network`."""

    def __init__(self, network: Network, optimiser: str = "fused Adam") -> None:
        tables = [network.people.table.values, network.items.table.values]
        layers = [np.vstack([network.people.weights.values, network.items.weights.values])]
        layers += [
            network.hidden_bias.values[0],
            network.output_weights.values[0],
            network.output_bias.values[0],
        ]
        self.tables, self.layers = (
            [torch.tensor(x, requires_grad=True) for x in part] for part in (tables, layers)
        )
        self.sparse = optimiser == "SparseAdam"
        self.optimisers = [
            OPTIMISERS[optimiser](self.tables),
            OPTIMISERS["fused Adam"](self.layers),
        ]

    def forward(self, people, items, training):
        weights, bias, output_weights, output_bias = self.layers
        rows = zip((people, items), self.tables, strict=True)
        joined = torch.cat(
            [functional.embedding(row, table, sparse=self.sparse) for row, table in rows], dim=1
        )
        hidden = functional.dropout(torch.addmm(bias, joined, weights).relu(), DROPOUT, training)
        return (hidden @ output_weights + output_bias).relu(), joined.view(-1)

    def step(self, people, items, liked):
        scores, joined = self.forward(people, items, training=True)
        penalty = joined @ joined + len(liked) * (
            self.layers[0].square().sum() + self.layers[2].square().sum()
        )
        ((scores - liked).square().sum() + L2 * penalty).backward()
        for optimiser in self.optimisers:
            optimiser.step()
            optimiser.zero_grad()

    def epoch(self, known, batch_size, rng):
        columns = tensors(sample(known, len(self.tables[1]), rng))
        for rows in torch.randperm(len(columns[0])).split(batch_size):
            self.step(*(column[rows] for column in columns))

    def loss(self, people, items, liked):
        with torch.no_grad():
            return (self.forward(people, items, training=False)[0] - liked).square().mean().item()


def sample(known: Pairs, item_count: int, rng: np.random.Generator) -> Pairs:
    with thread_pool() as pool:
        return draw_epoch(known, item_count, NEGATIVES, rng, pool)


def tensors(pairs: Pairs) -> list[torch.Tensor]:
    people = np.repeat(np.arange(len(pairs.starts) - 1, dtype=np.int32), np.diff(pairs.starts))
    return [
        torch.from_numpy(column) for column in (people, pairs.items, pairs.liked.astype(np.float32))
    ]


def untrained(likes: Likes) -> Network:
    return Network(len(likes), len(likes.items), 1 / (1 + NEGATIVES), np.random.default_rng(0))


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def fastest_torch_setting(likes: Likes) -> tuple[str, int]:
    columns = tensors(sample(known_pairs(likes, 0.5), len(likes.items), np.random.default_rng(0)))
    rates = {}
    for optimiser in OPTIMISERS:
        model = TorchNcf(untrained(likes), optimiser)
        for size in (2**10, 2**12, 2**14, 2**15, 2**16, 2**18):
            seconds = []
            while len(seconds) < 2 or sum(seconds) < 0.6:
                rows = torch.randint(len(columns[0]), (size,))
                seconds.append(timed(partial(model.step, *(column[rows] for column in columns)))[0])
            rates[optimiser, size] = size / min(seconds)
        trials = (
            f"{size:,}: {rate / 1e6:.2f}"
            for (name, size), rate in rates.items()
            if name == optimiser
        )
        print(f"  {optimiser}, million pairs/s by batch size | {' | '.join(trials)}")
    return max(rates, key=rates.get)


def compare_speed(likes: Likes) -> None:
    print(f"Speed: {len(likes):,} people, {len(likes.items):,} items, {likes.matrix.nnz:,} likes")
    pairs = likes.matrix.nnz * (1 + NEGATIVES)
    with threadpool_limits(1, "blas"):
        fit_ncf(likes, epochs=1).encode(likes.take(slice(1)))  # compiles the kernels
        seconds, encoder = timed(lambda: fit_ncf(likes, negatives=NEGATIVES, epochs=5))
        print(f"  encoding everyone: {timed(lambda: encoder.encode(likes))[0]:.1f} s")
    ours = 5 * pairs / seconds
    optimiser, size = fastest_torch_setting(likes)
    model = TorchNcf(untrained(likes), optimiser)
    theirs = (
        pairs
        / timed(lambda: model.epoch(known_pairs(likes, 0.5), size, np.random.default_rng(0)))[0]
    )
    print(f"  fairpath, 5 whole epochs: {ours / 1e6:.2f} million pairs/s")
    print(
        f"  PyTorch, 1 whole epoch ({optimiser}, batch {size:,}): {theirs / 1e6:.2f} million pairs/s"
    )
    print(f"  ratio: {ours / theirs:.1f}")


def compare_loss(likes: Likes) -> None:
    print(
        f"Held-out squared error after {EPOCHS} epochs: {len(likes):,} people, {likes.matrix.nnz:,} likes"
    )
    rng, item_count = np.random.default_rng(0), len(likes.items)
    everything = sample(known_pairs(likes, 0.5), item_count, rng)
    columns = tensors(everything)
    held = rng.random(len(everything.items)) < 0.1
    held_out = [column[held] for column in columns]
    people, items, ones = (column[~held & everything.liked].numpy() for column in columns)
    known = known_pairs(
        Likes(likes.items, sparse.csr_array((ones, (people, items)), likes.matrix.shape)), 0.5
    )
    print(f"  a constant: {held_out[2].var().item():.4f}")
    with threadpool_limits(1, "blas"):
        network = train_network(known, item_count, NEGATIVES, EPOCHS, np.random.default_rng(0))
    same_size = len(known.items) * (1 + NEGATIVES) // BATCHES + 1
    print(f"  fairpath, batch {same_size:,}: {TorchNcf(network).loss(*held_out):.4f}")
    for size in (same_size, same_size // 4):
        model = TorchNcf(untrained(likes))
        for _ in range(EPOCHS):
            model.epoch(known, size, rng)
        print(f"  PyTorch, batch {size:,}: {model.loss(*held_out):.4f}")


def as_likes(table: pl.DataFrame) -> Likes:
    people, items = (
        table[column].rank("dense").to_numpy().astype(np.int32) - 1 for column in ("id", "item")
    )
    matrix = sparse.csr_array((np.ones(len(items), np.float32), (people, items)))
    return Likes(tuple(map(str, range(matrix.shape[1]))), matrix)


def movielens() -> Likes:
    table = pl.read_parquet(
        Path(os.environ.get("FAIRPATH_DATA", "../shared/data")) / "movielens-1m" / "likes.parquet"
    )
    first_people = table.filter(pl.col("id").rank("dense") <= LOSS_PEOPLE)
    return as_likes(first_people.filter(pl.len().over("item") >= 5))


if __name__ == "__main__":
    torch.manual_seed(0)
    compare_loss(movielens())
    compare_speed(
        as_likes(
            simulate(people=16_619, items=143_303, likes=3_500_000, majors=1_380, seed=0).likes
        )
    )
