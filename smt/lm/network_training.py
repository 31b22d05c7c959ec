"""Trains a Network on aligned text by noise-contrastive estimation."""

from dataclasses import dataclass

import numpy as np

from smt._ext.neural_learn import Parameters, centres_of
from smt.arrays import Floats, Ids, Offsets
from smt.corpus.links import Links
from smt.corpus.text import Text
from smt.errors import SmtError
from smt.lm.network import BORDER, HISTORY, MAX_ROWS, RARE, Network
from smt.work import Progress, ordered_map, silent, without_blas_threads

_SHARD, _SHARDS = 256, 2  # examples whose gradient one thread takes, and how many such make a step
_NOISE = 256  # words that a shard's examples are told apart from
_NOISE_POWER = 0.45
_WORD_DROPOUT = 0.05
_ROW_RATE, _DENSE_RATE = 0.2, 0.03
_WARM_UP = 50  # steps
_LEAST_COUNT = 2
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class NetworkSettings:
    """Attributes:
    epochs: Passes over the distinct examples; 0 trains no network.
    window: The source words that it sees on each side of the linked one.
    least_words: A corpus with fewer target words gets no network, which would learn too little.
    most_words: Of a corpus with more, it learns from evenly spaced pairs, which bounds its time and memory.
    """

    epochs: int = 0
    window: int = 4
    embedding: int = 48
    hidden: int = 192
    least_words: int = 200_000
    most_words: int = 8_000_000

    def __post_init__(self) -> None:
        if min(self.epochs, self.window, self.embedding - 1, self.hidden - 1) < 0 or self.hidden % 16:
            raise SmtError("neural: give epochs and window of 0 or more, an embedding above 0, and hidden in sixteens.")
        if self.most_words < 1:
            raise SmtError(f"neural: most_words is {self.most_words}. Give a number of words, such as 8000000.")


class _Side:
    """A text as rows of its embeddings, with `margin` borders around each sentence."""

    def __init__(self, text: Text, margin: int) -> None:
        counts = text.counts()
        common = np.argsort(-counts, kind="stable")[: min(MAX_ROWS - 2, int((counts >= _LEAST_COUNT).sum()))]
        self.size = len(common) + 2
        self.rows = np.full(len(counts), RARE, np.int32)
        self.rows[common] = np.arange(2, self.size)
        self.starts: Offsets = text.offsets[:-1] + margin * np.arange(1, len(text) + 1)
        self.places = np.arange(len(text.ids)) + np.repeat(self.starts - text.offsets[:-1], text.lengths)
        self.padded = np.full(len(text.ids) + margin * (len(text) + 1) + 1, BORDER, np.int32)
        self.padded[self.places] = self.rows[text.ids]


class _Examples:
    """Each distinct target word with its context, once: repeated paragraphs would otherwise be learnt by heart."""

    def __init__(self, source: Text, target: Text, links: Links, window: int) -> None:
        self.source, self.target = _Side(source, window), _Side(target, HISTORY)
        centres = np.repeat(self.source.starts, target.lengths) + centres_of(links.pairs, links.offsets, target.offsets)
        self.around, self.before = np.arange(-window, window + 1), np.arange(-HISTORY, 0)
        keys = np.zeros(len(centres), np.uint64)
        for side, places, shifts in (
            (self.source, centres, self.around),
            (self.target, self.target.places, [*self.before, 0]),
        ):
            for shift in shifts:
                keys = (keys ^ keys >> np.uint64(32) ^ side.padded[places + shift].astype(np.uint64)) * _MIXER
        first = np.sort(np.unique(keys, return_index=True)[1])
        self.centres, self.places = centres[first], self.target.places[first]
        self.words = self.target.padded[self.places]

    def inputs(self, chosen: Offsets, random: np.random.Generator) -> Ids:
        """Rows of both sides' embeddings laid end to end. Some words pass for rare, as many in new text are."""
        rows = np.hstack(
            [
                self.source.padded[self.centres[chosen, None] + self.around],
                self.target.padded[self.places[chosen, None] + self.before],
            ]
        )
        rows[random.random(rows.shape, np.float32) < _WORD_DROPOUT] = RARE
        rows[:, -HISTORY:] += self.source.size
        return rows


class _Learner:
    def __init__(self, examples: _Examples, settings: NetworkSettings, random: np.random.Generator) -> None:
        self.examples, size = examples, examples.target.size
        counts = np.bincount(examples.words, minlength=size) + 0.5
        noise = counts**_NOISE_POWER / (counts**_NOISE_POWER).sum()
        self.cumulative, self.log_noise = np.cumsum(noise)[:-1], np.log(_NOISE * noise).astype(np.float32)
        inputs = (2 * settings.window + 1 + HISTORY) * settings.embedding
        self.embeddings = Parameters(
            random.normal(0, 0.1, (examples.source.size + size, settings.embedding)), _ROW_RATE
        )
        self.hidden = Parameters(random.normal(0, inputs**-0.5, (inputs, settings.hidden)), _DENSE_RATE)
        self.hidden_bias = Parameters(np.zeros((1, settings.hidden)), _DENSE_RATE)
        self.output = Parameters(np.zeros((size, settings.hidden)), _ROW_RATE / 2)
        self.output_bias = Parameters(np.log(counts / counts.sum())[:, None], _ROW_RATE)

    def changes(self, chosen: Offsets, random: np.random.Generator) -> list[tuple[Parameters, Ids, Floats]]:
        """The gradient of the log probability of telling these examples' words from noise."""
        rows, words = self.examples.inputs(chosen, random), self.examples.words[chosen]
        noise = np.searchsorted(self.cumulative, random.random(_NOISE)).astype(np.int32)
        inputs = self.embeddings.values.take(rows, axis=0).reshape(len(rows), -1)
        hidden = inputs @ self.hidden.values
        hidden += self.hidden_bias.values
        np.maximum(hidden, 0, out=hidden)
        right, wrong, bias = self.output.values[words], self.output.values[noise], self.output_bias.values[:, 0]
        raised = _sigmoid(self.log_noise[words] - bias[words] - np.einsum("ij,ij->i", hidden, right))[:, None]
        lowered = -_sigmoid(hidden @ wrong.T + (bias[noise] - self.log_noise[noise]))
        blame = lowered @ wrong
        blame += raised * right
        blame *= hidden > 0
        return [
            (self.output, words, raised * hidden),
            (self.output, noise, lowered.T @ hidden),
            (self.output_bias, words, raised),
            (self.output_bias, noise, lowered.sum(axis=0)[:, None]),
            (self.hidden, np.arange(inputs.shape[1], dtype=np.int32), inputs.T @ blame),
            (self.hidden_bias, np.zeros(1, np.int32), blame.sum(axis=0)[None]),
            (self.embeddings, rows.ravel(), (blame @ self.hidden.values.T).reshape(rows.size, -1)),
        ]

    def step(self, pace: float) -> None:
        for parameters in self.embeddings, self.hidden, self.hidden_bias, self.output, self.output_bias:
            parameters.step(pace)

    def network(self) -> Network:
        source, target = self.examples.source, self.examples.target
        embeddings, hidden = self.embeddings.values, self.hidden.values
        return Network(
            *(source.rows, target.rows, embeddings[: source.size], embeddings[source.size :]),
            *(hidden.reshape(-1, embeddings.shape[1], hidden.shape[1]), self.hidden_bias.values[0]),
            *(self.output.values, self.output_bias.values[:, 0]),
        )


def _sigmoid(values: Floats) -> Floats:
    """By tanh, which gives exact zeros where exp would give slow subnormal numbers."""
    result: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


@without_blas_threads()
def train_network(
    source: Text,
    target: Text,
    links: Links,
    settings: NetworkSettings,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Network:
    """The step size falls to nothing over the run. The number of threads changes no weight."""
    if len(target.ids) > settings.most_words:
        rows = np.linspace(0, len(target) - 1, 1 + len(target) * settings.most_words // len(target.ids)).astype(int)
        source, target, links = source.select(rows), target.select(rows), links.select(rows)
    random = np.random.default_rng(seed)
    learner = _Learner(_Examples(source, target, links, settings.window), settings, random)
    count, randoms = len(learner.examples.words), random.spawn(_SHARDS)
    steps = -(-count // (_SHARD * _SHARDS))
    total = settings.epochs * steps
    for epoch in range(settings.epochs):
        for done, batch in enumerate(np.array_split(random.permutation(count), steps), epoch * steps):
            progress("Training the network", done, total)
            shards = zip(np.array_split(batch, min(_SHARDS, len(batch))), randoms, strict=False)
            for changes in list(ordered_map(lambda shard: learner.changes(*shard), shards, threads)):
                for parameters, rows, gradients in changes:
                    parameters.add(rows, gradients)
            learner.step(min((done + 1) / _WARM_UP, 1, 2 * (1 - done / total)))
    return learner.network()
